"""An agent's games as a Minari dataset. It needs the `datasets` extra."""

import errno
import json
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from gridwar_env.agents.agent import FIRST, Player, agent_seeds
from gridwar_env.agents.load import AgentLike, load
from gridwar_env.checks import InputError, needs_extra, prefixed, shown, whole_number
from gridwar_env.files import locked
from gridwar_env.game.actions import WHOLE_STACKS, checked_fractions, to_action
from gridwar_env.game.maps.choice import as_map
from gridwar_env.game.rules import RANGED
from gridwar_env.game.streams import MAX_SEED, TRAINING, hashed_seeds
from gridwar_env.options import option, option_of, takes
from gridwar_env.sim.options import LearningOptions, Reward, VersusOptions

MAX_GAMES = 1_000_000
MAX_GAME_BYTES = 2**30  # of one game's observations, which stay in memory until it ends

_SPARE_BYTES = 2**26  # kept free on the disk, for data that HDF5 has not flushed yet
_UNFINISHED = ".unfinished"  # a marker file, removed once the last game is written


@dataclass(frozen=True)
class DatasetOptions(LearningOptions):
    dataset_id: str
    agent: AgentLike
    _: KW_ONLY
    games: int = option(100, "The number of episodes.")
    seed: int = option(0, "Fixes the episodes. No match uses their seeds.")
    opponent: str | list[str] | Mapping[str, float] = option(
        "greedy", "The spec of the env's opponent, or a list or a dict of specs."
    )
    fractions: Sequence[float] = option(
        WHOLE_STACKS, "The shares of a stack that an action can send. By default, the agent's."
    )
    seat: int | str = option_of(VersusOptions, "seat")
    reward: Reward = option_of(VersusOptions, "reward")
    reward_parts: bool = option_of(VersusOptions, "reward_parts")
    strict: bool = option_of(VersusOptions, "strict")


@takes(DatasetOptions)
def record_dataset(options: DatasetOptions) -> Any:
    """Play an agent in `GridWar-v1`, and save its games as a Minari dataset.

    Args:
        dataset_id: Minari's id, such as "gridwar/greedy-v0". An existing dataset is never replaced.
        agent: The agent whose moves are recorded, or its spec.

    Returns:
        The `MinariDataset`.

    Raises:
        ValueError: For a wrong option, or an id that is taken.
        ImportError: If the `datasets` extra is not installed.

    Example:
        >>> gw.record_dataset("gridwar/rush-v0", "rush", games=2, size=4).total_episodes
        2
    """
    with needs_extra("datasets", "recording a dataset"):
        import h5py  # noqa: F401 (Minari imports it only when it has begun to write)
        import minari

    games = whole_number("games", options.games, 1, MAX_GAMES)
    seed = whole_number("seed", options.seed, 0, MAX_SEED)
    folder = _folder_of(dataset_id := options.dataset_id)
    name = (loaded := load(options.agent)).name
    stored = _storable(options)
    if loaded.fractions != WHOLE_STACKS:
        stored.setdefault("fractions", list(loaded.fractions))
    fractions = checked_fractions(stored.get("fractions", WHOLE_STACKS))
    # Minari stores seeds as signed integers. The training stream keeps them apart from match seeds.
    seeds = hashed_seeds(seed, TRAINING, games) >> np.uint64(1)
    with (
        gymnasium.make("GridWar-v1", **stored) as env,
        closing(loaded.player(_first_game(env))) as player,
        _claimed(dataset_id, folder),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "`(code_permalink|author|author_email)` is set to None")
        metadata: list[dict[str, Any]] = []
        episodes = (_episode(env, player, fractions, each, metadata) for each in seeds.tolist())
        dataset = minari.create_dataset_from_buffers(
            dataset_id,
            _written_to(folder, episodes),  # a generator, so that episodes are written one by one
            env=env,
            eval_env=env,
            algorithm_name=name,
            description=f"{games} games of GridWar by {name}, with seed {seed}.",
        )
        dataset.storage.update_episode_metadata(metadata)
        return dataset


