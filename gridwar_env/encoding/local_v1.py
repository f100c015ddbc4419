"""The "local-v1" observation: "local" within tight bounds, the window's terrain and the rules."""

import numpy as np

from gridwar_env._jit import inlined, signed, unsigned
from gridwar_env.encoding import local
from gridwar_env.encoding.local import MOVES_START, REACH, SUMMARY_START, WINDOW_CELLS, Vector
from gridwar_env.encoding.scales import BOUND, RULE_VALUES, rule_values, squashed
from gridwar_env.game.grid import col_of, cols_near, index_of, row_of, rows_near
from gridwar_env.game.state import Cells, Header
from gridwar_env.game.terrain import kind_of

KINDS = 3  # the kinds of terrain, apart from the plain
RULES_START = local.LENGTH + WINDOW_CELLS * KINDS
LENGTH = RULES_START + RULE_VALUES
_LEAD = SUMMARY_START + local.LEAD


def bounds(shape: tuple[int, int]) -> tuple[Vector, Vector]:
    low, high = np.zeros(LENGTH, np.float32), np.ones(LENGTH, np.float32)
    for feature in (local.OWN_UNITS, local.ENEMY_UNITS):
        high[feature : MOVES_START : local.CELL_FEATURES] = BOUND
    for feature in (local.STACK, local.GAIN):
        high[MOVES_START + feature : SUMMARY_START : local.MOVE_FEATURES] = BOUND
    high[SUMMARY_START + local.UNITS_PER_CELL : local.LENGTH] = BOUND
    low[MOVES_START + local.GAIN : SUMMARY_START : local.MOVE_FEATURES] = -BOUND
    low[_LEAD] = -1
    return low, high


@inlined
def _write_terrain(header: Header, cells: Cells, player: int, marks: Vector) -> None:
    centre_row, centre_col = row_of(header, header.active), col_of(header, header.active)
    for row in rows_near(header, centre_row, REACH):
        for col in cols_near(header, centre_col, REACH - abs(row - centre_row)):
            start = local.window_place(player, row - centre_row, col - centre_col) * KINDS
            kind = signed(kind_of(cells[index_of(header, row, col)]))
            marks[unsigned(start + max(kind, 1) - 1)] = kind > 0


@inlined
def write(header: Header, cells: Cells, player: int, vector: Vector) -> None:
    local.write(header, cells, player, vector[: local.LENGTH])
    for place in range(local.LENGTH):
        vector[place] = np.copysign(squashed(abs(vector[place])), vector[place])
    vector[_LEAD] = min(max(vector[_LEAD], -1.0), 1.0)  # the totals of units carry rounding errors
    for place in range(local.LENGTH, RULES_START):
        vector[place] = 0.0
    if header.has_terrain:
        _write_terrain(header, cells, player, vector[local.LENGTH :])
    for number, value in enumerate(rule_values(header)):
        vector[RULES_START + number] = value
