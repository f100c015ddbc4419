"""The options that the evaluation commands share."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from gridwar_env.checks import InputError, positive_number, text, whole_number
from gridwar_env.files import PathLike
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.games import Games
from gridwar_env.game.maps.choice import LEVELS, Map
from gridwar_env.game.rules import RANGED, RuleOptions, Rules
from gridwar_env.game.starts import start, start_from
from gridwar_env.game.state import EnvIds
from gridwar_env.game.streams import MAX_SEED, Seeds
from gridwar_env.options import Declared, Flag, checked_fields, option
from gridwar_env.parallel.workers import MAX_WORKERS, ray_address
from gridwar_env.sim.options import Start
from gridwar_env.sim.starts import checked_starts, digest_of, rules_of_start
from gridwar_env.tasks import parse_task, with_task_rules

MAX_GAMES = 1_000_000  # in a pairing
MAX_ALL_GAMES = 1_100_000  # the longest roster fits, with the default games
MAX_TIMEOUT = 86_400


def checked_games(name: str, games: int) -> int:
    games = whole_number(name, games, 2, MAX_GAMES)
    if games % 2:
        raise InputError(
            f"{name} must be even, as each seed is played from both seats: not {games}"
        )
    return games


GameCount = Annotated[int, checked_games]
RayAddress = Annotated[str | None, ray_address]


OnProgress = Callable[[int, int], None]  # games played so far, and in all


@dataclass(frozen=True, kw_only=True)
class Running(Declared):
    """How the games are played."""

    resume: Flag = option(False, "Go on with a stopped command: reuse its games of classes too.")
    move_timeout: Annotated[float, positive_number, MAX_TIMEOUT] = option(
        30.0, "An agent of your own forfeits a game in which a move takes more seconds than this."
    )
    workers: Annotated[int, whole_number, 1, MAX_WORKERS] = option(
        1, "The number of processes that play. The results are the same for any number."
    )
    ray: RayAddress = option(
        None,
        "Play on Ray: a cluster's address, 'auto', or 'local' to start Ray on --workers cores.",
    )


@dataclass(frozen=True, kw_only=True)
class Watched(Declared):
    progress: OnProgress | None = option(
        None, "A function that is called with the games played so far and their total."
    )


@dataclass(frozen=True, kw_only=True)
class Reported(Watched):
    out: PathLike | None = option(
        None, "A folder for the reports and the records. Games in its records are not played again."
    )


@dataclass(frozen=True, kw_only=True)
class Setup(Running, RuleOptions):
    """Which games are played, and how."""

    task: Annotated[str | None, text] = option(
        None,
        "A benchmark task, such as 'large'. It sets the rules, games and seed of the task's test.",
    )
    games: GameCount = option(
        200,
        "Games in each pairing: an even number, as each seed is played from both seats."
        " With start, by default enough to play all levels equally often.",
    )
    seed: Annotated[int | None, whole_number, 0, MAX_SEED] = option(
        None, "Fixes the games and the agents' luck. By default 0, and a fresh seed for a class."
    )
    start: Start = option(
        None, "Levels to begin at, as a Game or a GameBatch. The seeds take them in turn."
    )

    @staticmethod
    def of(options: Mapping[str, Any]) -> "Setup":
        """The checked setup, where a task sets what the options do not."""
        if options.get("task") is not None:
            task, split = parse_task(options["task"], "test")
            test_games = {"games": task.games} if split == "test" else {}
            options = test_games | with_task_rules(options, "test")
        given = Setup(**rules_of_start(options.get("start")) | dict(options))
        checked = checked_fields(Setup, vars(given)) | given.rules.rule_options()
        if levels := checked_starts(given.start, given.rules, options):
            for name in ("task", "map", "terrain"):
                if options.get(name):
                    raise InputError(f"{name} and start both say where games begin: give only one")
            if "games" not in options:  # every level equally often
                checked["games"] = checked_games(
                    "games", Setup.games + -Setup.games % (2 * len(levels))
                )
        return Setup(**checked, start=levels).with_given(dict.fromkeys(options))

    @cached_property
    def rules(self) -> Rules:
        return super().rules

    @cached_property
    def identity(self) -> Rules:
        """The rules as records and results name them, with any levels in the place of a map."""
        if not isinstance(self.start, GameBatch):
            return self.rules
        drawn = [name for name in RANGED if name in self.given()]
        return dataclasses.replace(self.rules, map=Map(LEVELS + digest_of(self.start, drawn)))

    def begin(self, games: GameBatch, env_ids: EnvIds, seeds: Seeds, numbers: EnvIds) -> None:
        """Start these games. `numbers` has each seed's place in its match."""
        if isinstance(self.start, GameBatch):
            levels = self.start._states[numbers % len(self.start)]
            start_from(games, env_ids, seeds, levels, self.given())
        else:
            start(games, env_ids, seeds)

    @property
    def boards(self) -> Rules | Games:
        """What an agent must be able to play on."""
        return self.start or self.rules

    @property
    def public_seed(self) -> int:
        task, split = parse_task(self.task, "test") if self.task else (None, "")
        return task.seed if task and split == "test" else 0

    def require_room_for(self, pairings: int) -> None:
        if pairings * self.games > MAX_ALL_GAMES:
            raise InputError(
                f"{pairings:,} pairings of {self.games:,} games pass the limit of "
                f"{MAX_ALL_GAMES:,} games"
            )
