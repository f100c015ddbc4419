"""Runs a shallow minimax over front_goal's best targets and the enemy's local replies.

The plies are the step to a target, the enemy's best capture nearby, and the best capture in return.
Only stacks that are still to move in this round take part.
"""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from gridwar_env._jit import Records, compiled
from gridwar_env.agents.compiled import Options, Values
from gridwar_env.agents.rng import Rng
from gridwar_env.agents.scripted.front_goal import SIGHT, score_steps
from gridwar_env.agents.scripted.steps import best_direction, can_capture, step_to_front
from gridwar_env.agents.search.area import Indices, list_area, room_for_area
from gridwar_env.agents.search.trial import TRIAL, take_back, try_move
from gridwar_env.agents.search.worlds import balance
from gridwar_env.checks import whole_number
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import DIRECTIONS, HOLD, LEFT
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import Cells, Header, enemy_of
from gridwar_env.game.worth import attack_gain

RADIUS = 2  # of the duel
GOAL_WEIGHT = 1.5  # of front_goal's score, beside the duel's result
IDLING = 2.0  # with no target to wait for, holding scores this much below the last candidate
REPLY_COMES_FIRST = 0.5  # the chance that the enemy's reply comes first in the hidden order


class Workspace(NamedTuple):
    targets: int
    scores: Values
    area: Indices
    trials: Records


@dataclass(frozen=True)
class BotOptions(Options):
    targets: Annotated[int, whole_number, 1, len(DIRECTIONS)] = 3

    def workspace(self, size: Size) -> Workspace:
        return Workspace(
            self.targets, np.zeros(LEFT + 1), room_for_area(RADIUS), np.zeros(2, TRIAL)
        )


@compiled
def _best_return(header: Header, cells: Cells, area: Indices, player: int) -> float:
    """The most that one capture from the area would gain the player."""
    best = 0.0
    for source in area:
        if cells[source].owner == player and cells[source].pending:
            for direction in DIRECTIONS:
                if can_capture(header, cells, source, direction):
                    target = neighbour(header, source, direction)
                    gain = attack_gain(header, cells, cells[source].units, target)
                    best = max(best, gain)
    return best


@compiled
def _after_worst_reply(
    header: Header, cells: Cells, workspace: Workspace, area: Indices, floor: float
) -> float:
    """The value of the position to its last mover. The search stops once it is down to `floor`."""
    player = header.player
    before = balance(header, player, 0)
    if header.over:
        return before
    unopposed = worst = before + _best_return(header, cells, area, player)
    for source in area:
        if cells[source].owner != enemy_of(player) or not cells[source].pending:
            continue
        for direction in DIRECTIONS:
            if worst > floor and can_capture(header, cells, source, direction):
                try_move(header, cells, workspace.trials[1], source, direction, 1.0)
                value = balance(header, player, 1) + _best_return(header, cells, area, player)
                take_back(header, cells, workspace.trials[1])
                worst = min(worst, unopposed + REPLY_COMES_FIRST * (value - unopposed))
    return worst


@compiled
def _duel(
    header: Header,
    cells: Cells,
    workspace: Workspace,
    area: Indices,
    step: int,
    score: float,
    to_beat: float,
) -> float:
    bonus = GOAL_WEIGHT * score
    try_move(header, cells, workspace.trials[0], header.active, step, 1.0)
    value = _after_worst_reply(header, cells, workspace, area, to_beat - bonus)
    take_back(header, cells, workspace.trials[0])
    return value + bonus


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    if cells[header.active].front_distance > SIGHT:
        return step_to_front(header, cells, rng)
    score_steps(header, cells, rng, workspace.scores)
    area = workspace.area[: list_area(header, RADIUS, workspace.area)]
    holding, workspace.scores[HOLD] = workspace.scores[HOLD], -math.inf
    best, best_value, score = HOLD, -math.inf, -math.inf
    for _ in range(workspace.targets):
        step = best_direction(header, cells, workspace.scores, HOLD)
        if step == HOLD:
            break
        score, workspace.scores[step] = workspace.scores[step], -math.inf
        value = _duel(header, cells, workspace, area, step, score, best_value)
        if value > best_value:
            best, best_value = step, value
    if best == HOLD:
        return HOLD
    if holding == -math.inf:
        holding = score - IDLING
    held = _duel(header, cells, workspace, area, HOLD, holding, best_value)
    return HOLD if held > best_value else best
