"""The "planes" observation, and "board", which is its first eight planes with unbounded units."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import compiled, inlined, signed, unsigned
from gridwar_env._jit.vectors import Vector, equal, store, zeros
from gridwar_env.encoding.cell_vectors import read_cells
from gridwar_env.encoding.scales import (
    BOUND,
    HIGHEST,
    RULE_VALUES,
    UNITS_SCALE,
    game_progress,
    rule_values,
    squashed,
    units_scale,
)
from gridwar_env.game.activation import force_to_take
from gridwar_env.game.fog import BLIND, is_visible
from gridwar_env.game.grid import col_of, index_of, neighbour, row_of
from gridwar_env.game.moves import DIRECTIONS, DOWN, mirrored_col
from gridwar_env.game.state import BOTH, Cells, Header, enemy_of, is_to_move

BOARD_PLANES = 8
OWN, OWN_UNITS, ENEMY_UNITS, SUPPLIED, PENDING, ACTIVE, VISIBLE, ROUND = range(BOARD_PLANES)
MOUNTAIN, FORT, CITY, NEARNESS, CAPTURES, FIRST_RULE = range(BOARD_PLANES, BOARD_PLANES + 6)
PLANES = FIRST_RULE + RULE_VALUES
_LANES = 8  # cells that are written at once, if a row has as many

Planes = NDArray[np.float32]


def bounds(shape: tuple[int, int], planes: int = PLANES) -> tuple[Planes, Planes]:
    high = np.ones((planes, *shape), np.float32)
    high[[OWN_UNITS, ENEMY_UNITS]] = HIGHEST if planes == BOARD_PLANES else BOUND
    return np.zeros_like(high), high


@inlined
def _write_cells(
    header: Header, cells: Cells, player: int, planes: Planes, is_all: bool, zero: Vector, step: int
) -> None:
    """Write every plane, `step` cells at a time. The last cells of a row may be written twice."""
    rows, cols = signed(header.rows), signed(header.cols)
    area, scale = rows * cols, units_scale(header) if is_all else np.float32(UNITS_SCALE)
    progress, rules = game_progress(header), rule_values(header)
    for start in range(0, cols, step):
        left = min(start, cols - step)
        col = mirrored_col(header, player, left + player * (step - 1))
        top, stride = index_of(header, 0, left), signed(header.offsets[DOWN])
        for row in range(rows):
            place, index = row * cols + col, top + row * stride
            units, owner, supplied, pending, steps, kind = read_cells(zero, cells, index, player)
            own, units = equal(owner, np.float32(player)), scale * np.sqrt(units)
            units = squashed(units) if is_all else units
            store(planes, OWN * area + place, own)
            store(planes, OWN_UNITS * area + place, units * own)
            store(planes, ENEMY_UNITS * area + place, units - units * own)
            store(planes, SUPPLIED * area + place, supplied)
            store(planes, PENDING * area + place, pending)
            store(planes, ACTIVE * area + place, zero)
            store(planes, VISIBLE * area + place, zero + 1.0)
            store(planes, ROUND * area + place, zero + progress)
            if is_all:
                for mark in range(3):  # in the order of `Terrain`
                    store(planes, (MOUNTAIN + mark) * area + place, equal(kind, mark + 1.0))
                nearness = (1.0 - equal(kind, 1.0)) / np.maximum(steps, 1.0)
                store(planes, NEARNESS * area + place, nearness)
                store(planes, CAPTURES * area + place, zero)
                for number in range(RULE_VALUES):
                    store(planes, (FIRST_RULE + number) * area + place, zero + rules[number])


@inlined
def place_of(header: Header, player: int, plane: int, index: int) -> int:
    row = plane * signed(header.rows) + row_of(header, index)
    return unsigned(row * header.cols + mirrored_col(header, player, col_of(header, index)))


@compiled
def _hide_unseen(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    rows, cols = signed(header.rows), signed(header.cols)
    for row in range(rows):
        for col in range(cols):
            if not is_visible(header, cells[index_of(header, row, col)], player):
                place = row * cols + mirrored_col(header, player, col)
                planes[ENEMY_UNITS * rows * cols + place] = 0.0
                planes[VISIBLE * rows * cols + place] = 0.0


@inlined
def _write(header: Header, cells: Cells, player: int, planes: Planes, is_all: bool) -> None:
    if header.cols >= _LANES:
        _write_cells(header, cells, player, planes, is_all, zeros(_LANES), _LANES)
    else:
        _write_cells(header, cells, player, planes, is_all, zeros(1), 1)
    if is_to_move(header, BOTH):
        planes[place_of(header, player, ACTIVE, header.active)] = 1.0
    if header.fog:
        _hide_unseen(header, cells, player, planes)


@inlined
def write_board(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    _write(header, cells, player, planes, False)


@inlined
def write(header: Header, cells: Cells, player: int, planes: Planes) -> None:
    """Fill the flattened `planes`."""
    _write(header, cells, player, planes, True)
    active = cells[header.active]
    if header.fog != BLIND and is_to_move(header, player) and active.front_distance == 1:
        for direction in DIRECTIONS:
            target = neighbour(header, header.active, direction)
            if cells[target].owner == enemy_of(player):
                captures = active.units > force_to_take(header, cells, target)
                planes[place_of(header, player, CAPTURES, target)] = captures
