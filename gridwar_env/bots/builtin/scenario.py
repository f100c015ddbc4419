"""`scenario`: scores the scenarios that apply to the active stack, and plays the best one."""

import math
from dataclasses import dataclass

from gridwar_env.bots.compiled import Bot, Options
from gridwar_env.bots.mind import Mind, draw
from gridwar_env.bots.tactics.steps import can_capture, can_enter, step_to_front, step_toward
from gridwar_env.checks import one_of
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import (
    DIRECTIONS,
    DOWN,
    HOLD,
    UP,
    Cells,
    Header,
    col_of,
    enemy_of,
    forward,
    index_of,
    neighbour,
    on_home_edge,
    row_of,
)
from gridwar_env.core.streams import below, derive, uniform
from gridwar_env.encoding.actions import mirrored_col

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
Kit = tuple[bool, Offsets]  # whether the offsets are fixed


@dataclass(frozen=True)
class ScenarioOptions(Options):
    personality: str = "random"

    def __post_init__(self) -> None:
        one_of("personality", self.personality, ("random", *PERSONALITIES))

    def kit(self, size: int) -> Kit:
        return self.personality in PERSONALITIES, PERSONALITIES.get(self.personality, BASE_SCORES)


@inlined
def score(mind: Mind, kit: Kit, scenario: int) -> float:
    """The offset comes from the game's seed alone, so it needs no memory."""
    is_fixed, offsets = kit
    drawn = RANDOM_OFFSET * (2 * uniform(derive(derive(mind.seed, 0), scenario)) - 1)
    return BASE_SCORES[scenario] + (offsets[scenario] if is_fixed else drawn)


@inlined
def _depth(game: Header, index: int) -> int:
    """Columns from the mover's home edge."""
    return mirrored_col(game, game.player, col_of(game, index))


@inlined
def _home_columns(game: Header) -> int:
    return min(HOME_COLUMNS, game.width // 2)


@inlined
def _cuts_supply(game: Header, cells: Cells, target: int) -> bool:
    """Whether an enemy cell lies between supplied and unsupplied land of the mover's."""
    supplied = cut_off = False
    for direction in DIRECTIONS:
        other = cells[neighbour(game, target, direction)]
        if other.owner == game.player:
            supplied, cut_off = supplied or other.supplied, cut_off or not other.supplied
    return supplied and cut_off


@compiled
def defend_base(game: Header, cells: Cells, mind: Mind) -> int:
    """Retake a cell that cut supply, or else attack or close in on the nearest intruder."""
    for direction in DIRECTIONS:
        target = neighbour(game, game.active, direction)
        if can_capture(game, cells, game.active, direction) and _cuts_supply(game, cells, target):
            return direction
    own_row, own_col = row_of(game, game.active), col_of(game, game.active)
    nearest, down, right = ALARM + 1, 0, 0
    for depth in range(_home_columns(game)):
        col = mirrored_col(game, game.player, depth)
        span = ALARM - abs(col - own_col)
        for row in range(max(own_row - span, 0), min(own_row + span + 1, game.width)):
            steps = abs(row - own_row) + abs(col - own_col)
            if steps < nearest and cells[index_of(game, row, col)].owner != game.player:
                nearest, down, right = steps, row - own_row, col - own_col
    step = step_toward(game, cells, mind, down, right)
    return DOES_NOT_APPLY if step == HOLD else step


@inlined
def _enemy_holds_end_of_row(game: Header, cells: Cells) -> bool:
    enemy = enemy_of(game.player)
    return cells[index_of(game, row_of(game, game.active), (game.width - 1) * enemy)].owner == enemy


@compiled
def capture(game: Header, cells: Cells) -> int:
    """Take a cell of the enemy's home edge, or else head for the one in this row."""
    enemy = enemy_of(game.player)
    for direction in DIRECTIONS:
        target = neighbour(game, game.active, direction)
        if can_capture(game, cells, game.active, direction) and on_home_edge(
            game, cells, target, enemy
        ):
            return direction
    if _enemy_holds_end_of_row(game, cells) and can_enter(game, cells, forward(game.player)):
        return forward(game.player)
    return DOES_NOT_APPLY


@compiled
def attack(game: Header, cells: Cells, mind: Mind) -> int:
    """Take a neighbour: an intruder first, and then the weakest."""
    best, best_key = DOES_NOT_APPLY, (False, -math.inf, 0.0)
    for direction in DIRECTIONS:
        if can_capture(game, cells, game.active, direction):
            target = neighbour(game, game.active, direction)
            intrudes = _depth(game, target) < _home_columns(game)
            key = (intrudes, -cells[target].units, uniform(draw(mind)))
            if key > best_key:
                best, best_key = direction, key
    return best


@inlined
def _strongest_enemy_beside(game: Header, cells: Cells, index: int) -> float:
    strongest = 0.0
    for direction in DIRECTIONS:
        other = cells[neighbour(game, index, direction)]
        if other.owner == enemy_of(game.player):
            strongest = max(strongest, other.units)
    return strongest


@compiled
def sneak(game: Header, cells: Cells, mind: Mind) -> int:
    """With no enemy stack in reach, go on toward the enemy's rear, round any stronger stack."""
    in_reach = _strongest_enemy_beside(game, cells, game.active) > 0
    if in_reach or not _enemy_holds_end_of_row(game, cells):
        return DOES_NOT_APPLY
    aside = UP if below(draw(mind), 2) else DOWN
    for direction in (forward(game.player), aside, UP + DOWN - aside):
        if can_enter(game, cells, direction):
            there = neighbour(game, game.active, direction)
            force = cells[game.active].units + cells[there].units
            if _strongest_enemy_beside(game, cells, there) <= force:
                return direction
    return DOES_NOT_APPLY


@compiled
def choose(game: Header, cells: Cells, mind: Mind, kit: Kit) -> int:
    if cells[game.active].front_distance > ALARM:
        return step_to_front(game, cells, mind)
    moves = (
        defend_base(game, cells, mind),
        capture(game, cells),
        attack(game, cells, mind),
        sneak(game, cells, mind),
    )
    best, best_score = DOES_NOT_APPLY, -math.inf
    for scenario, move in enumerate(moves):
        if move != DOES_NOT_APPLY and score(mind, kit, scenario) > best_score:
            best, best_score = move, score(mind, kit, scenario)
    return step_to_front(game, cells, mind) if best == DOES_NOT_APPLY else best


BOT = Bot(
    "scenario",
    "Scores four scenarios (defend, capture, attack, sneak), with a personality for each game.",
    choose,
    ScenarioOptions,
)
