"""Actions and their masks. Action 0 holds, and `1 + 4*k + (direction - 1)` sends `fractions[k]`.

This module avoids branches: under random play, the processor would mispredict them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records, inlined, kernel, unsigned
from gridwar_env.checks import InputError, listed, positive_number, whole_number
from gridwar_env.game.game import Game, at_decision, checked_game, why_illegal
from gridwar_env.game.games import Games, headers_of, holds_terrain
from gridwar_env.game.grid import is_legal
from gridwar_env.game.move_log import record_move
from gridwar_env.game.moves import DIRECTIONS, HOLD, LEFT, UP, Direction, Move, mirrored
from gridwar_env.game.rounds import play
from gridwar_env.game.state import Cells, EnvIds, Flags, Header, States, is_to_move, unpack

MAX_FRACTIONS = 64
WHOLE_STACKS = (1.0,)  # as fractions

Actions = NDArray[np.int64]
Fractions = NDArray[np.float64]
Masks = NDArray[np.int8]


def checked_fractions(fractions: Any) -> tuple[float, ...]:
    given = fractions.tolist() if isinstance(fractions, np.ndarray) else fractions
    return listed("fractions", given, 1, MAX_FRACTIONS, positive_number, 1)


def count_actions(fractions: tuple[float, ...] | Fractions) -> int:
    return 1 + len(DIRECTIONS) * len(fractions)


@inlined
def decode(player: int, action: int, fractions: Fractions) -> tuple[int, float]:
    sends = int(action > 0)
    fraction = fractions[unsigned((action - sends) // 4)]
    return mirrored(player, sends + (action - sends) % 4), (1.0, fraction)[sends]


@inlined
def write_mask(header: Header, cells: Cells, player: int, mask: Masks) -> None:
    """Hold is always allowed, and is all that is allowed off-turn or after the end."""
    to_move = is_to_move(header, player)
    mask[0] = 1
    for direction in range(UP, LEFT + 1):
        mask[direction] = to_move & is_legal(header, cells, mirrored(player, direction))
    for action in range(LEFT + 1, len(mask)):
        mask[action] = mask[action - 4]


@inlined
def is_masked(header: Header, cells: Cells, action: int, fractions: Fractions) -> bool:
    if header.over:
        return action != 0
    return not is_legal(header, cells, decode(header.player, action, fractions)[0])


@inlined
def play_action(
    states: States, log: Records, env_id: int, action: int, fractions: Fractions, advance: bool
) -> bool:
    """Play an action, or hold if it is masked. Return whether it was masked.

    A finished game is left unchanged.
    """
    header, cells = unpack(states, env_id)
    masked = is_masked(header, cells, action, fractions)
    if not header.over:
        direction, fraction = decode(header.player, action * (not masked), fractions)
        record_move(header, log, env_id, direction, fraction)
        play(header, cells, direction, fraction, advance)
    return masked


@kernel
def _play_actions(
    states: States,
    log: Records,
    env_ids: EnvIds,
    actions: Actions,
    fractions: Fractions,
    advance: bool,
    masked: Flags,
) -> None:
    for place, env_id in enumerate(env_ids):
        masked[place] = play_action(states, log, env_id, actions[place], fractions, advance)


def play_actions(
    games: Games, env_ids: EnvIds, actions: Actions, fractions: Fractions, advance: bool = True
) -> Flags:
    """Play checked actions, and return which were masked."""
    masked = np.empty(len(env_ids), np.bool_)
    _play_actions(games._states, games._log, env_ids, actions, fractions, advance, masked)
    return masked


@kernel
def _first_masked(states: States, env_ids: EnvIds, actions: Actions, fractions: Fractions) -> int:
    for place, env_id in enumerate(env_ids):
        header, cells = unpack(states, env_id)
        if is_masked(header, cells, actions[place], fractions):
            return place
    return -1


def refuse_masked(games: Games, env_ids: EnvIds, actions: Actions, fractions: Fractions) -> None:
    """Raise if any of the checked actions is masked. This implements `strict=True`."""
    if (place := _first_masked(games._states, env_ids, actions, fractions)) >= 0:
        over = headers_of(games)["over"]
        where = f" in env {env_ids[place]}" if len(over) > 1 else ""
        why = (
            "the game is over"
            if over[env_ids[place]]
            else "it leaves the board" + " or enters a mountain" * holds_terrain(games)
        )
        raise InputError(f"action {actions[place]}{where} is masked ({why}), and strict=True")


def to_move(game: Game, action: int, fractions: tuple[float, ...] = WHOLE_STACKS) -> Move:
    """Turn an env's action into a move in the board's frame.

    Args:
        game: The game, whose player to move takes the action.
        action: The action, in that player's frame.
        fractions: The shares of a stack that the env's actions send.

    Returns:
        The move. As in an env, a masked action holds.

    Raises:
        ValueError: For an action outside the action space, or a game in an afterstate.

    Example:
        >>> game = gw.Game.from_position([[0, 1], [0, 1]], [[0, 3], [0, 0]], active=(0, 1))
        >>> gw.to_move(game, 2).direction.name  # towards the enemy, which for player 1 is left
        'LEFT'
    """
    shares = np.array(checked_fractions(fractions))
    action = whole_number("action", action, 0, count_actions(shares) - 1)
    if checked_game(game).over:
        return Move(Direction.HOLD)
    way, fraction = decode(at_decision(game).player, action, shares)
    is_legal = way in game.legal_directions()
    return Move(Direction(way), float(fraction)) if is_legal else Move(Direction.HOLD)


def to_action(game: Game, move: Move, fractions: tuple[float, ...]) -> int:
    """The action for a move: the inverse of `to_move`."""
    direction, fraction = move
    if direction == HOLD:
        return 0
    if direction not in game.legal_directions():
        raise InputError(why_illegal(game, direction))
    if fraction not in fractions:
        raise InputError(f"it sends {fraction:g} of a stack, and fractions is {fractions}")
    return 4 * fractions.index(fraction) + int(mirrored(game.player, direction))
