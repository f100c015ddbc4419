"""Picks a weak cell, a supply cut or the enemy's home edge, and gathers stacks on it."""

import math
from dataclasses import dataclass

import numpy as np

from gridwar_env._jit import compiled, inlined
from gridwar_env.agents.compiled import Options, Values
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.agents.scripted.steps import (
    best_direction,
    can_capture,
    force_to_take,
    step_to_front,
)
from gridwar_env.game.grid import col_of, index_of, lines_near, neighbour, on_home_edge, row_of
from gridwar_env.game.moves import DOWN, HOLD, LEFT, RIGHT, UP
from gridwar_env.game.state import Cells, Header
from gridwar_env.game.streams import uniform
from gridwar_env.game.supply import is_bottleneck

SIGHT = 3  # in steps

# What makes a target attractive. Nearby stacks see the same values, and so agree on one.
SUPPLIED = 1.3
SUPPLY_CUT = 1.3
HOME_EDGE = 0.5
PER_STEP = -1.5

# And what makes the first step to it attractive.
ENOUGH_FORCE = 2.5  # the stack, with any that it joins, can take the target
CAPTURES = 1.5
PENDING = 2.0  # the stack goes on in this round
PER_UNIT_JOINED = -0.3  # two stacks take more cells than one, so they gather only at need
MOST_UNITS_JOINED = 8.0

TIE_BREAK = 1e-3


@dataclass(frozen=True)
class FrontGoalOptions(Options):
    def workspace(self, size: int) -> Values:
        return np.zeros(LEFT + 1)


@inlined
def _appeal(header: Header, cells: Cells, target: int) -> float:
    if not cells[target].supplied:
        return 0.0
    at_home = on_home_edge(header, cells, target, cells[target].owner)
    return SUPPLIED + HOME_EDGE * at_home + SUPPLY_CUT * is_bottleneck(header, cells, target)


@inlined
def _first_step(
    header: Header, cells: Cells, direction: int, luck: np.uint64
) -> tuple[float, float]:
    """A step's own score, or −∞ if it would lose a fight, and the force that it would leave."""
    there, force = cells[neighbour(header, header.active, direction)], cells[header.active].units
    score = PENDING * there.pending + TIE_BREAK * uniform(luck << np.uint64(12 * direction))
    if there.owner == header.player:
        return score + PER_UNIT_JOINED * min(there.units, MOST_UNITS_JOINED), force + there.units
    captures = can_capture(header, cells, header.active, direction)
    return score + CAPTURES if captures else -math.inf, force


@compiled
def score_steps(header: Header, cells: Cells, rng: Rng, scores: Values) -> None:
    """For each direction, the score of the best target that it is a first step to, if any.

    Holding is the step to a target that is still too strong.
    """
    for direction in range(LEFT + 1):
        scores[direction] = -math.inf
    luck = draw(rng)
    up, down = _first_step(header, cells, UP, luck), _first_step(header, cells, DOWN, luck)
    left, right = _first_step(header, cells, LEFT, luck), _first_step(header, cells, RIGHT, luck)
    own_row, own_col = row_of(header, header.active), col_of(header, header.active)
    for row in lines_near(header, own_row, SIGHT):
        for col in lines_near(header, own_col, SIGHT - abs(row - own_row)):
            target = index_of(header, row, col)
            if (cells[target].owner == header.player) | (cells[target].front_distance > 1):
                continue
            steps = abs(row - own_row) + abs(col - own_col)
            appeal = _appeal(header, cells, target) + PER_STEP * steps
            needed = force_to_take(header, cells, target)
            by_row = (UP, up) if row < own_row else (DOWN, down)
            by_col = (LEFT, left) if col < own_col else (RIGHT, right)
            blocked = True
            for is_nearer, (step, (score, force)) in (
                (row != own_row, by_row),
                (col != own_col, by_col),
            ):
                if is_nearer and score > -math.inf:
                    blocked = False
                    scores[step] = max(
                        scores[step], appeal + score + ENOUGH_FORCE * (force > needed)
                    )
            if blocked:
                scores[HOLD] = max(scores[HOLD], appeal)


@compiled
def choose(header: Header, cells: Cells, rng: Rng, scores: Values) -> int:
    if cells[header.active].front_distance > SIGHT:
        return step_to_front(header, cells, rng)
    score_steps(header, cells, rng, scores)
    return best_direction(header, cells, scores, HOLD)
