"""The settings that training methods share. A method's own stand beside its algorithm."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from gridwar_env.checks import InputError, listed, positive_number, text, whole_number
from gridwar_env.evaluation.setup import GameCount, RayAddress
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.rules import DEFAULT_SIZE, RuleOptions, largest_batch
from gridwar_env.game.streams import Seed
from gridwar_env.options import Share, Text, checked_fields, option
from gridwar_env.parallel.workers import MAX_WORKERS
from gridwar_env.tasks import with_task_rules

DEFAULT_MINUTES = 5.0
SELF = "self"  # names the learner, as the playout policy or in the mix of td
LARGE_AREA = 32 * 32  # on a larger board, a game of a search bot takes minutes
MAX_NUMBERS = 2**30  # in a rollout, a gradient step, or distillation's replay buffer
MAX_AGENTS = 64
MOST_STEPS = 10**15

Agents = Annotated[tuple[str, ...], listed, 0, MAX_AGENTS, text]
Steps = Annotated[int, whole_number, 1, MOST_STEPS]
BatchSize = Annotated[int, whole_number, 2, 2**30]
Rate = Annotated[float, positive_number, 1]


@dataclass(frozen=True, kw_only=True)
class Settings(RuleOptions):
    """Each field is a flag of `gridwar train`, a keyword of `gw.train`, and a key of a config."""

    learner: ClassVar[str]  # the name of the method's class, whose module may need an extra
    small_area: ClassVar[int]  # in cells. On a larger board, some defaults shrink.

    method: str = option(
        "td",
        "'td' learns a value network by self-play. The others need torch: 'ppo' against bots, "
        "'league' against its past selves too, and 'distill' from a search.",
    )
    seed: Seed = option(
        0, "Fixes the weights, the training games and the games that choose the best policy."
    )
    steps: Annotated[int | None, whole_number, 1, MOST_STEPS] = option(
        None, "Stop after this many moves, or labelled positions, rounded up to a whole update."
    )
    minutes: Annotated[float | None, positive_number, 1e7] = option(
        None,
        "Stop after this long. With both limits the first one counts; with neither, 5 minutes.",
    )
    task: Annotated[str | None, text] = option(
        None, "A benchmark task, such as 'large', whose training rules the run uses."
    )
    start_from: Annotated[str | None, text] = option(
        None, "A run folder, policy file or shipped policy whose weights the run begins with."
    )
    size: Size = option(
        DEFAULT_SIZE, "The side of the board, or its rows and columns, unless a map has its own."
    )
    num_envs: int = option(24, "Games played at once. In 'td', the games of an update.")
    batch_size: BatchSize = option(512, "Examples in one gradient step.")
    learning_rate: Rate = option(2e-3, "The learning rate at the start of the run.")
    final_learning_rate: Share = option(
        0.0,
        "The learning rate at the end, reached linearly. Keep it above 0 if another run will "
        "start from this run.",
    )
    opponent: Text = option("champion", "The agent that the best policy is chosen against.")
    eval_every: Steps = option(
        3_000_000, "Steps between evaluations. Each one also writes a checkpoint."
    )
    eval_games: GameCount = option(
        200, "Games in an evaluation: half as many seeds, from both seats."
    )
    report: Agents = option(
        ("greedy", "front_goal", "champion"),
        "The agents that the best policy meets at the end. Name none to skip that.",
    )
    report_games: GameCount = option(40, "Games against each agent of the report.")

    def fitted(self) -> dict[str, Any]:
        """The defaults that depend on the rules, as large boards make long games."""
        quick = {"opponent": "greedy", "report": ("greedy",)}
        return self._shrunk("eval_games", "report_games") | (
            quick if self.rules.area > LARGE_AREA else {}
        )

    def boards(self) -> list[Self]:
        """The settings for each board that the run trains on."""
        return [self]

    def distinct_boards(self) -> list[Self]:
        return list({board.size: board for board in self.boards()}.values())

    def check_each(self) -> None:
        """Check each setting alone. A file must pass this, whatever flags come after it."""
        checked_fields(type(self), vars(self))
        with_task_rules(vars(self), "train")
        whole_number("num_envs", self.num_envs, 1, largest_batch(self.rules))

    def check(self) -> None:
        """Refuse the settings, before anything is trained or written."""
        self.check_each()

    def learning_rate_at(self, progress: float) -> float:
        fall = self.learning_rate - self.final_learning_rate
        return self.final_learning_rate + fall * max(1 - progress, 0)

    def progress(self, steps: int, seconds: float) -> float:
        """How much of the budget is used: the run ends at 1."""
        minutes = DEFAULT_MINUTES if self.steps is None and self.minutes is None else self.minutes
        by_steps = steps / self.steps if self.steps else 0.0
        return max(by_steps, seconds / (60 * minutes) if minutes else 0.0)

    def _shrunk(self, *names: str, least: int = 2) -> dict[str, Any]:
        """These defaults as even numbers, in proportion to the board's area over `small_area`."""
        small, area = self.small_area, max(self.rules.area, self.small_area)
        return {n: max(getattr(type(self), n) * small // area // 2 * 2, least) for n in names}


@dataclass(frozen=True, kw_only=True)
class MixSettings(Settings):
    """Of the methods that can train against other agents."""

    mix: Agents = option(
        (),
        "The agents to train against, the easiest first. By default 'self' in 'td', and otherwise "
        "the opponent.",
    )


@dataclass(frozen=True, kw_only=True)
class RegressionSettings(Settings):
    """Of the methods that make examples on several cores, and fit a network to them."""

    weight_decay: Share = option(0.1, "The weight decay of the hidden layers.")
    workers: Annotated[int | None, whole_number, 1, MAX_WORKERS] = option(
        None, "The cores to use. By default, all."
    )
    ray: RayAddress = option(
        None, "Play or label on Ray: a cluster's address, 'auto', or 'local' to start one."
    )


def check_room(what: str, numbers: int, settings: str) -> None:
    if numbers > MAX_NUMBERS:
        raise InputError(
            f"{what} would hold {numbers:,} numbers, and the limit is {MAX_NUMBERS:,}: "
            f"lower {settings}"
        )
