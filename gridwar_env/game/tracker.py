"""The belief tracker: one player's estimate of each stack that it cannot see.

All but `begin_belief` get only the player's memory and what it witnessed, and so cannot leak.
`mind.units[enemy]` is the estimated total. Between rounds, the cells may add up to more or less.
"""

import numpy as np

from gridwar_env._jit import compiled, inlined, signed
from gridwar_env.game.activation import defence_at, force_to_take, settle
from gridwar_env.game.combat import (
    Fight,
    attackers_met,
    defenders_met,
    force_to_tie,
    resolve_combat,
)
from gridwar_env.game.fog import BLIND, is_visible, new_units, observer_of
from gridwar_env.game.grid import col_of, cols_near, index_of, neighbour, row_of, rows_near
from gridwar_env.game.memory import memory_of
from gridwar_env.game.moves import HOLD, LEFT
from gridwar_env.game.reinforcement import reinforce
from gridwar_env.game.state import ORDER_BITS, Cell, Cells, Header, enemy_of
from gridwar_env.game.streams import UNSEEN, derive, uniform

# These numbers were fitted to predict the stacks of built-in agents. The moves of every agent with
# memory depend on them. The first five weigh an unseen move against a step towards the front.
STAYS_AT_FRONT = 0.4
STAYS_IN_REAR = 0.02
ALONG_THE_FRONT = 1.0
SIDEWAYS = 0.15
BACK = 0.08
ONTO_PENDING = 8.0  # a factor, as the stack then moves again

UNUSED_STRENGTH = 0.67  # what is still believed of a surplus that could have captured, and did not
LEAST_WINNER = 1.3  # an unseen force that won a fight had at least this many times what ties
REACH = 2  # a surprise is taken from the cells within this many steps, or given to them,
NEARBY_SHARE = 0.23  # for this share. The rest waits for the round's end,
MISLAID_SHARE = 0.12  # where only this share of any missing units is put back.
SLACK = 1.0  # the units, beyond a cell's own, by which it shares in a surprise
DOUBT = 0.7  # in a drawn world, this share of an estimate is random


@inlined
def _spare(mind: Header, cell: Cell) -> float:
    """The units that are in doubt: a pending cell still holds this round's new units."""
    return max(cell.units - new_units(mind, cell), 0.0)


@compiled
def begin_belief(header: Header, cells: Cells, player: int, keeps: bool) -> None:
    """Lay out the board of a memory. An unseen stack is taken for the mean of the player's own.

    With `keeps`, an unseen stack that has an estimate keeps it.
    """
    (mind, board), enemy, spare = memory_of(header, cells, player), enemy_of(player), 0.0
    for index in range(len(cells)):
        spare += _spare(header, cells[index]) if cells[index].owner == player else 0.0
    before = after = 0.0
    for index in range(len(cells)):
        units = board[index].units
        before += units if board[index].owner == enemy else 0.0
        if is_visible(header, cells[index], player):
            units = cells[index].units
        elif not keeps or board[index].owner != enemy:
            units = new_units(header, cells[index]) + spare / max(header.owned[player], 1)
        board[index] = cells[index]
        board[index].units = units
        board[index].packed &= 0xFFFF - ORDER_BITS
        after += units if board[index].owner == enemy else 0.0
    mind.units[enemy] = mind.units[enemy] + (after - before) if keeps else after


@inlined
def _is_unseen(cell: Cell, enemy: int, fog: int) -> bool:
    return (cell.owner == enemy) & (cell.front_distance > fog)


@compiled
def correct(mind: Header, board: Cells, fog: int, centre: int, units: float) -> None:
    """An enemy's stack has turned out to be `units`. Its neighbourhood makes up the difference."""
    enemy, surplus = board[centre].owner, NEARBY_SHARE * (board[centre].units - units)
    board[centre].units, total = units, 0.0
    slack = SLACK * mind.reinforcement * (surplus > 0)
    for is_summed in range(2 if surplus else 0):
        for row in rows_near(mind, row_of(mind, centre), REACH):
            reach = REACH - abs(row - row_of(mind, centre))
            for col in cols_near(mind, col_of(mind, centre), reach):
                index = index_of(mind, row, col)
                cell = board[index]
                if index != centre and _is_unseen(cell, enemy, fog):
                    weight = _spare(mind, cell) + slack
                    if not is_summed:
                        total += weight
                    elif weight:
                        cell.units += max(surplus, -total) * (weight / total)
                        cell.units = max(cell.units, 0.0)


