"""The "board" observation: planes that hold the whole public state."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env.core.fog import is_visible
from gridwar_env.core.jit import compiled, inlined, signed, unsigned
from gridwar_env.core.state import Cells, Header, col_of, index_of, row_of
from gridwar_env.encoding.scales import HIGHEST, game_progress, scaled_units

PLANES = 8
OWN, OWN_UNITS, ENEMY_UNITS, SUPPLIED, PENDING, ACTIVE, VISIBLE, ROUND = range(PLANES)


def bounds(size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    high = np.ones((PLANES, size, size), np.float32)
    high[[OWN_UNITS, ENEMY_UNITS]] = HIGHEST
    return np.zeros_like(high), high


@inlined
def _fill(planes: NDArray[np.float32], plane: int, area: int, value: float) -> None:
    for place in range(unsigned(area)):
        planes[unsigned(plane * area) + unsigned(place)] = value


@inlined
def write_without_fog(game: Header, cells: Cells, player: int, planes: NDArray[np.float32]) -> None:
    size = signed(game.width)
    area = size * size
    first_col, col_step = (0, 1) if player == 0 else (size - 1, -1)
    for row in range(size):
        first = index_of(game, row, first_col)
        for col in range(size):
            cell = cells[unsigned(first + col * col_step)]
            place = row * size + col
            own = np.float32(cell.owner == player)
            units = scaled_units(cell.units)
            planes[unsigned(OWN * area + place)] = own
            planes[unsigned(OWN_UNITS * area + place)] = units * own
            planes[unsigned(ENEMY_UNITS * area + place)] = units - units * own
            planes[unsigned(SUPPLIED * area + place)] = cell.supplied
            planes[unsigned(PENDING * area + place)] = cell.pending
    _fill(planes, ACTIVE, area, 0.0)
    _fill(planes, VISIBLE, area, 1.0)
    _fill(planes, ROUND, area, game_progress(game))
    if not game.over:
        col = abs(col_of(game, game.active) - first_col)
        planes[ACTIVE * area + row_of(game, game.active) * size + col] = 1.0


@compiled
def _hide_unseen(game: Header, cells: Cells, player: int, planes: NDArray[np.float32]) -> None:
    size = signed(game.width)
    for row in range(size):
        for col in range(size):
            if not is_visible(game, cells[index_of(game, row, col)], player):
                place = row * size + (col if player == 0 else size - 1 - col)
                planes[ENEMY_UNITS * size * size + place] = 0.0
                planes[VISIBLE * size * size + place] = 0.0


@inlined
def write(game: Header, cells: Cells, player: int, planes: NDArray[np.float32]) -> None:
    """Fill the flattened `planes`."""
    write_without_fog(game, cells, player, planes)
    if game.fog:
        _hide_unseen(game, cells, player, planes)