def _folder_of(dataset_id: str) -> Path:
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    try:
        parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise InputError(
            f"a dataset's id is like 'gridwar/greedy-v0', with two characters or more before the "
            f"slash, and not {shown(dataset_id)}"
        ) from None
    if not (folder := get_dataset_path(dataset_id)).is_absolute():  # Minari would join it to itself
        raise InputError("MINARI_DATASETS_PATH must be an absolute path")
    return folder


@contextmanager
def _claimed(dataset_id: str, folder: Path) -> Iterator[None]:
    """Lock the dataset's id for this process, and remove the folder if recording fails."""
    lock = folder.parents[dataset_id.count("/")] / f".{dataset_id.replace('/', '+')}.lock"
    with locked(lock, f"another process is recording the dataset {dataset_id}"):
        if (folder / _UNFINISHED).exists():  # left by a process that was killed
            shutil.rmtree(folder)
        if folder.exists():
            raise InputError(
                f"the dataset {dataset_id} exists, in {folder}: choose another version"
            )
        try:
            yield
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        (folder / _UNFINISHED).unlink()


def _written_to(folder: Path, episodes: Iterable[Any]) -> Iterator[Any]:
    """Yield the episodes, but raise before the disk is full, as HDF5 would then crash Python."""
    (folder / _UNFINISHED).touch()
    for episode in episodes:
        if shutil.disk_usage(folder).free < _SPARE_BYTES + 2 * episode.observations.nbytes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        yield episode


def _storable(given: DatasetOptions) -> dict[str, Any]:
    """The options as JSON, from which Minari rebuilds the env. A map's text replaces its path."""
    options = given.given(VersusOptions) | given.given_rules()
    options |= {"opponent": given.opponent, "seat": given.seat}
    options.pop("task", None)
    if options.get("map") is not None:
        options["map"] = as_map(options["map"]).spec()
    try:
        return json.loads(json.dumps(options, default=_plain))
    except (TypeError, ValueError):
        raise InputError(
            "a dataset stores its options, so name the opponent and the observation, as in 'greedy'"
        ) from None


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else os.fspath(value)


def _first_game(env: Any) -> Any:
    env.reset(seed=0)
    return env.unwrapped.game


def _episode(
    env: Any, player: Player, fractions: tuple[float, ...], seed: int, metadata: list[Any]
) -> Any:
    """Play an episode, and add its entry to `metadata`."""
    from minari.data_collector import EpisodeBuffer

    observation, info = env.reset(seed=seed)
    player.reset(FIRST, agent_seeds(np.array([seed], np.uint64), np.array([info["seat"]], np.int8)))
    observations, infos, rewards, over = [observation], [info], [], False
    actions: list[int] = []
    game = env.unwrapped.game
    while not over:
        if len(observations) * observation.nbytes > MAX_GAME_BYTES:
            raise InputError(
                f"a game's observations pass the limit of {MAX_GAME_BYTES:,} bytes: choose "
                "observation='local-v1', a smaller size or fewer rounds"
            )
        move = None if game.over else player.move(game)
        with prefixed(f"cannot record a move of {player.agent.name}: "):
            actions.append(0 if move is None else to_action(game, move, fractions))
        observation, reward, over, _, info = env.step(actions[-1])
        observations.append(observation)
        rewards.append(reward)
        infos.append(info)
    about = {"opponent": env.unwrapped._simulator.opponents.names[0]}
    about |= {key: info[key] for key in ("seat", "outcome")}
    metadata.append(about | {name: getattr(game.rules, name) for name in RANGED})
    return EpisodeBuffer(
        seed=seed,
        observations=np.array(observations),
        actions=np.array(actions),
        rewards=rewards,
        terminations=[False] * (len(actions) - 1) + [True],
        truncations=[False] * len(actions),
        infos={key: np.array([each[key] for each in infos]) for key in info},
    )
