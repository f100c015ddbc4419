"""`front_goal`: picks a target on the front, and gathers stacks on it until it falls."""

import math
from dataclasses import dataclass

import numpy as np

from gridwar_env.bots.compiled import Bot, Options
from gridwar_env.bots.mind import Mind, draw
from gridwar_env.bots.tactics.steps import beats, step_to_front, step_toward
from gridwar_env.bots.tactics.worlds import Values, best_direction
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import (
    DOWN,
    HOLD,
    LEFT,
    RIGHT,
    UP,
    Cells,
    Header,
    col_of,
    enemy_of,
    index_of,
    neighbour,
    on_home_edge,
    row_of,
)
from gridwar_env.core.streams import uniform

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
    def kit(self, size: int) -> Values:
        return np.zeros(LEFT + 1)


@inlined
def is_bottleneck(game: Header, cells: Cells, index: int) -> bool:
    """Whether a cell's friendly neighbours would fall apart without it, judged from close by."""
    owner, groups = cells[index].owner, 0
    for side, following in ((UP, RIGHT), (RIGHT, DOWN), (DOWN, LEFT), (LEFT, UP)):
        beside = neighbour(game, index, side)
        if cells[beside].owner == owner:
            corner, other = neighbour(game, beside, following), neighbour(game, index, following)
            groups += int(cells[corner].owner != owner or cells[other].owner != owner)
    return groups > 1


@inlined
def _appeal(game: Header, cells: Cells, target: int) -> float:
    if not cells[target].supplied:
        return 0.0
    at_home = on_home_edge(game, cells, target, cells[target].owner)
    return SUPPLIED + HOME_EDGE * at_home + SUPPLY_CUT * is_bottleneck(game, cells, target)


@inlined
def _promise(game: Header, cells: Cells, step: int, target: int) -> float:
    on_the_way = cells[neighbour(game, game.active, step)]
    force, promise = cells[game.active].units, PENDING * on_the_way.pending
    if on_the_way.owner == game.player:
        force += on_the_way.units
        promise += PER_UNIT_JOINED * min(on_the_way.units, MOST_UNITS_JOINED)
    else:
        promise += CAPTURES
    return promise + ENOUGH_FORCE * beats(game, cells, force, target)


@compiled
def score_steps(game: Header, cells: Cells, mind: Mind, scores: Values) -> None:
    """For each direction, the score of the best target that it is the first step to, if any.

    Holding is the step to a target that is still too strong.
    """
    for direction in range(LEFT + 1):
        scores[direction] = -math.inf
    centre_row, centre_col = row_of(game, game.active), col_of(game, game.active)
    for row in range(max(centre_row - SIGHT, 0), min(centre_row + SIGHT + 1, game.width)):
        span = SIGHT - abs(row - centre_row)
        for col in range(max(centre_col - span, 0), min(centre_col + span + 1, game.width)):
            target = index_of(game, row, col)
            if cells[target].owner != enemy_of(game.player) or cells[target].front_distance > 1:
                continue
            down, right = row - centre_row, col - centre_col
            step = step_toward(game, cells, mind, down, right)
            score = _appeal(game, cells, target) + PER_STEP * (abs(down) + abs(right))
            if step != HOLD:
                score += _promise(game, cells, step, target)
            scores[step] = max(scores[step], score + TIE_BREAK * uniform(draw(mind)))


@compiled
def choose(game: Header, cells: Cells, mind: Mind, scores: Values) -> int:
    if cells[game.active].front_distance > SIGHT:
        return step_to_front(game, cells, mind)
    score_steps(game, cells, mind, scores)
    return best_direction(game, cells, scores, HOLD)


BOT = Bot(
    "Picks a weak cell, a supply cut or the enemy's home edge, and gathers stacks on it.",
    choose,
    FrontGoalOptions,
)
