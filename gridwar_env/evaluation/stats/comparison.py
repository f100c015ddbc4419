"""What a comparison finds."""

import dataclasses
from dataclasses import dataclass

from gridwar_env.evaluation.stats.intervals import Interval
from gridwar_env.evaluation.stats.result import Result

AXES = ("steps", "seconds")
ENOUGH_RUNS = 4  # in each group. With fewer, even groups with no overlap may differ by chance.


@dataclass(frozen=True)
class Curve:
    """A group's mean score on its selection seeds during training, and the span of its runs.

    Attributes:
        against: The opponent and the rules of those games.
        axis: "steps" or "seconds".
        at: The points on that axis.
        mean: The mean score at each point.
        low: The lowest score of a run at each point.
        high: The highest score of a run at each point.
    """

    against: str
    axis: str
    at: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class Group:
    """The figures of one method's runs.

    Attributes:
        name: The group's name.
        runs: The names of its agents.
        scores: Each run's score against each opponent, in the shape (runs, opponents).
        mean: The mean of the scores.
        mean_interval: Its 95% interval over the runs, or `None` for one run.
        iqm: The interquartile mean of the scores.
        iqm_interval: Its 95% interval over the runs, or `None` for one run.
        curves: The learning curves, if the runs are run folders.
    """

    name: str
    runs: list[str]
    scores: list[list[float]]
    mean: float
    mean_interval: Interval | None
    iqm: float
    iqm_interval: Interval | None
    curves: list[Curve] = dataclasses.field(repr=False)


@dataclass(frozen=True)
class Improvement:
    """How two groups compare.

    Attributes:
        groups: The names of the two groups.
        probability: The probability that a run of the first group outscores a run of the second.
        interval: Its 95% interval.
        verdict: "better", "worse", "unproven", "too_few_runs" or "forfeits".
    """

    groups: tuple[str, str]
    probability: float
    interval: Interval
    verdict: str


@dataclass(frozen=True)
class Comparison(Result):
    """What `gw.compare` returns.

    Attributes:
        groups: A `Group` for each name.
        improvements: An `Improvement` for each two groups, in the groups' order.
        opponents: The opponents' names.
        warnings: What the scores do not show, such as masked actions.

    Example:
        >>> gw.compare({"idle": ["hold", "random"]}, "greedy", games=2).groups[0].mean
        0.0
    """

    groups: list[Group]
    improvements: list[Improvement]
    opponents: list[str]
    warnings: list[str]
