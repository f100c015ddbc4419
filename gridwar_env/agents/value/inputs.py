"""One cell's inputs to the network, in its owner's frame, as indices of first-layer rows.

Stored networks depend on every number here. Units count in multiples of the reinforcement.
"""

import math
from collections.abc import MutableSequence
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import compiled, inlined, record_dtype, signed, unsigned
from gridwar_env.game.activation import defence_at
from gridwar_env.game.combat import Defence, force_to_beat
from gridwar_env.game.grid import col_of, cols_near, index_of, neighbour, row_of, rows_near
from gridwar_env.game.moves import DIRECTIONS, DOWN, LEFT, UP, mirrored, mirrored_col
from gridwar_env.game.reinforcement import gain_of
from gridwar_env.game.state import MAX_SIZE, Cell, Cells, Header, enemy_of, is_open, relative_units
from gridwar_env.game.terrain import Terrain, has_kind

RADIUS = 2
_SPAN = range(-RADIUS, RADIUS + 1)
# The cells within two steps, the nearest first. A cell behind the front sees the first `NEAR` only.
WINDOW = np.array(
    [
        (r, c)
        for steps in range(RADIUS + 1)
        for r in _SPAN
        for c in _SPAN
        if abs(r) + abs(c) == steps
    ]
)
NEAR = 5

# A cell's code is the nearest of these stacks, or `CLOSED`, plus the three flags.
STACKS = np.array([
    0, 0.25, 0.6, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 19, 22, 26, 31, 37, 45,
    56, 72, 96, 140, 220, 400,
])  # fmt: skip
CLOSED = len(STACKS)  # a mountain, or off the board
PENDING, SUPPLIED, ENEMY, CODES = 32, 64, 128, 256
_PER_UNIT = 8
_NEAREST_STACK = np.abs(np.arange(4096)[:, None] / _PER_UNIT - STACKS).argmin(1).astype(np.uint8)

FARTHEST_EDGE, FARTHEST_FRONT = 4, 8
MARGINS, RULE_STEPS = 12, 5
ODDS_STEPS, ODDS_PER_DOUBLING, EVEN_ODDS = 20, 4, 8

# The kinds of row, each with the ranges of the indices that select a row.
SHAPES = {
    "window": (len(WINDOW), CODES),
    "edges": (FARTHEST_EDGE + 1, FARTHEST_EDGE + 1),  # columns to the home edge, and the enemy's
    "front": (FARTHEST_FRONT, 2),  # the distance less 1, pending
    "rules": (ODDS_STEPS, RULE_STEPS, RULE_STEPS),  # the odds, the two breaks
    # Direction, whether the cell defends, the margin, captures next round, each side pending.
    "fight": (len(DIRECTIONS), 2, MARGINS, 2, 2, 2),
    "terrain": (LEFT + 1, 2, 2),  # direction, is a city and no fort, is the enemy's
}
_EDGES, _FRONT, _RULES, _FIGHT, _TERRAIN, ROWS = np.cumsum(
    [math.prod(shape) for shape in SHAPES.values()]
).tolist()
FIXED_ROWS = NEAR + 3  # the rows that every cell has
_MOST_ROWS = len(WINDOW) + 3 + 2 * len(DIRECTIONS) + LEFT + 1
_FIGHTS = math.prod(SHAPES["fight"][2:])

_ABOVE = MAX_SIZE + 2  # padding before the first cell's code, as a window reaches off the board
Codes = NDArray[np.uint8]


class Inputs(Protocol):
    units: Annotated[float, np.float32]
    rows: Annotated[MutableSequence[int], (np.uint16, _MOST_ROWS)]
    count: Annotated[int, np.uint8]  # of the rows
    front_distance: Annotated[int, np.uint8]
    owner: Annotated[int, np.int8]


INPUTS = record_dtype(Inputs)


def blank_codes(cells: int) -> Codes:
    return np.full(cells + 2 * _ABOVE, CLOSED, np.uint8)


@inlined
def code_of(header: Header, cell: Cell) -> int:
    """An open cell's code, in player 0's frame."""
    place = min(relative_units(header, cell.units) * _PER_UNIT + 0.5, len(_NEAREST_STACK) - 1)
    flags = PENDING * cell.pending + SUPPLIED * cell.supplied + ENEMY * signed(cell.owner)
    return signed(_NEAREST_STACK[unsigned(place)]) + flags


@inlined
def recode(header: Header, cells: Cells, codes: Codes, index: int) -> bool:
    """Bring one cell's code up to date, and return whether it changed."""
    code = code_of(header, cells[index]) if is_open(cells[index]) else CLOSED
    before, codes[unsigned(_ABOVE + index)] = codes[unsigned(_ABOVE + index)], code
    return before != code


@compiled
def encode(header: Header, cells: Cells, codes: Codes, centre: int, reach: int) -> None:
    """Bring up to date the codes of a square of cells."""
    cols = cols_near(header, col_of(header, centre), reach)
    for row in rows_near(header, row_of(header, centre), reach):
        for col in cols:
            recode(header, cells, codes, index_of(header, row, col))