@inlined
def _appeal(board: Cells, source: int, target: int, fog: int) -> float:
    here, there = board[source].front_distance, board[target]
    if target == source:
        return STAYS_AT_FRONT if here == 1 else STAYS_IN_REAR
    level = ALONG_THE_FRONT if here == 1 else SIDEWAYS
    weight = 1.0 if there.front_distance < here else level if there.front_distance == here else BACK
    weight *= ONTO_PENDING if there.pending else 1.0
    return weight * _is_unseen(there, board[source].owner, fog)


@compiled
def spread(mind: Header, board: Cells, fog: int, source: int, units: float, first: int) -> None:
    """Move units to the unseen cells that they may have gone to, from the direction `first` on."""
    total = 0.0
    for direction in range(first, LEFT + 1):
        total += _appeal(board, source, neighbour(mind, source, direction), fog)
    board[source].units -= units
    for direction in range(first, LEFT + 1 if total else 0):
        target = neighbour(mind, source, direction)
        board[target].units += units / total * _appeal(board, source, target, fog)


@inlined
def track_unseen_move(mind: Header, board: Cells, fog: int, source: int) -> None:
    """An unseen stack has held, or joined another unseen one."""
    cell, needed = board[source], np.inf
    for direction in range(1, LEFT + 1 if cell.front_distance == 1 else 0):
        target = neighbour(mind, source, direction)
        if board[target].owner == enemy_of(cell.owner):
            needed = min(needed, max(force_to_take(mind, board, target), mind.reinforcement))
    if cell.units > needed:
        correct(mind, board, fog, source, needed + UNUSED_STRENGTH * (cell.units - needed))
    spread(mind, board, fog, source, cell.units, HOLD)


@compiled
def track_fight(
    mind: Header, board: Cells, fog: int, player: int, target: int, own: tuple[float, float, bool]
) -> None:
    """Play the active cell's fight. `own` is the player's force before and after, and who won.

    The player's losses tell the size of an enemy that lost. Of one that won, they give a bound.
    """
    (before, after, captured), source = own, signed(mind.active)
    defence, attacks = defence_at(mind, board, target), mind.player == player
    odds, theirs = force_to_tie(mind, 1.0, defence), target if attacks else source
    if captured == attacks:
        known = mind, before, after, defence
        met = defenders_met(*known) if attacks else attackers_met(*known)
    else:
        tie = before / odds if attacks else before * odds
        met = max(board[theirs].units, LEAST_WINNER * tie) if fog == BLIND else board[theirs].units
    if fog == BLIND:
        correct(mind, board, fog, theirs, met)
    force = before if attacks else met
    fight = resolve_combat(mind, force, board[target].units, defence)
    board[source].units = max(board[source].units - force, 0.0)
    settle(mind, board, target, force, Fight(captured, fight.attackers, fight.defenders))


@compiled
def track_round(mind: Header, board: Cells, fog: int, enemy: int) -> None:
    """Fit the unseen stacks to the estimated total, and reinforce."""
    seen = unseen = weights = 0.0
    slack = SLACK * mind.reinforcement
    for index in range(len(board)):
        cell = board[index]
        if _is_unseen(cell, enemy, fog):
            unseen, weights = unseen + cell.units, weights + cell.units + slack * cell.supplied
        elif cell.owner == enemy:
            seen += cell.units
    lack = max(mind.units[enemy] - seen, 0.0) - unseen
    lack *= (MISLAID_SHARE if lack > 0 else 1.0) * (weights > 0)
    mind.units[enemy] = seen + unseen + lack
    for index in range(len(board) if lack else 0):
        cell = board[index]
        if _is_unseen(cell, enemy, fog):
            share = (
                (cell.units + slack * cell.supplied) / weights if lack > 0 else cell.units / unseen
            )
            cell.units = max(cell.units + lack * share, 0.0)
    reinforce(mind, board)


@compiled
def draw_believed(header: Header, cells: Cells, seed: np.uint64, doubt: float) -> None:
    """Replace the stacks that the observer cannot see by draws whose mean is its belief."""
    player, stream = observer_of(header), derive(seed, UNSEEN)
    (mind, board), total = memory_of(header, cells, player), 0.0
    for index in range(len(cells)):
        cell = cells[index]
        if not is_visible(header, cell, player):
            luck = -np.log1p(-uniform(derive(stream, index))) - 1 if doubt else 0.0
            cell.units = board[index].units + doubt * luck * _spare(mind, board[index])
        total += cell.units if cell.owner == enemy_of(player) else 0.0
    header.units[enemy_of(player)] = total
