"""Picks a weak cell, a supply cut or the enemy's home edge, and gathers stacks on it."""

import math
from dataclasses import dataclass

import numpy as np

from gridwar_env._jit import compiled, inlined
from gridwar_env.agents.compiled import Options, Values
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.agents.scripted.steps import best_direction, can_capture, step_to_front
from gridwar_env.game.activation import force_to_take, foresee_fight
from gridwar_env.game.grid import (
    col_of,
    cols_near,
    index_of,
    neighbour,
    on_home_edge,
    row_of,
    rows_near,
)
from gridwar_env.game.moves import DOWN, HOLD, LEFT, RIGHT, UP
from gridwar_env.game.reinforcement import gain_of
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import Cells, Header, enemy_of, is_open, relative_units
from gridwar_env.game.streams import uniform
from gridwar_env.game.supply import is_bottleneck
from gridwar_env.game.worth import CELL_WORTH, SUPPLIED_CELL_WORTH, exchange_gain

SIGHT = 3  # in steps

# What makes a target attractive. Nearby stacks see the same values, and so agree on a target.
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

# The weights above suit the default odds. The next are added as the odds change: see `_shift`.
USUAL_ODDS = 4 / 3
PER_UNIT_GAINED = 1.2  # in a fight
PER_UNIT_JOINED_IF_HARD = -0.4
GARRISON, IDLING = 4.0, -2.0  # for holding beside a target: an emptied cell falls for free

TIE_BREAK = 1e-3


@dataclass(frozen=True)
class BotOptions(Options):
    def workspace(self, size: Size) -> Values:
        return np.zeros(LEFT + 1)


@inlined
def _appeal(header: Header, cells: Cells, target: int) -> float:
    if not cells[target].supplied:
        return 0.0
    at_home = on_home_edge(header, cells, target, cells[target].owner)
    gain = gain_of(cells[target])
    return SUPPLIED * gain + HOME_EDGE * at_home + SUPPLY_CUT * is_bottleneck(header, cells, target)


@inlined
def _shift(header: Header) -> float:
    """From −1 where captures are much easier than by default, to 1 where they are much harder."""
    odds = header.odds[1]
    return min(max(2 * (odds - USUAL_ODDS) / (odds + USUAL_ODDS), -1.0), 1.0)


@compiled
def _shifted_attack(header: Header, cells: Cells, target: int, score: float) -> float:
    """Score an attack under other odds, where a capture may not pay and a failed attack may."""
    force, shift = cells[header.active].units, _shift(header)
    fight = foresee_fight(header, cells, force, target)
    gain = exchange_gain(header, force, cells[target].units, fight)
    if fight.captured and gain > -(SUPPLIED_CELL_WORTH + CELL_WORTH):
        return score + CAPTURES + PER_UNIT_GAINED * abs(shift) * gain
    return PER_UNIT_GAINED * shift * gain if gain > 0 and shift > 0 else -math.inf


@inlined
def _first_step(
    header: Header, cells: Cells, direction: int, luck: np.uint64, shift: float
) -> tuple[float, float]:
    """A step's own score, or −∞ if it would lose a fight, and the force that it would leave."""
    target = neighbour(header, header.active, direction)
    there, force = cells[target], cells[header.active].units
    score = PENDING * there.pending + TIE_BREAK * uniform(luck << np.uint64(12 * direction))
    if there.owner == header.player:
        joined = min(relative_units(header, there.units), MOST_UNITS_JOINED)
        per_unit = PER_UNIT_JOINED + PER_UNIT_JOINED_IF_HARD * max(shift, 0.0)
        return score + per_unit * joined, force + there.units
    if shift and is_open(there):
        return _shifted_attack(header, cells, target, score), force
    captures = can_capture(header, cells, header.active, direction)
    return score + CAPTURES if captures else -math.inf, force


@compiled
def _is_walled(header: Header, cells: Cells, step: int, target: int) -> bool:
    """Whether mountains bar each shortest way to a target in sight that begins with this step."""
    first = neighbour(header, header.active, step)
    if not is_open(cells[first]):
        return True
    for direction in range(LEFT + 1):
        second = neighbour(header, first, direction)
        for onward in range(LEFT + 1):
            if is_open(cells[second]) and neighbour(header, second, onward) == target:
                return False
    return True


@compiled
def score_steps(header: Header, cells: Cells, rng: Rng, scores: Values) -> None:
    """For each direction, the score of the best target that it is a first step to, if any.

    Holding is the step to a target that is still too strong.
    """
    for direction in range(LEFT + 1):
        scores[direction] = -math.inf
    luck, enemy, shift = draw(rng), enemy_of(header.player), _shift(header)
    up, down = (
        _first_step(header, cells, UP, luck, shift),
        _first_step(header, cells, DOWN, luck, shift),
    )
    left, right = (
        _first_step(header, cells, LEFT, luck, shift),
        _first_step(header, cells, RIGHT, luck, shift),
    )
    own_row, own_col = row_of(header, header.active), col_of(header, header.active)
    for row in rows_near(header, own_row, SIGHT):
        for col in cols_near(header, own_col, SIGHT - abs(row - own_row)):
            target = index_of(header, row, col)
            if (cells[target].owner != enemy) | (cells[target].front_distance > 1):
                continue
            steps = abs(row - own_row) + abs(col - own_col)
            appeal = _appeal(header, cells, target) + PER_STEP * steps
            needed = force_to_take(header, cells, target)
            by_row = (UP, up) if row < own_row else (DOWN, down)
            by_col = (LEFT, left) if col < own_col else (RIGHT, right)
            has_way, blocked = False, True
            for is_nearer, (step, (score, force)) in (
                (row != own_row, by_row),
                (col != own_col, by_col),
            ):
                if not is_nearer or (
                    header.has_terrain and _is_walled(header, cells, step, target)
                ):
                    continue
                has_way = True
                if score > -math.inf:
                    blocked = False
                    scores[step] = max(
                        scores[step], appeal + score + ENOUGH_FORCE * (force > needed)
                    )
            if has_way and blocked:
                scores[HOLD] = max(scores[HOLD], appeal)
            if shift > 0 and steps == 1:
                scores[HOLD] = max(scores[HOLD], appeal + IDLING + GARRISON * shift)


@compiled
def choose(header: Header, cells: Cells, rng: Rng, scores: Values) -> int:
    if cells[header.active].front_distance > SIGHT:
        return step_to_front(header, cells, rng)
    score_steps(header, cells, rng, scores)
    return best_direction(header, cells, scores, HOLD)
