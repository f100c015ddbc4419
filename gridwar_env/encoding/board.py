"""The "board" observation: planes that hold the whole public state."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import IS_COMPILED, compiled, inlined, signed, unsigned
from gridwar_env.encoding.board_simd import SIMD_CELLS, write_row
from gridwar_env.encoding.scales import HIGHEST, game_progress, scaled_units
from gridwar_env.game.fog import is_visible
from gridwar_env.game.grid import col_of, index_of, row_of
from gridwar_env.game.moves import DOWN, mirrored_col
from gridwar_env.game.state import BOTH, Cells, Header, is_to_move

PLANES = 8
OWN, OWN_UNITS, ENEMY_UNITS, SUPPLIED, PENDING, ACTIVE, VISIBLE, ROUND = range(PLANES)

Planes = NDArray[np.float32]


def bounds(size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    high = np.ones((PLANES, size, size), np.float32)
    high[[OWN_UNITS, ENEMY_UNITS]] = HIGHEST
    return np.zeros_like(high), high


@inlined
def _write_cells(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    size = signed(header.width)
    for row in range(size):
        for col in range(size):
            cell = cells[index_of(header, row, mirrored_col(header, player, col))]
            own, units = np.float32(cell.owner == player), scaled_units(cell.units)
            place, area = row * size + col, size * size
            planes[unsigned(OWN * area + place)] = own
            planes[unsigned(OWN_UNITS * area + place)] = units * own
            planes[unsigned(ENEMY_UNITS * area + place)] = units - units * own
            planes[unsigned(SUPPLIED * area + place)] = cell.supplied
            planes[unsigned(PENDING * area + place)] = cell.pending
            planes[unsigned(ACTIVE * area + place)] = 0.0
            planes[unsigned(VISIBLE * area + place)] = 1.0
            planes[unsigned(ROUND * area + place)] = game_progress(header)


@inlined
def _write_squares(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    """The same, in squares of `SIMD_CELLS` cells a side. The last in each direction may overlap."""
    size, down = signed(header.width), signed(header.offsets[DOWN])
    progress = game_progress(header)
    for next_top in range(0, size, SIMD_CELLS):
        for next_left in range(0, size, SIMD_CELLS):
            top, left = min(next_top, size - SIMD_CELLS), min(next_left, size - SIMD_CELLS)
            index = index_of(header, top, left)
            place = top * size + mirrored_col(header, player, left + player * (SIMD_CELLS - 1))
            for _ in range(SIMD_CELLS):
                write_row(cells, index, player, progress, planes, place, size * size)
                index, place = index + down, place + size


@inlined
def write_without_fog(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    size = signed(header.width)
    if IS_COMPILED and size >= SIMD_CELLS:
        _write_squares(header, cells, player, planes)
    else:
        _write_cells(header, cells, player, planes)
    if is_to_move(header, BOTH):
        col = mirrored_col(header, player, col_of(header, header.active))
        planes[unsigned((ACTIVE * size + row_of(header, header.active)) * size + col)] = 1.0


@compiled
def _hide_unseen(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    size = signed(header.width)
    for row in range(size):
        for col in range(size):
            if not is_visible(header, cells[index_of(header, row, col)], player):
                place = row * size + mirrored_col(header, player, col)
                planes[ENEMY_UNITS * size * size + place] = 0.0
                planes[VISIBLE * size * size + place] = 0.0


@inlined
def write(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    """Fill the flattened `planes`."""
    write_without_fog(header, cells, player, planes)
    if header.fog:
        _hide_unseen(header, cells, player, planes)
