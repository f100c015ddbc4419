"""Bradley-Terry ratings from a round robin in which every pairing plays the same seeds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.evaluation.statistics import ELO_PER_LOGIT

Array = NDArray[np.float64]

_MOST_STEPS = 200


class Ratings(NamedTuple):
    elo: Array
    covariance: Array


def fit_ratings(points: Array, anchor: int) -> Ratings:
    """`points[i, j, seed]` is what agent i took from j in that seed's two games, from 0 to 2.

    Each agent also has one imaginary seed that it sweeps and one that it loses, shared out over its
    opponents. They keep every rating finite, and every interval wider than zero. The covariance is
    the sandwich estimate over whole seeds, since all the games of one seed share their luck.
    """
    agents, _, seeds = points.shape
    opponents = 1 - np.eye(agents)
    imaginary = opponents / (agents - 1)  # seeds of each kind, in each pairing
    won, played = (
        opponents * points.sum(axis=2) + 2 * imaginary,
        2 * seeds * opponents + 4 * imaginary,
    )
    free = np.ix_(*[np.arange(agents) != anchor] * 2)

    strength, inverse = np.zeros(agents), np.zeros((agents, agents))
    for _ in range(_MOST_STEPS):  # Newton's method, in steps of at most 1
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        inverse[free] = np.linalg.inv(_laplacian(played * expected * expected.T)[free])
        step = inverse @ (won - played * expected).sum(axis=1)
        strength += step / max(1.0, abs(step).max())
        if abs(step).max() < 1e-10:
            break

    surprises = (opponents[..., None] * (points - 2 * expected[..., None])).sum(axis=1)
    scatter = surprises @ surprises.T + _laplacian(4 * imaginary * (expected**2 + expected.T**2))
    return Ratings(ELO_PER_LOGIT * strength, ELO_PER_LOGIT**2 * inverse @ scatter @ inverse)


def _laplacian(weights: Array) -> Array:
    return np.diag(weights.sum(axis=1)) - weights