@inlined
def rules_row(header: Header) -> int:
    odds = round(ODDS_PER_DOUBLING * math.log2(header.odds[1])) + EVEN_ODDS
    row = min(max(odds, 0), ODDS_STEPS - 1)
    for share in (header.attacker_break, header.defender_break):
        row = row * RULE_STEPS + round(share * (RULE_STEPS - 1))
    return _RULES + row


@inlined
def _fight(header: Header, attacker: Cell, defender: Cell, defence: Defence) -> int:
    """A fight's row offset: its margin, its result after a reinforcement, and who is pending."""
    margin = relative_units(header, attacker.units - force_to_beat(header, defender.units, defence))
    size = abs(margin)
    steps = int(size > 1) + int(size > 2) + int(size > 4) + int(size > 8) + int(size > 16)
    row = MARGINS // 2 + steps if margin > 0 else MARGINS // 2 - 1 - steps
    attackers = attacker.units + header.reinforcement * gain_of(attacker)
    defenders = defender.units + header.reinforcement * gain_of(defender)
    later = attackers > force_to_beat(header, defenders, defence)
    return 8 * row + 4 * later + 2 * attacker.pending + defender.pending


@inlined
def _append(inputs: Inputs, row: int) -> None:
    inputs.rows[inputs.count] = row
    inputs.count += 1


@inlined
def _on_the_board(owner: int, direction: int, up: int) -> int:
    is_flipped = up < 0 and direction % 2 == 1
    return UP + DOWN - direction if is_flipped else mirrored(owner, direction)


@compiled
def _describe_fights(header: Header, cells: Cells, index: int, up: int, inputs: Inputs) -> None:
    cell, defence = cells[index], defence_at(header, cells, index)
    for direction in DIRECTIONS:
        other = neighbour(header, index, _on_the_board(cell.owner, direction, up))
        if cells[other].owner == enemy_of(cell.owner):
            first, theirs = (
                _FIGHT + (direction - UP) * 2 * _FIGHTS,
                defence_at(header, cells, other),
            )
            _append(inputs, first + _fight(header, cell, cells[other], theirs))
            _append(inputs, first + _FIGHTS + _fight(header, cells[other], cell, defence))


@compiled
def _describe_terrain(header: Header, cells: Cells, index: int, up: int, inputs: Inputs) -> None:
    owner = cells[index].owner
    for direction in range(LEFT + 1):
        other = cells[neighbour(header, index, _on_the_board(owner, direction, up))]
        is_city = has_kind(other, Terrain.CITY)
        if is_city or has_kind(other, Terrain.FORT):
            _append(inputs, _TERRAIN + 4 * direction + 2 * is_city + (other.owner != owner))


@inlined
def is_scored(cell: Cell) -> bool:
    """Whether the network scores a cell. Skipping empty rear cells saves a third of the work."""
    return is_open(cell) & ((cell.units > 0) | (cell.front_distance == 1))


@inlined
def _window_row(header: Header, codes: Codes, index: int, owner: int, up: int, place: int) -> int:
    down, right = WINDOW[place, 0] * up, WINDOW[place, 1] * (1 - 2 * owner)
    code = signed(codes[unsigned(_ABOVE + index + down * (header.cols + 2) + right)])
    return place * CODES + (code ^ (ENEMY * owner))


@inlined
def describe(
    header: Header, cells: Cells, codes: Codes, index: int, rules: int, up: int, inputs: Inputs
) -> None:
    """Fill `inputs` for a scored cell. `rules` is the `rules_row`. `up` is −1 to flip the rows."""
    cell = cells[unsigned(index)]
    owner, distance = signed(cell.owner), signed(cell.front_distance)
    for place in range(NEAR):
        inputs.rows[place] = _window_row(header, codes, index, owner, up, place)
    col = mirrored_col(header, owner, col_of(header, index))
    home, away = min(col, FARTHEST_EDGE), min(header.cols - 1 - col, FARTHEST_EDGE)
    inputs.rows[FIXED_ROWS - 3] = _EDGES + home * (FARTHEST_EDGE + 1) + away
    inputs.rows[FIXED_ROWS - 2] = _FRONT + 2 * (min(distance, FARTHEST_FRONT) - 1) + cell.pending
    inputs.rows[FIXED_ROWS - 1] = rules
    inputs.count, inputs.owner, inputs.front_distance = FIXED_ROWS, owner, distance
    inputs.units = relative_units(header, cell.units)
    if distance == 1:
        for place in range(NEAR, len(WINDOW)):
            inputs.rows[place + FIXED_ROWS - NEAR] = _window_row(
                header, codes, index, owner, up, place
            )
        inputs.count += len(WINDOW) - NEAR
        _describe_fights(header, cells, index, up, inputs)
    if header.has_terrain:
        _describe_terrain(header, cells, index, up, inputs)
