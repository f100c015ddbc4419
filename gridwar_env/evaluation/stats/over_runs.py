"""Statistics over training runs, after rliable.

`points[run, opponent, seed]` is a run's points per game. All runs play the same seeds, so each
interval joins two margins, for the luck of training and for the luck of those seeds.
"""

import math

import numpy as np

from gridwar_env.evaluation.stats.intervals import Z_95, Array, Interval, score_interval

DRAWS = 2000
SEED_RESAMPLES = 200
INTERQUARTILE = 0.25  # the share that is trimmed from each end
_TAILS = 0.025, 0.975


def trimmed_mean(scores: Array, trim: float) -> float:
    cut = int(trim * scores.size)
    return float(np.sort(scores, axis=None)[cut : scores.size - cut].mean())


def mean_interval(points: Array, trim: float = 0) -> Interval:
    """The interval of the trimmed mean over all the runs that a method could give.

    A few runs that agree cannot rule out that others fail. So the margin for the runs is that of
    Learned-Miller and Thomas, which assumes nothing of their distribution: a Bayesian bootstrap,
    with one more run that scores 0 for the lower bound, and 1 for the upper.
    """
    scores, by_seed = points.mean(axis=2), points.mean(axis=(0, 1))
    runs, opponents = scores.shape
    weights = np.random.default_rng(0).dirichlet(np.ones(runs + 1), DRAWS) / opponents
    bounds = []
    for extreme, tail in enumerate(_TAILS):
        order = (padded := np.append(scores, [extreme] * opponents)).argsort()
        reached = weights[:, order // opponents].cumsum(axis=1).clip(trim, 1 - trim)
        bounds.append(np.quantile(np.diff(reached, prepend=trim) @ padded[order], tail))
    by_seeds = np.subtract(score_interval(by_seed), by_seed.mean())
    value = trimmed_mean(scores, trim)
    return _joined(value, np.divide(bounds, 1 - 2 * trim) - value, by_seeds)


def improvement(first: Array, second: Array) -> tuple[float, Interval]:
    """The probability that a run of `first` outscores a run of `second`, with its interval.

    For groups of n and m runs, its variance is at most that of a proportion over min(n, m) trials.
    So the margin for the runs is Wilson's for that many, and that for the seeds is a bootstrap's.
    """

    def chance(counts: Array) -> float:
        return float(np.sign((first @ counts)[:, None] - second @ counts).mean() + 1) / 2

    seeds, spread = first.shape[2], Z_95**2 / min(len(first), len(second))
    value = chance(np.ones(seeds))
    half = math.sqrt(spread * value * (1 - value) + spread**2 / 4)
    wilson = (value + spread / 2 + np.array([-half, half])) / (1 + spread)
    drawn = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, SEED_RESAMPLES)
    by_seeds = np.quantile(list(map(chance, drawn.astype(float))), _TAILS)
    return value, _joined(value, wilson - value, by_seeds - value)


def _joined(value: float, by_runs: Array, by_seeds: Array) -> Interval:
    """Add two pairs of margins in squares, by the method of variance estimates recovery (MOVER)."""
    below, above = np.hypot(by_runs, by_seeds).tolist()
    return max(value - below, 0.0), min(value + above, 1.0)
