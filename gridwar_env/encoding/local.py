"""The "local" observation: the active cell's surroundings, each move's prospects, and totals."""

import math

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import compiled, inlined, signed, unsigned
from gridwar_env._jit.cpu_cache import prefetch
from gridwar_env.encoding.scales import HIGHEST, game_progress, scaled_units, units_scale
from gridwar_env.game.activation import defence_at, merged
from gridwar_env.game.combat import defence_of, force_to_tie, resolve_combat
from gridwar_env.game.fog import assumed_units, guess_enemy_units, is_visible
from gridwar_env.game.front import nears_front
from gridwar_env.game.grid import col_of, cols_near, index_of, neighbour, row_of, rows_near
from gridwar_env.game.moves import DIRECTIONS, DOWN, LEFT, mirrored, mirrored_col
from gridwar_env.game.state import Cell, Cells, Header, enemy_of, is_open, is_to_move
from gridwar_env.game.worth import fight_gain, known_lead

REACH = 3  # the window holds the cells within this many steps
_ROW_LENGTHS = 2 * (REACH - abs(np.arange(-REACH, REACH + 1))) + 1
_ROW_CENTRES = np.cumsum(_ROW_LENGTHS) - _ROW_LENGTHS // 2 - 1
WINDOW_CELLS = int(_ROW_LENGTHS.sum())

CELL_FEATURES = 7
OWN, ENEMY, OWN_UNITS, ENEMY_UNITS, CUT_OFF, PENDING, UNSEEN = range(CELL_FEATURES)

MOVE_FEATURES = 9
ATTACKS, CAPTURES, ENCIRCLED, GAIN, NEARS_FRONT, STACK, MOVES_AGAIN, DANGER, PROSPECT = range(9)

SUMMARY_FEATURES = 12
LEAD, UNITS_PER_CELL = 5, 10  # indices among the summary features

MOVES_START = WINDOW_CELLS * CELL_FEATURES
SUMMARY_START = MOVES_START + (LEFT + 1) * MOVE_FEATURES
LENGTH = SUMMARY_START + SUMMARY_FEATURES

_SMALL_BOARD = 10  # up to this width, the hardware prefetcher finds the next cells itself

Vector = NDArray[np.float32]


def bounds(shape: tuple[int, int]) -> tuple[Vector, Vector]:
    high = np.full(LENGTH, HIGHEST, np.float32)
    return -high, high


@inlined
def _load_window(header: Header, cells: Cells) -> None:
    """Prefetch all the window's rows at once, so as to wait for memory only once."""
    for down in range(-REACH, REACH + 1):
        for side in (1 - REACH, REACH - 1):
            prefetch(cells, header.active + down * header.offsets[DOWN] + side)


@inlined
def window_place(player: int, down: int, right: int) -> int:
    """The index in the window of the cell at this offset from the active cell."""
    return _ROW_CENTRES[down + REACH] + (right if player == 0 else -right)


@inlined
def _write_window(
    header: Header, cells: Cells, player: int, scale: np.float32, vector: Vector
) -> None:
    is_clear = header.fog == 0  # read once, so that the compiler can make a loop without the test
    centre_row, centre_col = row_of(header, header.active), col_of(header, header.active)
    for row in rows_near(header, centre_row, REACH):
        for col in cols_near(header, centre_col, REACH - abs(row - centre_row)):
            start = window_place(player, row - centre_row, col - centre_col) * CELL_FEATURES
            cell = cells[index_of(header, row, col)]
            if not is_open(cell):
                continue
            side = int(cell.owner != player)
            vector[unsigned(start + OWN + side)] = 1.0
            if is_clear or is_visible(header, cell, player):
                vector[unsigned(start + OWN_UNITS + side)] = scaled_units(cell.units, scale)
            else:
                vector[unsigned(start + UNSEEN)] = 1.0
            vector[unsigned(start + CUT_OFF)] = not cell.supplied
            vector[unsigned(start + PENDING)] = cell.pending


@inlined
def _to_dislodge(header: Header, cell: Cell, defenders: float) -> float:
    return force_to_tie(header, defenders, defence_of(cell, True))


@inlined
def _odds(attackers: float, needed: float) -> float:
    """The attackers' relative surplus over the force needed, from −1 to 1."""
    return (attackers - needed) / (attackers + needed) if attackers > 0 else -1.0


@compiled
def _write_move(
    header: Header, cells: Cells, direction: int, scale: np.float32, features: Vector
) -> None:
    """Write the features of sending the whole active stack in one direction."""
    target = neighbour(header, header.active, direction)
    if not is_open(cells[target]):
        return
    enemy = enemy_of(header.player)
    stack = cells[header.active].units
    arrival = target
    if cells[target].owner == enemy:
        defenders = assumed_units(header, cells[target], header.player)
        defence = defence_at(header, cells, target)
        fight = resolve_combat(header, stack, defenders, defence)
        gain = fight_gain(header, cells, target, stack, defenders, fight)
        features[ATTACKS] = 1.0
        features[CAPTURES] = fight.captured
        features[ENCIRCLED] = not defence.can_retreat
        features[GAIN] = math.copysign(math.sqrt(abs(gain)), gain) / 3
        stack = fight.attackers
        if not fight.captured:
            arrival = header.active
    else:
        stack = merged(header, cells, target, stack)
    features[NEARS_FRONT] = nears_front(header, cells, header.active, direction)
    features[STACK] = scaled_units(stack, scale)
    features[MOVES_AGAIN] = cells[arrival].pending

    strongest, weakest = 0.0, math.inf
    for onward in DIRECTIONS:
        other = cells[neighbour(header, arrival, onward)]
        if other.owner == enemy:
            units = assumed_units(header, other, header.player)
            strongest, weakest = (
                max(strongest, units),
                min(weakest, _to_dislodge(header, other, units)),
            )
    if weakest < math.inf:
        features[DANGER] = (1 + _odds(strongest, _to_dislodge(header, cells[arrival], stack))) / 2
        features[PROSPECT] = (1 + _odds(stack, weakest)) / 2


@inlined
def _write_summary(
    header: Header, cells: Cells, player: int, scale: np.float32, features: Vector
) -> None:
    area = header.owned[0] + header.owned[1]
    features[0] = game_progress(header)
    features[1] = 1 - header.pending / area
    features[2] = row_of(header, header.active) / (header.rows - 1)
    features[3] = mirrored_col(header, player, col_of(header, header.active)) / (header.cols - 1)
    features[4] = 1 / cells[header.active].front_distance
    features[LEAD] = known_lead(header, player)
    for side, who in enumerate((signed(player), enemy_of(signed(player)))):
        features[6 + side] = header.owned[who] / area
        features[8 + side] = header.supplied[who] / area
        units = guess_enemy_units(header, player) if side and header.fog else header.units[who]
        features[UNITS_PER_CELL + side] = scaled_units(max(units, 0.0) / area, scale)


@inlined
def write(header: Header, cells: Cells, player: int, vector: Vector) -> None:
    if header.cols > _SMALL_BOARD:
        _load_window(header, cells)
    for place in range(len(vector)):
        vector[place] = 0.0
    scale = units_scale(header)
    _write_window(header, cells, player, scale, vector)
    if is_to_move(header, player):
        # A count that is unknown at compile time stops LLVM from making five copies of the body.
        for direction in range((len(vector) - MOVES_START - SUMMARY_FEATURES) // MOVE_FEATURES):
            start = MOVES_START + direction * MOVE_FEATURES
            _write_move(header, cells, mirrored(player, direction), scale, vector[start:])
    _write_summary(header, cells, player, scale, vector[SUMMARY_START:])
