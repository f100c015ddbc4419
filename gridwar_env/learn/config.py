"""The settings of a training run, and their TOML form."""

import dataclasses
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridwar_env.bots.factory import make_agent
from gridwar_env.checks import InputError, known_keys, real_number, shown, whole_number
from gridwar_env.core.streams import MAX_SEED
from gridwar_env.envs.options import EnvOptions
from gridwar_env.evaluation.setup import checked_games
from gridwar_env.files import check_version, read_text

VERSION = 1
RUN_CONFIG = "config.toml"  # its name in a run folder
RUN_CHECKPOINTS = "checkpoints"
DEFAULT_MINUTES = 5.0
MAX_FILE_BYTES = 2**20
MAX_ROLLOUT_NUMBERS = 2**30  # four gigabytes of observations
MAX_WEIGHTS = 2**25
MAX_LAYERS = 16

_ENV_OPTIONS = ("size", "max_rounds", "tiebreak", "fractions", "observation", "reward", "shaping")
_CHANGEABLE = ("steps", "minutes", "device", "threads")


@dataclass(frozen=True)
class TrainConfig:
    """Each field is a flag of `gridwar train`, and a key of its TOML file."""

    seed: int = 0
    """Fixes the weights, the training games and the games that choose the best policy."""
    opponent: str = "greedy"
    """The agent to train against, from both seats, and to be evaluated against."""
    steps: int | None = None
    """Stop after this many of the learner's moves, rounded up to a whole update."""
    minutes: float | None = None
    """Stop after this long. With both limits the first one counts; with neither, 5 minutes."""

    size: int = 8
    """The side of the board."""
    max_rounds: int = 100
    """The round limit."""
    tiebreak: str | None = None
    """'territory' gives a game at the round limit to the player with more cells."""
    fractions: tuple[float, ...] = (1.0,)
    """The shares of a stack that an action can send."""
    observation: str = "local"
    """'local' or 'board'. A policy that sees 'local' plays every size."""
    reward: str = "shaped"
    """'shaped' or 'outcome'."""
    shaping: float = 10.0
    """The weight of the change in the lead, in the shaped reward."""

    hidden: tuple[int, ...] = (128, 64)
    """The hidden layers of the policy network, and of the separate value network."""
    num_envs: int = 512
    """Games played at once."""
    rollout_steps: int = 64
    """Moves in each game between two updates."""
    batch_size: int = 2048
    """Moves in one gradient step."""
    epochs: int = 2
    """Passes over each rollout."""
    learning_rate: float = 1e-3
    """At the start. It falls in a straight line to zero at the end of the run."""
    gamma: float = 0.98
    """The discount per move."""
    gae_lambda: float = 0.8
    """The decay of generalised advantage estimation."""
    clip_range: float = 0.2
    """How far PPO lets one update move an action's probability."""
    entropy_bonus: float = 0.01
    """The weight of the entropy in the loss."""

    eval_every: int = 500_000
    """Steps between evaluations. Each one also writes a checkpoint."""
    eval_games: int = 200
    """Games in an evaluation: half as many seeds, from both seats."""
    device: str = "cpu"
    """Where torch runs the networks, such as 'cpu' or 'cuda'."""
    threads: int = 1
    """CPU threads for torch."""

    def env_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ENV_OPTIONS}

    def progress(self, steps: int, seconds: float) -> float:
        """How much of the budget is used: the run ends at 1."""
        minutes = DEFAULT_MINUTES if self.steps is None and self.minutes is None else self.minutes
        by_steps = steps / self.steps if self.steps else 0.0
        return max(by_steps, seconds / (60 * minutes) if minutes else 0.0)

    def check(self) -> None:
        inputs = self.check_each()
        self._check_rollout(inputs)
        self._check_network(inputs)

    def check_each(self) -> int:
        """Check each setting alone, and return the length of an observation."""
        options = EnvOptions(self.env_options())
        for name in ("opponent", "device"):
            if not isinstance(getattr(self, name), str):
                raise InputError(f"{name} must be text, not {shown(getattr(self, name))}")
        whole_number("seed", self.seed, 0, MAX_SEED)
        if self.steps is not None:
            whole_number("steps", self.steps, 1, 10**15)
        if self.minutes is not None:
            real_number("minutes", self.minutes, 0, 1e7, above=True)
        whole_number("num_envs", self.num_envs, 1, options.rules.largest_batch)
        whole_number("rollout_steps", self.rollout_steps, 2, 2**20)
        whole_number("epochs", self.epochs, 1, 1000)
        whole_number("eval_every", self.eval_every, 1, 10**15)
        whole_number("threads", self.threads, 1, 1024)
        checked_games("eval_games", self.eval_games)
        for name in ("learning_rate", "clip_range"):
            real_number(name, getattr(self, name), 0, 1, above=True)
        for name in ("gamma", "gae_lambda", "entropy_bonus"):
            real_number(name, getattr(self, name), 0, 1)
        whole_number("batch_size", self.batch_size, 2, 2**30)
        if not isinstance(self.hidden, tuple) or not 1 <= len(self.hidden) <= MAX_LAYERS:
            raise InputError(f"hidden must list 1 to {MAX_LAYERS} widths, not {shown(self.hidden)}")
        for width in self.hidden:
            whole_number("each of hidden", width, 1, 2**16)
        return options.observer.length

    def check_resumes(self, stored: "TrainConfig") -> None:
        has_moved = self.opponent != stored.opponent and not _loads(stored.opponent)
        changeable = (*_CHANGEABLE, "opponent") if has_moved else _CHANGEABLE
        for name, before in dataclasses.asdict(stored).items():
            if name not in changeable and getattr(self, name) != before:
                raise InputError(
                    f"the run has {name} = {shown(before)}, not {shown(getattr(self, name))}. "
                    f"A resumed run can change only: {', '.join(_CHANGEABLE)}"
                )

    def _check_rollout(self, inputs: int) -> None:
        rollout = self.num_envs * self.rollout_steps
        if rollout % self.batch_size == 1:
            raise InputError(
                f"batch_size {self.batch_size} leaves a last batch of one move out of {rollout}, "
                "whose advantage cannot be normalised"
            )
        if rollout * inputs > MAX_ROLLOUT_NUMBERS:
            raise InputError(
                f"a rollout would hold {rollout * inputs:,} numbers, and the limit is "
                f"{MAX_ROLLOUT_NUMBERS:,}: lower num_envs or rollout_steps"
            )

    def _check_network(self, inputs: int) -> None:
        weights = sum(a * b for a, b in zip([inputs, *self.hidden], self.hidden, strict=False))
        if weights > MAX_WEIGHTS:
            raise InputError(f"hidden makes {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")


def load_config(path: Path, base: TrainConfig | None = None) -> TrainConfig:
    """Read a TOML file. A key that it leaves out keeps its value in `base`, or its default."""
    text = read_text(path, "the config file", MAX_FILE_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the config file {path} is not valid TOML: {error}") from None
    try:
        check_version(table.pop("version", VERSION), VERSION, "it")
        known_keys("key", table, [field.name for field in dataclasses.fields(TrainConfig)])
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
        }
        if "steps" in values or "minutes" in values:
            values = {"steps": None, "minutes": None} | values  # a new budget replaces the old
        config = dataclasses.replace(base or TrainConfig(), **values)
        config.check_each()
    except InputError as error:
        raise InputError(f"in the config file {path}: {error}") from None
    return config


def _loads(agent: str) -> bool:
    """An opponent whose file has moved needs a new spelling."""
    try:
        make_agent(agent)
    except InputError:
        return False
    return True


def config_table(config: TrainConfig) -> dict[str, Any]:
    """What `load_config` reads back. TOML has no `None`, which is the default wherever allowed."""
    values = {key: value for key, value in dataclasses.asdict(config).items() if value is not None}
    return {"version": VERSION} | values
