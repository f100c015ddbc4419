"""How often the 95% intervals hold the truth, in simulated comparisons and in real matches."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import tyro
from scipy import special

import gridwar_env as gw
from gridwar_env.evaluation.stats import over_runs
from gridwar_env.evaluation.stats.intervals import Array
from gridwar_env.tables import Table

SEEDS = 100
OPPONENTS = np.array([1.5, 0.0])  # the mean logit of a run's score against each
SEED_LUCK = 1.0  # the spread, in logits, of the luck that a seed gives all the runs of a method
POPULATION = 20_000  # runs, whose statistic counts as the truth
DRAWN_RULES: dict[str, Any] = {"defender_strength": (0.5, 6), "size": 5, "tiebreak": "territory"}

Random = np.random.Generator
CASES: dict[str, Callable[[Random, int], Array]] = {
    "Runs differ normally": lambda random, runs: random.normal(0, 0.5, runs),
    "Runs are all alike": lambda random, runs: np.zeros(runs),
    "Scores near 100%": lambda random, runs: random.normal(3, 0.7, runs),
    "One run in five fails": lambda random, runs: (
        random.normal(0, 0.3, runs) - 20 * (random.random(runs) < 0.2)
    ),
}


def points_of(random: Random, case: str, runs: int, lead: float) -> Array:
    """Points by run, opponent and seed. All the runs meet the same luck of the seeds."""
    logits = CASES[case](random, runs)[:, None, None] + OPPONENTS[:, None] + lead
    return random.binomial(2, special.expit(logits + random.normal(0, SEED_LUCK, SEEDS))) / 2


@cache
def true_scores(case: str, lead: float) -> Array:
    """The scores of many runs, each on seeds of its own."""
    random = np.random.default_rng([1, abs(round(10 * lead))])
    return np.array([points_of(random, case, 1, lead)[0].mean(axis=1) for _ in range(POPULATION)])


def coverage(case: str, runs: int, trials: int) -> Array:
    """For the mean, the IQM and the probability of improvement: the coverage, and the width."""
    random, trims = np.random.default_rng(0), (0, over_runs.INTERQUARTILE)
    many, weaker = (true_scores(case, lead) for lead in (0, -0.3))
    truths = [over_runs.trimmed_mean(many, trim) for trim in trims]
    truths.append(np.mean(np.sign(many - weaker) + 1) / 2)
    found = []
    for _ in range(trials):
        points, others = (points_of(random, case, runs, lead) for lead in (0, -0.3))
        intervals = [over_runs.mean_interval(points, trim) for trim in trims]
        low, high = np.transpose([*intervals, over_runs.improvement(points, others)[1]])
        found.append([(low <= truths) & (truths <= high), high - low])
    return np.mean(found, axis=0)


def match_coverage(trials: int, games: int = 2 * SEEDS) -> float:
    """Real matches in which each seed draws its rules. Their pooled score counts as the truth."""
    results = [
        gw.match("champion", "front_goal", games=games, seed=seed, **DRAWN_RULES)
        for seed in range(trials)
    ]
    truth = np.mean([each.score for each in results])
    low, high = np.transpose([each.score_interval for each in results])
    return float(np.mean((low <= truth) & (truth <= high)))


def main(trials: int = 1000) -> None:
    rows = []
    for case in CASES:
        for runs in (3, 5, 10):
            covered, widths = coverage(case, runs, trials)
            rows.append(
                (case, runs, *(f"{each:.1%}" for each in covered), f"{100 * widths[0]:.0f}")
            )
    header = ("Case", "Runs", "Mean", "IQM", "Probability", "The mean's width, in points")
    print(Table(header, rows).markdown())
    print(f"\nA match with rules drawn for each seed: {match_coverage(trials):.1%}")


if __name__ == "__main__":
    tyro.cli(main)
