"""Bradley-Terry ratings from a round robin."""

import math
from typing import NamedTuple

import numpy as np

from gridwar_env.evaluation.stats.intervals import ELO_PER_LOGIT, Z_95, Array

_MOST_STEPS = 2000
_DAMPING = 0.5  # of Newton's steps, which leave out the penalty's curvature


class Ratings(NamedTuple):
    elo: Array
    by_game: Array  # the covariance if all games are independent
    by_seed: Array  # the sandwich covariance, clustered by seed, as a seed's games are correlated

    def margin(self, agents: list[int]) -> float:
        """Half the width of the 95% interval of these agents' mean rating.

        It uses the larger of the two variances, as the sandwich is too small if upsets are few.
        """
        block = np.ix_(agents, agents)
        return Z_95 * math.sqrt(max(self.by_game[block].mean(), self.by_seed[block].mean()))


def fit_ratings(points: Array, anchor: int) -> Ratings:
    """Fit Bradley-Terry ratings on the Elo scale, with the agent `anchor` at 0.

    `points[i, j, seed]` is agent i's points against j in that seed's two games, from 0 to 2, or
    NaN if they were not played.

    Firth's penalty (Jeffreys' prior) keeps every rating finite without shrinking the scale. It adds
    one virtual draw for each free rating, shared among the pairings by their leverage.
    """
    agents, _, seeds = points.shape
    counted = ~np.isnan(points) & ~np.eye(agents, dtype=np.bool_)[..., None]
    won, played = points.sum(axis=2, where=counted), 2 * counted.sum(axis=2)
    free = np.ix_(*[np.arange(agents) != anchor] * 2)

    strength, inverse = np.zeros(agents), np.zeros((agents, agents))
    for _ in range(_MOST_STEPS):
        expected = np.exp(-np.logaddexp(0, strength[None, :] - strength[:, None]))
        information = played * expected * expected.T
        inverse[free] = np.linalg.inv(_laplacian(information)[free])
        variances = inverse.diagonal()
        imaginary = information * (variances[:, None] + variances - 2 * inverse)  # the leverages
        step = inverse @ (won + imaginary / 2 - (played + imaginary) * expected).sum(axis=1)
        strength += _DAMPING * step / max(1.0, abs(step).max())
        if abs(step).max() < 1e-9:
            break

    surprises = (points - 2 * expected[..., None]).sum(axis=1, where=counted)
    sandwich = inverse @ surprises @ surprises.T @ inverse * seeds / max(seeds - 1, 1)
    scale = ELO_PER_LOGIT
    return Ratings(scale * strength, scale**2 * inverse, scale**2 * sandwich)


def _laplacian(weights: Array) -> Array:
    return np.diag(weights.sum(axis=1)) - weights
