"""A generalised sequential probability ratio test (SPRT) on pentanomial outcomes of game pairs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env.checks import InputError, listed, real_number, shown
from gridwar_env.evaluation.stats.intervals import ELO_PER_LOGIT

ERROR_RATE = 0.05  # both type I and type II
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
DEFAULT_ELO = (0.0, 50.0)
MAX_ELO = 1000

_SCORES = np.linspace(0, 1, 5)  # of a pair with 0, 0.5, 1, 1.5 or 2 points
_UNSEEN = 1e-3  # a pseudo-count, so that an outcome that has not occurred stays possible
_BISECTIONS = 50


@dataclass(frozen=True)
class Sequential:
    """The result of a sequential probability ratio test.

    Attributes:
        elo: The two hypotheses about A's lead, in Elo.
        verdict: The hypothesis that is accepted, "higher" or "lower", or else "undecided".
        pairs: The number of seeds that were played.
        log_likelihood_ratio: The evidence for the higher lead against the lower.
        bound: The test stops when the ratio passes this bound, in either direction.
    """

    elo: tuple[float, float]
    verdict: str
    pairs: int
    log_likelihood_ratio: float
    bound: float = BOUND


def checked_hypotheses(elo: Any) -> tuple[float, float]:
    lower, higher = listed("elo", elo, 2, 2, real_number, -MAX_ELO, MAX_ELO)
    if lower >= higher:
        raise InputError(f"the first of elo must be below the second, not {shown(elo)}")
    return lower, higher


def sequential_test(points: ArrayLike, elo: tuple[float, float], earned: Any = None) -> Sequential:
    """Run the SPRT over the pairs in order, and stop at the first pair that crosses a bound.

    Only the `earned` part of the points, by default all, speaks for the higher lead.
    """
    ratios = _ratios(points, elo)
    if earned is not None and not np.array_equal(earned, points):
        ratios = np.minimum(ratios, np.maximum(_ratios(earned, elo), 0))
    settled = np.flatnonzero(abs(ratios) >= BOUND)
    if not len(settled):
        return Sequential(elo, "undecided", len(ratios), float(ratios[-1]))
    ratio = float(ratios[settled[0]])
    return Sequential(elo, "higher" if ratio > 0 else "lower", int(settled[0]) + 1, ratio)


def _ratios(points: ArrayLike, elo: tuple[float, float]) -> NDArray[np.float64]:
    outcomes = np.rint(2 * np.asarray(points)).astype(int)
    counts = np.eye(len(_SCORES))[outcomes].cumsum(axis=0) + _UNSEEN
    lower, higher = (1 / (1 + math.exp(-each / ELO_PER_LOGIT)) for each in elo)
    return _log_likelihood(counts, higher) - _log_likelihood(counts, lower)


def _log_likelihood(counts: NDArray[np.float64], mean: float) -> NDArray[np.float64]:
    """For each row of counts, the maximum log-likelihood given this mean, up to a constant.

    The best probabilities are frequency / (1 + θ (score − mean)). Bisection finds the θ that gives
    the mean.
    """
    offsets = _SCORES - mean
    low, high = (np.full((len(counts), 1), -1 / offset) for offset in (offsets[-1], offsets[0]))
    for _ in range(_BISECTIONS):
        theta = (low + high) / 2
        too_low = (counts * offsets / (1 + theta * offsets)).sum(axis=1, keepdims=True) > 0
        low, high = np.where(too_low, theta, low), np.where(too_low, high, theta)
    return -(counts * np.log1p(theta * offsets)).sum(axis=1)
