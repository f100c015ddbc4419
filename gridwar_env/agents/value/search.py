"""Picks the best afterstate, or plays the close ones out in sampled orders of activation."""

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
    score,
    score_weight,
    stretched_lead,
)
from gridwar_env.agents.value.inputs import RADIUS
from gridwar_env.agents.value.network import Network
from gridwar_env.game.activation import carry_out
from gridwar_env.game.moves import LEFT
from gridwar_env.game.rounds import take_turn
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import blank_states
from gridwar_env.game.state import Cells, Header, States, copy_game, unpack
from gridwar_env.game.worth import lead

AREA = 3  # the pending cells within this many steps act in a playout
MARGIN = 2.0  # a move whose gain is further below the best is not played out
DECIDED = 0.5  # beyond this lead, either way, a search seldom changes the result
PRIOR_WORLDS = 4.0  # the network's own gain counts as much as this many playouts


class Workspace(NamedTuple):
    tools: Evaluator
    worlds: int
    gains: Values  # by direction: after a search, its estimates
    sums: Values
    replies: Values  # the gains in a playout
    states: States  # one game to play on
    area: Indices
    turns: Indices


def workspace(network: Network, rules: Rules, worlds: int) -> Workspace:
    values, places = np.zeros((3, LEFT + 1)), (room_for_area(AREA), room_for_area(AREA))
    tools, states = evaluator(network, rules.shape), blank_states(1, rules)
    return Workspace(tools, worlds, values[0], values[1], values[2], states, *places)


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    """One ply."""
    return find_gains(header, cells, workspace.tools, workspace.gains)


@compiled
def _play_out(workspace: Workspace, direction: int, turns: Indices, backwards: bool) -> float:
    """The mover's score after this move and the network's moves in `turns`."""
    header, cells = unpack(workspace.states, 0)
    player, centre = header.player, signed(header.active)
    stretched, weight = stretched_lead(header), score_weight(header)
    carry_out(header, cells, direction, 1.0)
    for turn in range(len(turns)):
        index = turns[len(turns) - 1 - turn if backwards else turn]
        if not header.over and take_turn(header, cells, index):
            reply = find_gains(header, cells, workspace.tools, workspace.replies)
            carry_out(header, cells, reply, 1.0)
    if header.over:
        return WIN if header.winner == player else -WIN
    nearby = score(header, cells, workspace.tools, centre, AREA + 2 + RADIUS)
    return ((stretched_lead(header) - stretched) / weight + nearby) * (1 - 2 * player)


@inlined
def _update(workspace: Workspace, best: int, played: int) -> int:
    """Turn the sums of the moves that are still in the race into gains, and return the best."""
    gains, sums = workspace.gains, workspace.sums
    level = gains[best] - sums[best] / (played + PRIOR_WORLDS)
    for direction in range(LEFT + 1):
        if not np.isnan(sums[direction]):
            gains[direction] = level + sums[direction] / (played + PRIOR_WORLDS)
            best = direction if sums[direction] > sums[best] else best
    return best


@inlined
def _drop_laggards(workspace: Workspace, best: int, played: int) -> int:
    """Mark each move that is too far behind to catch up with NaN, and count the others."""
    margin, count = MARGIN * np.sqrt(PRIOR_WORLDS / (played + PRIOR_WORLDS)), 0
    for direction in range(LEFT + 1):
        if workspace.gains[direction] < workspace.gains[best] - margin:
            workspace.sums[direction] = np.nan
        count += not np.isnan(workspace.sums[direction])
    return count


@compiled
def choose_by_search(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    """All moves meet the same orders, and every second order is the last one backwards."""
    best = find_gains(header, cells, workspace.tools, workspace.gains)
    if abs(lead(header, 0)) > DECIDED:
        return best
    area, count = workspace.area[: list_area(header, AREA, workspace.area)], 0
    for direction in range(LEFT + 1):
        workspace.sums[direction] = PRIOR_WORLDS * workspace.gains[direction]
    for played in range(workspace.worlds):
        if played % 2 == 0:
            if _drop_laggards(workspace, best, played) < 2:
                break
            count = draw_turns(cells, area, enter_world(header, cells, rng), workspace.turns)
        for direction in range(LEFT + 1):
            if not np.isnan(workspace.sums[direction]):
                copy_game(header, cells, workspace.states)
                turns, backwards = workspace.turns[:count], played % 2 == 1
                workspace.sums[direction] += _play_out(workspace, direction, turns, backwards)
        best = _update(workspace, best, played + 1)
    return best
