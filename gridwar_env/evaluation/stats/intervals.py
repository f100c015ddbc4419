"""The 95% interval of a score."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Z_95 = NormalDist().inv_cdf(0.975)
ELO_PER_LOGIT = 400 / math.log(10)

Interval = tuple[float, float]
Array = NDArray[np.float64]


def score_interval(points: Array) -> Interval:
    """Agresti and Coull's interval, with the seeds as the trials: a seed's games share their luck.

    `points` has each seed's points per game. Two lost and two won seeds are added, or else only
    wins or only draws would give no width. The interval is then widened to hold the score itself.
    """
    padded = np.concatenate([points, [0, 0, 1, 1]])
    half, centre = Z_95 * padded.std(ddof=1) / math.sqrt(len(padded)), padded.mean()
    score = points.mean() if len(points) else centre
    return max(0.0, float(min(score, centre - half))), min(1.0, float(max(score, centre + half)))


def mean_score(scores: list[tuple[float, float, float]]) -> tuple[float, float, float]:
    """The mean of independent (score, low, high) triples. Their margins add in quadrature."""
    mean = sum(score for score, _, _ in scores) / len(scores)
    below = math.hypot(*(score - low for score, low, _ in scores)) / len(scores)
    above = math.hypot(*(high - score for score, _, high in scores)) / len(scores)
    return mean, max(mean - below, 0.0), min(mean + above, 1.0)
