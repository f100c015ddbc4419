"""Plays taped moves again."""

from gridwar_env._jit import kernel
from gridwar_env.checks import InputError
from gridwar_env.game.game import play_checked
from gridwar_env.game.games import Batch
from gridwar_env.game.move_log import moves_made
from gridwar_env.game.rounds import play
from gridwar_env.game.state import Records, stays_on_board


@kernel
def _play_back(games: Records, boards: Records, moves: Records, last_round: int) -> bool:
    """Return whether every move that it came to was legal."""
    game, cells = games[0], boards[0]
    while moves_made(game) < len(moves) and game.round_number <= last_round:
        move = moves[moves_made(game)]
        if game.over or not stays_on_board(game, cells, move.direction):
            return False
        play(game, cells, move.direction, move.fraction)
    return True


def step_of(batch: Batch) -> int:
    """How many moves the batch's one game has made."""
    return int(moves_made(batch.games[0]))


def play_back(batch: Batch, moves: Records, last_round: int | None = None) -> None:
    """Play those of a game's `moves` that it has not yet made, up to the end of `last_round`.

    Their directions and fractions must be in range.
    """
    if not _play_back(batch.games, batch.boards, moves, last_round or batch.rules.max_rounds):
        step = step_of(batch)
        try:
            play_checked(batch, 0, moves["direction"][step], moves["fraction"][step])
        except InputError as error:
            raise InputError(f"move {step + 1:,} cannot be played: {error}") from None
