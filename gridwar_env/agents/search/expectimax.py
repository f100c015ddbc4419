"""Runs alpha-beta near the active cell in sampled worlds, and takes the best mean.

Only the activations near the active cell count as plies. The others are taken to hold.
"""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Protocol

import numpy as np

from gridwar_env._jit import Records, compiled, inlined, record_dtype
from gridwar_env.agents.compiled import Values
from gridwar_env.agents.rng import Rng
from gridwar_env.agents.scripted.steps import best_direction, can_capture, step_to_front
from gridwar_env.agents.search.area import Indices, list_area, room_for_area
from gridwar_env.agents.search.budget import WORLDS, Budget, SearchOptions, deadline_of, is_past
from gridwar_env.agents.search.trial import TRIAL, take_back, try_move
from gridwar_env.agents.search.worlds import balance, draw_turns, enter_world
from gridwar_env.checks import whole_number
from gridwar_env.game.front import distance_to_enemy
from gridwar_env.game.grid import is_legal, neighbour, on_home_edge
from gridwar_env.game.moves import DIRECTIONS, HOLD, LEFT
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import Cells, Header, is_open, relative_units
from gridwar_env.options import Flag

MAX_DEPTH = 8
RADIUS = 2  # of the cells whose activations are plies
NO_MOVE = LEFT + 1

# What a leaf counts beside worth.
ADVANCE = 0.1  # for each unit, and each step that it is nearer the front
THREAT = 1.5  # for a supplied cell that a stack beside it could take
HOME_THREAT = 1.0  # more, if that cell is on its home edge
MOBILITY = 0.05  # for each unit that is still to move
FULL_STACK = 10.0  # units beyond these count as material only


class Node(Protocol):
    alpha: Annotated[float, np.float64]
    beta: Annotated[float, np.float64]
    best: Annotated[float, np.float64]
    turn: Annotated[int, np.int64]  # the mover's place in the world's order
    direction: Annotated[int, np.int64]  # the move that is being tried


class Workspace(NamedTuple):
    budget: Budget
    depth: int
    extension: int
    pruning: bool
    area: Indices
    scene: Indices  # the area and its rim: every cell that a ply can move to
    distances: Indices  # (player, place in the scene): to the front, before the first move
    turns: Indices
    nodes: Records  # by ply, like `trials`
    trials: Records
    in_world: Values
    values: Values


@dataclass(frozen=True)
class BotOptions(SearchOptions):
    depth: Annotated[int, whole_number, 1, MAX_DEPTH] = 2  # plies that try every move
    extension: Annotated[int, whole_number, 0, MAX_DEPTH] = 4  # plies that capture or hold
    pruning: Flag = True

    def workspace(self, size: Size) -> Workspace:
        plies = self.depth + self.extension
        return Workspace(
            self.budget(),
            self.depth,
            self.extension,
            self.pruning,
            room_for_area(RADIUS),
            room_for_area(RADIUS + 1),
            np.stack([room_for_area(RADIUS + 1)] * 2),
            room_for_area(RADIUS),
            np.zeros(plies, record_dtype(Node)),
            np.zeros(plies, TRIAL),
            np.zeros(LEFT + 1),
            np.zeros(WORLDS + 1),
        )


@compiled
def survey_scene(header: Header, cells: Cells, workspace: Workspace) -> int:
    """List the scene, store its distances to the front, and return its number of cells.

    Leaves use these distances from before the move, or a capture would count as falling behind.
    """
    count = list_area(header, RADIUS + 1, workspace.scene)
    for place in range(count):
        for player in range(2):
            workspace.distances[player, place] = distance_to_enemy(
                cells, workspace.scene[place], player
            )
    return count


@inlined
def _counted(header: Header, units: float) -> float:
    return min(relative_units(header, units), FULL_STACK)


@compiled
def score_leaf(
    header: Header, cells: Cells, scene: Indices, distances: Indices, to_come: Indices, player: int
) -> float:
    """Material, advancement, the safety of supply and of the home edge, and mobility."""
    value = 0.0
    for place, index in enumerate(scene):
        cell = cells[index]
        if cell.units == 0:
            continue
        gain = -ADVANCE * _counted(header, cell.units) * distances[cell.owner, place]
        if cell.front_distance == 1:
            threat = 0.0
            for direction in DIRECTIONS:
                target = neighbour(header, index, direction)
                if cells[target].supplied and can_capture(header, cells, index, direction):
                    at_home = on_home_edge(header, cells, target, cells[target].owner)
                    threat = max(threat, THREAT + HOME_THREAT * at_home)
            gain += threat
        value += gain if cell.owner == player else -gain
    for index in to_come:
        gain = MOBILITY * _counted(header, cells[index].units)
        value += gain if cells[index].owner == player else -gain
    return value


