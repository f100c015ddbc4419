"""Single steps of the active stack."""

from gridwar_env.bots.mind import Mind, draw
from gridwar_env.core.activation import count_retreats
from gridwar_env.core.combat import force_to_beat
from gridwar_env.core.front import nears_front
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import (
    DIRECTIONS,
    DOWN,
    HOLD,
    LEFT,
    RIGHT,
    UP,
    Cells,
    Header,
    enemy_of,
    neighbour,
)
from gridwar_env.core.streams import uniform


@inlined
def force_to_take(game: Header, cells: Cells, target: int) -> float:
    return force_to_beat(cells[target].units, count_retreats(game, cells, target) > 0)


@inlined
def can_capture(game: Header, cells: Cells, source: int, direction: int) -> bool:
    """Whether the whole stack in `source` would take its neighbour."""
    target = neighbour(game, source, direction)
    is_enemy = cells[target].owner == enemy_of(cells[source].owner)
    return is_enemy and cells[source].units > force_to_take(game, cells, target)


@inlined
def can_enter(game: Header, cells: Cells, direction: int) -> bool:
    is_own = cells[neighbour(game, game.active, direction)].owner == game.player
    return is_own or can_capture(game, cells, game.active, direction)


@inlined
def _ease(game: Header, cells: Cells, mind: Mind, direction: int) -> float:
    """Above 0. A pending cell comes first, since the stack moves again from there."""
    return 1 + cells[neighbour(game, game.active, direction)].pending + uniform(draw(mind))


@compiled
def step_toward(game: Header, cells: Cells, mind: Mind, down: int, right: int) -> int:
    """A step that nears the cell at this offset without losing a fight, or else `HOLD`."""
    best, best_ease = HOLD, 0.0
    for offset, back, on in ((down, UP, DOWN), (right, LEFT, RIGHT)):
        direction = on if offset > 0 else back
        if offset != 0 and can_enter(game, cells, direction):
            ease = _ease(game, cells, mind, direction)
            if ease > best_ease:
                best, best_ease = direction, ease
    return best


@compiled
def step_to_front(game: Header, cells: Cells, mind: Mind) -> int:
    """A step over own land toward the nearest enemy cell, or `HOLD` once beside it."""
    best, best_ease = HOLD, 0.0
    if cells[game.active].front_distance > 1:
        for direction in DIRECTIONS:
            if nears_front(game, cells, game.active, direction):
                ease = _ease(game, cells, mind, direction)
                if ease > best_ease:
                    best, best_ease = direction, ease
    return best
