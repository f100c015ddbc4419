"""A record of the moves of a batch's games: `tape[slot, n]` is move `n` of that slot's game."""

from typing import Annotated, Protocol

import numpy as np

from gridwar_env.checks import InputError
from gridwar_env.core.batch import Rules
from gridwar_env.core.jit import inlined
from gridwar_env.core.state import Header, Records, record_dtype

MAX_MOVES = 5_000_000  # in one game
MAX_TAPE = 2**26  # a gigabyte, of which the system hands out only what is written to


class TapedMove(Protocol):
    fraction: Annotated[float, np.float64]
    direction: Annotated[int, np.int8]


MOVE = record_dtype(TapedMove)
NO_TAPE: Records = np.zeros((0, 0), MOVE)


def longest_game(rules: Rules) -> int:
    """In moves. A tape has room for that many, so that no kernel has to grow one."""
    moves = rules.size**2 * rules.max_rounds
    if moves > MAX_MOVES:
        raise InputError(
            f"a replay holds at most {MAX_MOVES:,} moves, so on {rules.size}x{rules.size} "
            f"max_rounds is at most {MAX_MOVES // rules.size**2:,}, not {rules.max_rounds:,}"
        )
    return moves


def most_taped_games(rules: Rules) -> int:
    return MAX_TAPE // longest_game(rules)


def new_tape(count: int, rules: Rules) -> Records:
    if count > most_taped_games(rules):
        raise InputError(
            f"at most {most_taped_games(rules):,} games on {rules} can be recorded at once, "
            f"not {count:,}"
        )
    return np.zeros((count, longest_game(rules)), MOVE)


@inlined
def moves_made(game: Header) -> int:
    return game.moves[0] + game.moves[1]


@inlined
def note(game: Header, tape: Records, slot: int, direction: int, fraction: float) -> None:
    """Call it before the move. If that is then refused, the next one takes its place."""
    if len(tape) and not game.over:
        move = tape[slot, moves_made(game)]
        move.direction, move.fraction = direction, fraction
