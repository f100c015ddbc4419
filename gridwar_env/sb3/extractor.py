"""Reads the "planes" observation at the active cell."""

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from gridwar_env.checks import InputError, shown, whole_number
from gridwar_env.encoding.board import ACTIVE, ENEMY_UNITS, OWN, OWN_UNITS, PENDING, SUPPLIED
from gridwar_env.encoding.planes import CAPTURES, CITY, FORT, NEARNESS, PLANES

MAX_RADIUS = 10
EMPHASIS = 2.0  # of what says most about a move, so that it is learned first


class ActiveCellExtractor(BaseFeaturesExtractor):
    """Features of the cells round the active one, and of the whole board. It has no weights.

    A dense network on the flat planes would have to learn each tactic anew at every cell. Pass it
    as `policy_kwargs={"features_extractor_class": ActiveCellExtractor}`, with "MlpPolicy".

    Args:
        observation_space: That of `observation="planes"`, as in `GridWar-v1`.
        radius: The cells within this many steps are read.
    """

    _cells: torch.Tensor  # (active cell, place in the window): the cell there
    _on_board: torch.Tensor

    def __init__(self, observation_space: gymnasium.Space[np.ndarray], radius: int = 2) -> None:
        shape = observation_space.shape or ()
        if len(shape) != 3 or shape[0] != PLANES:
            raise InputError(
                f"ActiveCellExtractor reads observation='planes', of shape ({PLANES}, rows, cols), "
                f"and not a space of shape {shown(observation_space.shape)}"
            )
        super().__init__(observation_space, 1)
        span = range(-whole_number("radius", radius, 1, MAX_RADIUS), radius + 1)
        offsets = np.array([(down, right) for down in span for right in span])
        steps = abs(offsets).sum(axis=1)
        offsets = offsets[steps.argsort(kind="stable")][: (steps <= radius).sum()]
        places = np.argwhere(np.ones(shape[1:]))[:, None] + offsets
        on_board = ((places >= 0) & (places < shape[1:])).all(axis=2)
        cells = (places @ (shape[2], 1)) * on_board
        # They follow from the board's shape, so a model's saved weights fit any board.
        self.register_buffer("_cells", torch.tensor(cells), persistent=False)
        self.register_buffer("_on_board", torch.tensor(on_board).float(), persistent=False)
        self._features_dim = self(torch.zeros(1, *shape)).shape[1]

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        planes = observations.flatten(2)
        active = planes[:, ACTIVE].argmax(1)
        window = planes.gather(2, self._cells[active, None].expand(-1, PLANES, -1))
        near = (window * self._on_board[active, None]).unbind(1)
        is_open = near[NEARNESS].sign()
        enemy = is_open - near[OWN]
        nearer = (near[NEARNESS] - near[NEARNESS][:, :1]).sign() * near[OWN]
        read = [near[plane] for plane in (OWN_UNITS, ENEMY_UNITS, PENDING, FORT, CITY)]
        moves = torch.cat([near[CAPTURES], enemy - near[CAPTURES], nearer], 1)
        totals = _totals(planes)
        return torch.cat([*read, enemy, is_open - near[SUPPLIED], EMPHASIS * moves, *totals], 1)


def _totals(planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """For the critic: each plane's mean, and the balance of stacks weighted by their nearness."""
    stacks = planes[:, OWN_UNITS : ENEMY_UNITS + 1].square() * planes[:, NEARNESS, None]
    return planes.mean(2), stacks.mean(2)
