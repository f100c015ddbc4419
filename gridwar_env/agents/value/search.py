"""Picks the best afterstate, or races the close moves by playouts in sampled activation orders."""

from typing import NamedTuple

import numpy as np

from gridwar_env._jit import compiled, inlined, signed
from gridwar_env.agents.compiled import Values
from gridwar_env.agents.rng import Rng
from gridwar_env.agents.search.area import Indices, list_area, room_for_area
from gridwar_env.agents.search.worlds import WIN, draw_turns, enter_world
from gridwar_env.agents.value.afterstates import (
    Evaluator,
    evaluator,
    find_gains,
    scale_units,
    score,
    score_weight,
    stretched_lead,
)
from gridwar_env.agents.value.inputs import RADIUS
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.game.actions import count_actions, decode
from gridwar_env.game.activation import carry_out
from gridwar_env.game.reinforcement import reinforce
from gridwar_env.game.rounds import take_turn
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import blank_states
from gridwar_env.game.state import Cells, Header, States, copy_game, relative_units, unpack
from gridwar_env.game.worth import lead

AREA = 4  # the pending cells within this many steps act in a playout,
FRONT = 2  # if they are within this many steps of the enemy
MARGIN, MARGIN_PER_UNIT = 0.5, 0.4  # a move whose gain is further below the best is not raced
DECIDED = 0.5  # beyond this lead, either way, a search seldom changes the result
PRIOR = 3.0  # the network's own gain counts as much as this many pairs of playouts


class Workspace(NamedTuple):
    tools: Evaluator
    worlds: int
    gains: Values  # by action: after a search, its estimates
    sums: Values  # of the playout results, or NaN for a move that is out of the race
    results: Values  # of the last pair of playouts
    replies: Values  # the gains in a playout
    differences: Values  # by two actions: the sum of their results' differences,
    squares: Values  # and the sum of the squared differences
    states: States  # one game to play on
    area: Indices
    turns: Indices


def workspace(data: ValueData, rules: Rules, worlds: int) -> Workspace:
    actions = count_actions(data.fractions)
    gains, sums, results, replies = np.zeros((4, actions))
    differences, squares = np.zeros((2, actions, actions))
    tools, states = evaluator(data, rules.shape), blank_states(1, rules)
    tables = gains, sums, results, replies, differences, squares
    return Workspace(tools, worlds, *tables, states, room_for_area(AREA), room_for_area(AREA))


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    """The move with the best afterstate, without any playouts."""
    scale_units(header, workspace.tools.scale)
    best = find_gains(header, cells, workspace.tools, workspace.gains)
    scale_units(header, 1.0)
    return best


@inlined
def _carry_out(header: Header, cells: Cells, workspace: Workspace, action: int) -> None:
    direction, fraction = decode(0, action, workspace.tools.fractions)
    carry_out(header, cells, direction, fraction)


@compiled
def _play_out(workspace: Workspace, action: int, turns: Indices, backwards: bool) -> float:
    """The mover's score after this move and the network's moves in `turns`."""
    header, cells = unpack(workspace.states, 0)
    player, centre = header.player, signed(header.active)
    stretched, weight = stretched_lead(header), score_weight(header)
    _carry_out(header, cells, workspace, action)
    for turn in range(len(turns)):
        index = turns[len(turns) - 1 - turn if backwards else turn]
        is_near = cells[index].front_distance <= FRONT
        if is_near and not header.over and take_turn(header, cells, index):
            reply = find_gains(header, cells, workspace.tools, workspace.replies)
            _carry_out(header, cells, workspace, reply)
    if header.over:
        return WIN if header.winner == player else -WIN
    # The network errs differently at a round's end and at the next one's start, so both count.
    total = 0.0
    for is_next_round in (False, True):
        if is_next_round:
            reinforce(header, cells)
        total += (stretched_lead(header) - stretched) / weight
        total += score(header, cells, workspace.tools, centre, AREA + 2 + RADIUS)
    return total / 2 * (1 - 2 * player)


@inlined
def _play_pair(header: Header, cells: Cells, workspace: Workspace, turns: Indices) -> None:
    """Play each raced move out in one order and in its reverse, as antithetic samples."""
    results = workspace.results
    for action in range(len(workspace.gains)):
        results[action] = 0.0
        for playout in range(0 if np.isnan(workspace.sums[action]) else 2):
            copy_game(header, cells, workspace.states)
            results[action] += _play_out(workspace, action, turns, playout == 1) / 2
        workspace.sums[action] += results[action]
    for first, second in np.ndindex(workspace.squares.shape):
        workspace.differences[first, second] += results[first] - results[second]
        workspace.squares[first, second] += (results[first] - results[second]) ** 2


@inlined
def _rank(workspace: Workspace, best: int, pairs: int) -> int:
    """Turn the sums of the moves in the race into gains, and return the best move."""
    gains, sums = workspace.gains, workspace.sums
    level = gains[best] - sums[best] / (pairs + PRIOR)
    for action in range(len(workspace.gains)):
        if not np.isnan(sums[action]):
            gains[action] = level + sums[action] / (pairs + PRIOR)
            best = action if sums[action] > sums[best] else best
    return best


@inlined
def _drop_laggards(workspace: Workspace, best: int, pairs: int, margin: float) -> int:
    """Drop each move that is unlikely to be much better than the best, and count the others left.

    With more worlds, both "unlikely" and "much" are stricter.
    """
    errors, slack = np.sqrt(np.log(workspace.worlds) / 2), np.sqrt(1.25 / workspace.worlds)
    contenders = 0
    for other in range(len(workspace.gains)):
        if other != best and not np.isnan(workspace.sums[other]):
            gap = workspace.gains[best] - workspace.gains[other]
            scatter = workspace.squares[best, other] + pairs * gap**2
            scatter -= 2 * gap * workspace.differences[best, other]
            variance = (max(scatter, 0.0) + (margin / 2) ** 2) / (pairs + 1)
            if gap + slack > errors * np.sqrt(variance / (pairs + PRIOR)):
                workspace.sums[other] = np.nan
            else:
                contenders += 1
    return contenders


@compiled
def choose_by_search(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    gains = workspace.gains
    best = choose(header, cells, rng, workspace)
    if abs(lead(header, 0)) > DECIDED:
        return best
    scale_units(header, workspace.tools.scale)
    margin = MARGIN + MARGIN_PER_UNIT * relative_units(header, cells[header.active].units)
    contenders = -1
    for action in range(len(workspace.gains)):
        is_close = gains[action] >= gains[best] - margin
        workspace.sums[action] = PRIOR * gains[action] if is_close else np.nan
        contenders += is_close
    workspace.differences.fill(0.0)
    workspace.squares.fill(0.0)
    area, pairs = workspace.area[: list_area(header, AREA, workspace.area)], 0
    while contenders and 2 * pairs < workspace.worlds:
        count = draw_turns(cells, area, enter_world(header, cells, rng), workspace.turns)
        _play_pair(header, cells, workspace, workspace.turns[:count])
        pairs += 1
        best = _rank(workspace, best, pairs)
        contenders = _drop_laggards(workspace, best, pairs, margin)
    scale_units(header, 1.0)
    return best
