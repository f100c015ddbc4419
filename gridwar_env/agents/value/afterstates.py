"""A position's value, and what each move adds to it.

For player 0 the value is tanh(2 × (atanh(lead) + weight × score)), where the score is the sum of
the network's outputs for the cells. The weight fades as the lead nears 1 or −1, while atanh grows
without bound. So even in a won game, where the value is flat, each capture is a clear gain.
"""

import math
from typing import Annotated, NamedTuple, Protocol

import numpy as np

from gridwar_env._jit import Records, compiled, inlined, record_dtype, signed, unsigned
from gridwar_env._jit.buffers import aligned_zeros
from gridwar_env.agents.compiled import Values
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.scripted.steps import can_capture
from gridwar_env.agents.search.area import Indices
from gridwar_env.agents.search.trial import TRIAL, take_back, try_move
from gridwar_env.agents.search.worlds import WIN
from gridwar_env.agents.value.inputs import (
    INPUTS,
    NEAR,
    RADIUS,
    WINDOW,
    Codes,
    blank_codes,
    describe,
    encode,
    is_scored,
    recode,
    rules_row,
)
from gridwar_env.agents.value.network import SECOND, Network, forward
from gridwar_env.agents.value.stored import ValueData, scale_of
from gridwar_env.game.actions import Fractions, decode
from gridwar_env.game.grid import (
    col_of,
    cols_near,
    index_of,
    is_legal,
    neighbour,
    row_of,
    rows_near,
)
from gridwar_env.game.moves import DIRECTIONS, HOLD
from gridwar_env.game.state import MAX_SIZE, Cell, Cells, Header, is_open, relative_units
from gridwar_env.game.worth import CELL_WORTH, worth

WHOLE_BOARD = MAX_SIZE  # as a reach
UNTRIED = -np.inf  # as a gain

# The largest fraction is tried in every direction. Stored agents depend on when the others are:
SPLIT_DISTANCE = 2  # within this many steps of the enemy,
LEAST_SPLIT = 2.0  # for at least this many units,
SPLIT_MARGIN = 0.5  # where the largest is within this much per unit of the best gain so far


class Memo(Protocol):
    """What is cached for one cell during one decision."""

    before: Annotated[float, np.float64]  # its score if the mover holds, or NaN until it is needed
    front_distance: Annotated[int, np.uint8]  # before the move
    is_listed: Annotated[bool, np.bool_]


class Evaluator(NamedTuple):
    """A network with its working arrays, for one thread and one shape of board."""

    network: Network
    scale: float
    fractions: Fractions
    actions: Indices  # all but holding, with the largest fraction first
    codes: Codes
    memos: Records
    changed: Indices
    inputs: Records
    hidden: Array
    trials: Records


def evaluator(data: ValueData, shape: tuple[int, int]) -> Evaluator:
    network, fractions = data.network_for(shape), np.array(data.fractions)
    firsts = len(DIRECTIONS) * np.argsort(-fractions, kind="stable")
    actions, cells = np.add.outer(firsts, DIRECTIONS).ravel(), (shape[0] + 2) * (shape[1] + 2)
    memos, changed = np.zeros(cells, record_dtype(Memo)), np.zeros(cells, np.intp)
    inputs, hidden = np.zeros(1, INPUTS), aligned_zeros(len(network.second) + SECOND)
    arrays = blank_codes(cells), memos, changed, inputs, hidden, np.zeros(1, TRIAL)
    return Evaluator(network, scale_of(shape, data.scale_above), fractions, actions, *arrays)


@inlined
def scale_units(header: Header, scale: float) -> None:
    """Count `scale` reinforcements as one unit, in the network's inputs and in the lead.

    The game's own scale is 1, which must be restored before anyone else reads the game.
    """
    header.per_reinforcement = 1 / (header.reinforcement * scale)


@inlined
def stretched_lead(header: Header) -> float:
    """atanh of player 0's lead. Both players must own a cell."""
    # A player's units are a running sum, which rounding may have left a little below 0.
    return math.log(max(worth(header, 0), CELL_WORTH) / max(worth(header, 1), CELL_WORTH)) / 2


@inlined
def score_weight(header: Header) -> float:
    """(1 − lead²) ÷ total worth."""
    first, second = max(worth(header, 0), CELL_WORTH), max(worth(header, 1), CELL_WORTH)
    return 4 * first * second / (first + second) ** 3


@inlined
def value_of(stretched: float, weight: float, score: float) -> float:
    return math.tanh(2 * (stretched + weight * score))


@inlined
def _cell_score(header: Header, cells: Cells, tools: Evaluator, index: int, rules: int) -> float:
    if not is_scored(cells[unsigned(index)]):
        return 0.0
    describe(header, cells, tools.codes, index, rules, 1, tools.inputs[0])
    return forward(tools.network, tools.inputs[0], tools.hidden)


@compiled
def score(header: Header, cells: Cells, tools: Evaluator, centre: int, reach: int) -> float:
    """Sum the cell scores within `reach` rows and columns of `centre`. Both players need a cell."""
    encode(header, cells, tools.codes, centre, reach + RADIUS)
    result, rules = 0.0, rules_row(header)
    for row in rows_near(header, row_of(header, centre), reach):
        for col in cols_near(header, col_of(header, centre), reach):
            result += _cell_score(header, cells, tools, index_of(header, row, col), rules)
    return result


