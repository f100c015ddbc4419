"""Scores four scenarios (defend, capture, attack, sneak), with a personality for each game."""

import math
from dataclasses import dataclass
from typing import Annotated

from gridwar_env._jit import compiled, inlined
from gridwar_env.agents.compiled import Options
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.agents.scripted.steps import can_capture, can_enter, step_to_front, step_toward
from gridwar_env.checks import one_of
from gridwar_env.game.grid import col_of, index_of, neighbour, on_home_edge, row_of, rows_near
from gridwar_env.game.moves import DIRECTIONS, DOWN, HOLD, UP, forward, mirrored_col
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import Cells, Header, enemy_of
from gridwar_env.game.streams import below, derive, uniform

# By scenario: defend base, capture, attack, sneak.
BASE_SCORES = (70.0, 50.0, 40.0, 40.0)
RANDOM_OFFSET = 25.0  # at most this, up or down
PERSONALITIES = {
    "raider": (-45.0, 25.0, 0.0, 0.0),
    "guardian": (25.0, -20.0, 5.0, -20.0),
    "brawler": (-15.0, -15.0, 25.0, -10.0),
    "infiltrator": (-25.0, -10.0, -5.0, 25.0),
}

HOME_COLUMNS = 2  # an enemy in these is an intruder
ALARM = 3  # stacks within this many steps answer an intruder
DOES_NOT_APPLY = -1

Offsets = tuple[float, float, float, float]
Workspace = tuple[bool, Offsets]  # whether the offsets are fixed


@dataclass(frozen=True)
class BotOptions(Options):
    personality: Annotated[str, one_of, ("random", *PERSONALITIES)] = "random"

    def workspace(self, size: Size) -> Workspace:
        return self.personality in PERSONALITIES, PERSONALITIES.get(self.personality, BASE_SCORES)


@inlined
def score(rng: Rng, workspace: Workspace, scenario: int) -> float:
    """A scenario's score. A random offset depends only on the game's seed, so it needs no state."""
    is_fixed, offsets = workspace
    drawn = RANDOM_OFFSET * (2 * uniform(derive(derive(rng.seed, 0), scenario)) - 1)
    return BASE_SCORES[scenario] + (offsets[scenario] if is_fixed else drawn)


@inlined
def _depth(header: Header, index: int) -> int:
    """Columns from the mover's home edge."""
    return mirrored_col(header, header.player, col_of(header, index))


@inlined
def _home_columns(header: Header) -> int:
    return min(HOME_COLUMNS, header.cols // 2)


@inlined
def _cuts_supply(header: Header, cells: Cells, target: int) -> bool:
    """Whether an enemy cell lies between supplied and unsupplied land of the mover's."""
    supplied = cut_off = False
    for direction in DIRECTIONS:
        other = cells[neighbour(header, target, direction)]
        if other.owner == header.player:
            supplied, cut_off = supplied or other.supplied, cut_off or not other.supplied
    return supplied and cut_off


@compiled
def defend_base(header: Header, cells: Cells, rng: Rng) -> int:
    """Retake a cell that cut supply, or else attack or close in on the nearest intruder."""
    for direction in DIRECTIONS:
        target = neighbour(header, header.active, direction)
        captures = can_capture(header, cells, header.active, direction)
        if captures and _cuts_supply(header, cells, target):
            return direction
    own_row, own_col = row_of(header, header.active), col_of(header, header.active)
    nearest, down, right = ALARM + 1, 0, 0
    for depth in range(_home_columns(header)):
        col = mirrored_col(header, header.player, depth)
        for row in rows_near(header, own_row, ALARM - abs(col - own_col)):
            steps = abs(row - own_row) + abs(col - own_col)
            if steps < nearest and cells[index_of(header, row, col)].owner == enemy_of(
                header.player
            ):
                nearest, down, right = steps, row - own_row, col - own_col
    step = step_toward(header, cells, rng, down, right)
    return DOES_NOT_APPLY if step == HOLD else step


@inlined
def _enemy_holds_end_of_row(header: Header, cells: Cells) -> bool:
    enemy = enemy_of(header.player)
    end = index_of(header, row_of(header, header.active), (header.cols - 1) * enemy)
    return cells[end].owner == enemy


@compiled
def capture(header: Header, cells: Cells) -> int:
    """Take a cell of the enemy's home edge, or else head for the one in this row."""
    enemy = enemy_of(header.player)
    for direction in DIRECTIONS:
        target = neighbour(header, header.active, direction)
        captures = can_capture(header, cells, header.active, direction)
        if captures and on_home_edge(header, cells, target, enemy):
            return direction
    if _enemy_holds_end_of_row(header, cells) and can_enter(header, cells, forward(header.player)):
        return forward(header.player)
    return DOES_NOT_APPLY


@compiled
def attack(header: Header, cells: Cells, rng: Rng) -> int:
    """Take a neighbour: an intruder first, and then the weakest."""
    best, best_key = DOES_NOT_APPLY, (False, -math.inf, 0.0)
    for direction in DIRECTIONS:
        if can_capture(header, cells, header.active, direction):
            target = neighbour(header, header.active, direction)
            intrudes = _depth(header, target) < _home_columns(header)
            key = (intrudes, -cells[target].units, uniform(draw(rng)))
            if key > best_key:
                best, best_key = direction, key
    return best


@inlined
def _strongest_enemy_beside(header: Header, cells: Cells, index: int) -> float:
    strongest = 0.0
    for direction in DIRECTIONS:
        other = cells[neighbour(header, index, direction)]
        if other.owner == enemy_of(header.player):
            strongest = max(strongest, other.units)
    return strongest


@compiled
def sneak(header: Header, cells: Cells, rng: Rng) -> int:
    """With no enemy stack in reach, go on toward the enemy's rear, round any stronger stack."""
    in_reach = _strongest_enemy_beside(header, cells, header.active) > 0
    if in_reach or not _enemy_holds_end_of_row(header, cells):
        return DOES_NOT_APPLY
    aside = UP if below(draw(rng), 2) else DOWN
    for direction in (forward(header.player), aside, UP + DOWN - aside):
        if can_enter(header, cells, direction):
            there = neighbour(header, header.active, direction)
            force = cells[header.active].units + cells[there].units
            if _strongest_enemy_beside(header, cells, there) <= force:
                return direction
    return DOES_NOT_APPLY


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: Workspace) -> int:
    if cells[header.active].front_distance > ALARM:
        return step_to_front(header, cells, rng)
    moves = (
        defend_base(header, cells, rng),
        capture(header, cells),
        attack(header, cells, rng),
        sneak(header, cells, rng),
    )
    best, best_score = DOES_NOT_APPLY, -math.inf
    for scenario, move in enumerate(moves):
        if move != DOES_NOT_APPLY and score(rng, workspace, scenario) > best_score:
            best, best_score = move, score(rng, workspace, scenario)
    return step_to_front(header, cells, rng) if best == DOES_NOT_APPLY else best
