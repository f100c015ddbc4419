"""Reads the "planes" observation at the active cell."""

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from gridwar_env.checks import InputError, shown
from gridwar_env.encoding.planes import (
    ACTIVE,
    CAPTURES,
    CITY,
    ENEMY_UNITS,
    FIRST_RULE,
    FORT,
    NEARNESS,
    OWN,
    OWN_UNITS,
    PENDING,
    PLANES,
    ROUND,
    SUPPLIED,
)

# PPO's defaults learn from few and noisy samples. So the features are few, and the features that
# say most about a move are the largest, which makes the policy learn them first.
EMPHASIS, DETAIL = 4.0, 0.5

_OFFSETS = ((0, 0), (-1, 0), (0, 1), (1, 0), (0, -1))  # in the order of the actions


class ActiveCellExtractor(BaseFeaturesExtractor):
    """A feature extractor that reads the active cell, its neighbours and the board's totals.

    It has no weights, and fits every board. A dense network on the flat planes would have to learn
    each tactic anew at every cell.

    Args:
        observation_space: The space of `observation="planes"`, of shape `(17, rows, cols)`.

    Raises:
        ValueError: For the space of another observation.

    Example:
        >>> from sb3_contrib import MaskablePPO
        >>> from gridwar_env.sb3 import ActiveCellExtractor, GridWarVecEnv
        >>> env = GridWarVecEnv(8)
        >>> extractor = {"features_extractor_class": ActiveCellExtractor}
        >>> model = MaskablePPO("MlpPolicy", env, policy_kwargs=extractor)
    """

    _cells: torch.Tensor  # by active cell and action: the cell that the action leads to
    _on_board: torch.Tensor

    def __init__(self, observation_space: gymnasium.Space[np.ndarray]) -> None:
        shape = observation_space.shape or ()
        if len(shape) != 3 or shape[0] != PLANES:
            raise InputError(
                f"ActiveCellExtractor reads observation='planes', of shape ({PLANES}, rows, cols), "
                f"and not a space of shape {shown(observation_space.shape)}"
            )
        super().__init__(observation_space, 1)
        places = np.argwhere(np.ones(shape[1:]))[:, None] + _OFFSETS
        on_board = ((places >= 0) & (places < shape[1:])).all(axis=2)
        cells = (places @ (shape[2], 1)) * on_board
        # They follow from the board's shape, so a model's saved weights fit any board.
        self.register_buffer("_cells", torch.tensor(cells), persistent=False)
        self.register_buffer("_on_board", torch.tensor(on_board).float(), persistent=False)
        self._features_dim = self(torch.zeros(1, *shape)).shape[1]

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        planes = observations.flatten(2)
        active = planes[:, ACTIVE].argmax(1)
        read = planes.gather(2, self._cells[active, None].expand(-1, PLANES, -1))
        read = read * self._on_board[active, None]
        here, beside = read[:, :, :1].unbind(1), read[:, :, 1:].unbind(1)
        enemy, captures = beside[NEARNESS].sign() - beside[OWN], beside[CAPTURES]
        nearer = (beside[NEARNESS] - here[NEARNESS]).sign() * beside[OWN]
        goes_on = beside[PENDING] * (captures + nearer.relu()) / 2
        moves = torch.cat([captures, enemy - captures, nearer, goes_on], 1)
        details = [beside[plane] for plane in (OWN_UNITS, ENEMY_UNITS, FORT, CITY)]
        details += [beside[SUPPLIED] * enemy, here[OWN_UNITS], here[NEARNESS]]
        rest = _totals(planes.unbind(1)), planes[:, FIRST_RULE:, 0]
        return torch.cat([EMPHASIS * moves, DETAIL * torch.cat(details, 1), *rest], 1)


def _totals(planes: tuple[torch.Tensor, ...]) -> torch.Tensor:
    """Means over the board, for the critic. In the first five, enemy cells count as negative."""
    side = 2 * planes[OWN] - planes[NEARNESS].sign()
    units = side * (planes[OWN_UNITS] + planes[ENEMY_UNITS]).square()
    sums = side, side * planes[SUPPLIED], units, units * planes[NEARNESS], units * planes[PENDING]
    return torch.stack([*sums, planes[PENDING], planes[ROUND]], 1).mean(2)
