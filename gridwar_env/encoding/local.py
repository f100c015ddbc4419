"""The "local" observation: the active cell's surroundings, each move's prospects, and totals."""

import math

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import compiled, inlined, signed, unsigned
from gridwar_env._jit.cpu_cache import prefetch
from gridwar_env.encoding.scales import HIGHEST, game_progress, scaled_units
from gridwar_env.game.activation import count_retreats, foresee_fight
from gridwar_env.game.combat import ODDS_TO_FORCE_RETREAT
from gridwar_env.game.fog import guess_enemy_units, is_visible, known_units
from gridwar_env.game.front import nears_front
from gridwar_env.game.grid import col_of, index_of, lines_near, neighbour, row_of
from gridwar_env.game.moves import DIRECTIONS, DOWN, HOLD, LEFT, mirrored, mirrored_col
from gridwar_env.game.state import OFF_BOARD, Cells, Header, enemy_of, is_to_move
from gridwar_env.game.worth import attack_gain, known_lead

REACH = 3  # the window holds the cells within this many steps
_ROW_LENGTHS = 2 * (REACH - abs(np.arange(-REACH, REACH + 1))) + 1
_ROW_CENTRES = np.cumsum(_ROW_LENGTHS) - _ROW_LENGTHS // 2 - 1
WINDOW_CELLS = int(_ROW_LENGTHS.sum())

CELL_FEATURES = 7
OWN, ENEMY, OWN_UNITS, ENEMY_UNITS, CUT_OFF, PENDING, UNSEEN = range(CELL_FEATURES)

MOVE_FEATURES = 9
ATTACKS, CAPTURES, ENCIRCLED, GAIN, NEARS_FRONT, STACK, MOVES_AGAIN, DANGER, PROSPECT = range(9)

SUMMARY_FEATURES = 12

MOVES_START = WINDOW_CELLS * CELL_FEATURES
SUMMARY_START = MOVES_START + (LEFT + 1) * MOVE_FEATURES
LENGTH = SUMMARY_START + SUMMARY_FEATURES

_SMALL_BOARD = 10  # in a batch of these, the processor finds the next cells by itself

Vector = NDArray[np.float32]


def bounds(size: int) -> tuple[Vector, Vector]:
    high = np.full(LENGTH, HIGHEST, np.float32)
    return -high, high


@inlined
def _load_window(header: Header, cells: Cells) -> None:
    """Ask for all its rows at once, and so wait for memory only once."""
    for down in range(-REACH, REACH + 1):
        for side in (1 - REACH, REACH - 1):
            prefetch(cells, header.active + down * header.offsets[DOWN] + side)


@inlined
def _write_window(header: Header, cells: Cells, player: int, vector: Vector) -> None:
    is_clear = header.fog == 0  # read once, so that the compiler can make a loop without the test
    centre_row, centre_col = row_of(header, header.active), col_of(header, header.active)
    for row in lines_near(header, centre_row, REACH):
        for col in lines_near(header, centre_col, REACH - abs(row - centre_row)):
            ahead = col - centre_col if player == 0 else centre_col - col
            start = (_ROW_CENTRES[row - centre_row + REACH] + ahead) * CELL_FEATURES
            cell = cells[index_of(header, row, col)]
            side = int(cell.owner != player)
            vector[unsigned(start + OWN + side)] = 1.0
            if is_clear or is_visible(header, cell, player):
                vector[unsigned(start + OWN_UNITS + side)] = scaled_units(cell.units)
            else:
                vector[unsigned(start + UNSEEN)] = 1.0
            vector[unsigned(start + CUT_OFF)] = not cell.supplied
            vector[unsigned(start + PENDING)] = cell.pending


@inlined
def _odds(attackers: float, defenders: float) -> float:
    """From −1 to 1, and above 0 where the attackers would force a retreat."""
    needed = ODDS_TO_FORCE_RETREAT * defenders
    return (attackers - needed) / (attackers + needed) if attackers > 0 else -1.0


@compiled
def _write_move(header: Header, cells: Cells, direction: int, features: Vector) -> None:
    """What would come of sending the whole active stack in one direction."""
    target = neighbour(header, header.active, direction)
    if cells[target].owner == OFF_BOARD:
        return
    enemy = enemy_of(header.player)
    stack = cells[header.active].units
    arrival = target
    if cells[target].owner == enemy:
        fight = foresee_fight(header, cells, stack, target)
        gain = attack_gain(header, cells, stack, target)
        features[ATTACKS] = 1.0
        features[CAPTURES] = fight.captured
        features[ENCIRCLED] = count_retreats(header, cells, target) == 0
        features[GAIN] = math.copysign(math.sqrt(abs(gain)), gain) / 3
        stack = fight.attackers
        if not fight.captured:
            arrival = header.active
    elif direction != HOLD:
        stack += cells[target].units
    features[NEARS_FRONT] = nears_front(header, cells, header.active, direction)
    features[STACK] = scaled_units(stack)
    features[MOVES_AGAIN] = cells[arrival].pending

    strongest, weakest = 0.0, math.inf
    for onward in DIRECTIONS:
        other = cells[neighbour(header, arrival, onward)]
        if other.owner == enemy:
            units = known_units(header, other, header.player)
            strongest, weakest = max(strongest, units), min(weakest, units)
    if weakest < math.inf:
        features[DANGER] = (1 + _odds(strongest, stack)) / 2
        features[PROSPECT] = (1 + _odds(stack, weakest)) / 2


@inlined
def _write_summary(header: Header, cells: Cells, player: int, features: Vector) -> None:
    area = header.width * header.width
    last = header.width - 1
    features[0] = game_progress(header)
    features[1] = 1 - header.pending / area
    features[2] = row_of(header, header.active) / last
    features[3] = mirrored_col(header, player, col_of(header, header.active)) / last
    features[4] = 1 / cells[header.active].front_distance
    features[5] = known_lead(header, player)
    for side, who in enumerate((signed(player), enemy_of(signed(player)))):
        features[6 + side] = header.owned[who] / area
        features[8 + side] = header.supplied[who] / area
        units = guess_enemy_units(header, player) if side and header.fog else header.units[who]
        features[10 + side] = scaled_units(max(units, 0.0) / area)


@inlined
def write(header: Header, cells: Cells, player: int, vector: Vector) -> None:
    if header.width > _SMALL_BOARD:
        _load_window(header, cells)
    for place in range(len(vector)):
        vector[place] = 0.0
    _write_window(header, cells, player, vector)
    if is_to_move(header, player):
        # A count that is unknown at compile time stops LLVM from making five copies of the body.
        for direction in range((len(vector) - MOVES_START - SUMMARY_FEATURES) // MOVE_FEATURES):
            start = MOVES_START + direction * MOVE_FEATURES
            _write_move(header, cells, mirrored(player, direction), vector[start:])
    _write_summary(header, cells, player, vector[SUMMARY_START:])