@inlined
def _list(tools: Evaluator, index: int, is_wanted: bool, count: int) -> int:
    memo = tools.memos[unsigned(index)]
    is_new = is_wanted & (not memo.is_listed)
    memo.is_listed |= is_new
    tools.changed[unsigned(count)] = index
    return count + is_new


@inlined
def _list_window(header: Header, cells: Cells, tools: Evaluator, index: int, count: int) -> int:
    """List the cells whose window contains this cell."""
    for place in range(len(WINDOW)):
        there = index + WINDOW[place, 0] * (header.cols + 2) + WINDOW[place, 1]
        there = min(max(there, 0), len(cells) - 1)
        cell = cells[unsigned(there)]
        sees = is_open(cell) if place < NEAR else cell.front_distance == 1
        count = _list(tools, there, sees, count)
    return count


@inlined
def _list_changes(
    header: Header, cells: Cells, tools: Evaluator, target: int, took: bool, reach: int
) -> int:
    """Recode what the move changed, list the cells whose inputs may differ, and count them.

    No code has changed whose index is further than `reach` from the target's.
    """
    count = 0
    for index in (signed(header.active), target):
        recode(header, cells, tools.codes, index)
        count = _list_window(header, cells, tools, index, count)
    # Supply and distances can change anywhere. The cells that the defenders retreat to
    # may keep their codes, but the target's window holds all who would fight them.
    for index in range(len(cells) if took else 0):
        distance = cells[index].front_distance
        if abs(index - target) <= reach and recode(header, cells, tools.codes, index):
            count = _list_window(header, cells, tools, index, count)
        elif distance != tools.memos[index].front_distance:
            count = _list(tools, index, True, count)
    return count


@inlined
def _prepare(header: Header, cells: Cells, tools: Evaluator) -> None:
    reach = 1 + 2 * RADIUS
    for direction in DIRECTIONS:
        reach = WHOLE_BOARD if can_capture(header, cells, header.active, direction) else reach
    cols = cols_near(header, col_of(header, header.active), reach)
    for row in rows_near(header, row_of(header, header.active), reach):
        for col in cols:
            index = index_of(header, row, col)
            recode(header, cells, tools.codes, index)
            memo = tools.memos[index]
            memo.before, memo.front_distance = np.nan, cells[index].front_distance


@inlined
def _supply_elsewhere(header: Header, cell: Cell) -> int:
    """Player 0's supplied cells less player 1's, but for this cell."""
    return header.supplied[0] - header.supplied[1] - cell.supplied * (1 - 2 * cell.owner)


@inlined
def _gain(
    header: Header, cells: Cells, tools: Evaluator, action: int, before: tuple[int, float, float]
) -> float:
    """`before` has the `rules_row`, the `stretched_lead` and the `score_weight`."""
    rules, stretched, weight = before
    direction, fraction = decode(0, action, tools.fractions)
    source, trial = signed(header.active), tools.trials[0]
    target = neighbour(header, source, direction)
    supply = _supply_elsewhere(header, cells[target])
    try_move(header, cells, trial, source, direction, fraction)
    reach = header.cols + 2 if supply == _supply_elsewhere(header, cells[target]) else len(cells)
    is_fight = trial.owner != header.player
    change = (stretched_lead(header) - stretched) / weight if is_fight else 0.0
    has_won, took = header.over, cells[target].owner != trial.owner
    count = 0 if has_won else _list_changes(header, cells, tools, target, took, reach)
    changed = tools.changed[:count]
    for index in changed:
        change += _cell_score(header, cells, tools, index, rules)
    take_back(header, cells, trial)
    for index in changed if took else changed[:0]:
        recode(header, cells, tools.codes, index)
    recode(header, cells, tools.codes, source)
    recode(header, cells, tools.codes, target)
    for index in changed:
        memo = tools.memos[unsigned(index)]
        if np.isnan(memo.before):
            memo.before = _cell_score(header, cells, tools, index, rules)
        change, memo.is_listed = change - memo.before, False
    return WIN if has_won else max(-WIN / 2, min(change * (1 - 2 * header.player), WIN / 2))


@compiled
def find_gains(header: Header, cells: Cells, tools: Evaluator, gains: Values) -> int:
    """Write each action's gain over holding into `gains`, and return the best action.

    A gain is the mover's, in the score's units, at the `score_weight` from before the move. Only
    the cells whose inputs a move changes are evaluated.
    """
    _prepare(header, cells, tools)
    before = rules_row(header), stretched_lead(header), score_weight(header)
    units = relative_units(header, cells[header.active].units)
    may_split = cells[header.active].front_distance <= SPLIT_DISTANCE and units >= LEAST_SPLIT
    best, gains[HOLD] = HOLD, 0.0
    for place, action in enumerate(tools.actions):
        gains[action], way = UNTRIED, place % len(DIRECTIONS)
        if place == way:
            is_wanted = is_legal(header, cells, DIRECTIONS[way])
        else:
            is_wanted = may_split and gains[tools.actions[way]] > gains[best] - SPLIT_MARGIN * units
        if is_wanted:
            gains[action] = _gain(header, cells, tools, action, before)
            best = action if gains[action] > gains[best] else best
    return best
