"""Directions, as numbers for kernels and as names for users, and moves."""

from enum import IntEnum
from typing import NamedTuple

from gridwar_env._jit import inlined
from gridwar_env.checks import InputError, real_number, shown, whole_number
from gridwar_env.game.state import enemy_of

HOLD, UP, RIGHT, DOWN, LEFT = range(5)
DIRECTIONS = (UP, RIGHT, DOWN, LEFT)


class Direction(IntEnum):
    HOLD = HOLD
    UP = UP
    RIGHT = RIGHT
    DOWN = DOWN
    LEFT = LEFT


class Move(NamedTuple):
    """What an agent returns. `game.move(*move)` plays it."""

    direction: Direction
    fraction: float = 1.0


@inlined
def forward(player: int) -> int:
    """The direction of the enemy's home edge."""
    return RIGHT + player * (LEFT - RIGHT)


@inlined
def homeward(player: int) -> int:
    return forward(enemy_of(player))


def checked_parts(direction: object, fraction: object) -> tuple[int, float]:
    way = whole_number("direction", direction, HOLD, LEFT)
    return way, real_number("fraction", fraction, 0, 1, above=True)


def given_move(move: object, demand: str) -> Move:
    """A user's `Move`, pair or bare `Direction`. `demand` begins the refusal of anything else."""
    if isinstance(move, Direction):
        return Move(move)
    if not isinstance(move, tuple | list) or len(move) != 2:
        raise InputError(f"{demand} a Move, not {shown(move)}")
    way, share = checked_parts(*move)
    return Move(Direction(way), share)