@inlined
def _next_direction(header: Header, cells: Cells, source: int, last: int, quiet: bool) -> int:
    """The next move to try after `last`. Beyond the depth, only captures follow the hold."""
    for direction in range(last + 1, NO_MOVE):
        if quiet and is_open(cells[neighbour(header, source, direction)]):
            return direction
        if not quiet and can_capture(header, cells, source, direction):
            return direction
    return NO_MOVE


@inlined
def _next_turn(header: Header, cells: Cells, turns: Indices, first: int, quiet: bool) -> int:
    """The first turn from `first` on at which there is something to decide."""
    for turn in range(first, len(turns)):
        source = turns[turn]
        has_stack = cells[source].units > 0
        if has_stack and _next_direction(header, cells, source, HOLD, quiet) != NO_MOVE:
            return turn
    return len(turns)


@compiled
def search(
    header: Header,
    cells: Cells,
    workspace: Workspace,
    scene: Indices,
    turns: Indices,
    first: int,
    until: float,
) -> float:
    """The minimax value of a first move. Numba cannot cache recursion, so the stack is explicit."""
    player = header.player
    try_move(header, cells, workspace.trials[0], header.active, first, 1.0)
    ply, turn, alpha, beta, hurry = 1, 0, -math.inf, math.inf, False
    while True:
        played = turn
        turn = _next_turn(header, cells, turns, turn, ply < workspace.depth)
        hurry = hurry or is_past(until)
        has_ply = turn < len(turns) and ply < workspace.depth + workspace.extension
        if has_ply and not (header.over or hurry):
            node = workspace.nodes[ply]
            node.alpha, node.beta, node.turn, node.direction = alpha, beta, turn, HOLD
            node.best = -math.inf if cells[turns[turn]].owner == player else math.inf
        else:
            value = balance(header, player, ply)
            if not header.over:
                value += score_leaf(
                    header, cells, scene, workspace.distances, turns[played:], player
                )
            while True:  # back up to the nearest node that has a move left
                ply -= 1
                take_back(header, cells, workspace.trials[ply])
                if ply == 0:
                    return value
                node = workspace.nodes[ply]
                source = turns[node.turn]
                if cells[source].owner == player:
                    node.best, node.alpha = max(node.best, value), max(node.alpha, value)
                else:
                    node.best, node.beta = min(node.best, value), min(node.beta, value)
                node.direction = _next_direction(
                    header, cells, source, node.direction, ply < workspace.depth
                )
                cut = hurry or (workspace.pruning and node.alpha >= node.beta)
                if node.direction != NO_MOVE and not cut:
                    break
                value = node.best
        try_move(header, cells, workspace.trials[ply], turns[node.turn], node.direction, 1.0)
        ply, turn, alpha, beta = ply + 1, node.turn + 1, node.alpha, node.beta


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    deadline = deadline_of(workspace.budget)
    favourite = step_to_front(header, cells, rng)
    if cells[header.active].front_distance > RADIUS + 1:
        return favourite
    area = workspace.area[: list_area(header, RADIUS, workspace.area)]
    scene = workspace.scene[: survey_scene(header, cells, workspace)]
    for number in range(workspace.budget.worlds):
        world = enter_world(header, cells, rng)
        turns = workspace.turns[: draw_turns(cells, area, world, workspace.turns)]
        for direction in range(LEFT + 1):
            if is_legal(header, cells, direction):
                workspace.in_world[direction] = search(
                    header, cells, workspace, scene, turns, direction, deadline
                )
        late = is_past(deadline)
        for direction in range(LEFT + 1):
            if number == 0:
                workspace.values[direction] = workspace.in_world[direction]
            elif not late:  # a world that was cut short counts only if it is the first
                workspace.values[direction] += workspace.in_world[direction]
        workspace.values[WORLDS] = max(1, number + 1 - late)
        if late:
            break
    return best_direction(header, cells, workspace.values, favourite)
