"""Actions and their masks. Action 0 holds, and `1 + 4*k + (direction - 1)` sends `fractions[k]`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit import inlined, kernel, unsigned
from gridwar_env.checks import InputError, real_number, shown, whole_number
from gridwar_env.game.game import Direction, Game, Move, batch_of
from gridwar_env.game.games import Batch
from gridwar_env.game.move_log import note
from gridwar_env.game.rounds import play
from gridwar_env.game.state import (
    DIRECTIONS,
    HOLD,
    LEFT,
    RIGHT,
    UP,
    Cells,
    EnvIds,
    Header,
    Records,
    stays_on_board,
)

MAX_FRACTIONS = 64

# This module avoids branches: under random play, the processor would guess each of them wrong.
_TO_OTHER_SIDE = np.array([0, 0, LEFT - RIGHT, 0, RIGHT - LEFT])

Actions = NDArray[np.int64]
Fractions = NDArray[np.float64]
Masks = NDArray[np.int8]


def checked_fractions(fractions: Any) -> tuple[float, ...]:
    if isinstance(fractions, np.ndarray):
        fractions = fractions.tolist()
    if not isinstance(fractions, tuple | list) or not 1 <= len(fractions) <= MAX_FRACTIONS:
        raise InputError(
            f"fractions must be a sequence of 1 to {MAX_FRACTIONS} numbers, such as (0.5, 1.0), "
            f"not {shown(fractions)}"
        )
    return tuple(real_number("each of fractions", each, 0, 1, above=True) for each in fractions)


def count_actions(fractions: tuple[float, ...] | Fractions) -> int:
    return 1 + len(DIRECTIONS) * len(fractions)


@kernel
def _first_outside(actions: Actions, choices: int) -> int:
    for place, action in enumerate(actions):
        if not 0 <= action < choices:
            return place
    return -1


def checked_actions(actions: ArrayLike, count: int, choices: int) -> Actions:
    """One action for each of `count` games, all inside the action space."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError(f"expected {count} actions, not {shown(actions)}") from None
    if array.shape != (count,):
        raise InputError(f"expected {count} actions in shape ({count},), not shape {array.shape}")
    if array.dtype.kind not in "iu":
        raise InputError(f"actions must be whole numbers, not {array.dtype}")
    checked = array.astype(np.int64)
    if (place := _first_outside(checked, choices)) >= 0:
        whole_number(f"the action at index {place}", array[place], 0, choices - 1)
    return checked


@inlined
def mirrored(player: int, direction: int) -> int:
    """Between the board's frame and the player's, either way: player 1 swaps left and right."""
    return direction + player * _TO_OTHER_SIDE[unsigned(direction)]


@inlined
def mirrored_col(header: Header, player: int, col: int) -> int:
    return col + player * (header.width - 1 - 2 * col)


@inlined
def decode(player: int, action: int, fractions: Fractions) -> tuple[int, float]:
    sends = int(action > 0)
    fraction = fractions[unsigned((action - sends) // 4)]
    return mirrored(player, sends + (action - sends) % 4), (1.0, fraction)[sends]


@inlined
def write_mask(header: Header, cells: Cells, player: int, mask: Masks) -> None:
    """Hold is always allowed, and is all that is allowed off-turn or after the end."""
    to_move = (header.player == player) & (not header.over)
    mask[0] = 1
    for direction in range(UP, LEFT + 1):
        mask[direction] = to_move & stays_on_board(header, cells, mirrored(player, direction))
    for action in range(LEFT + 1, len(mask)):
        mask[action] = mask[action - 4]


@inlined
def is_masked(header: Header, cells: Cells, action: int, fractions: Fractions) -> bool:
    if header.over:
        return action != 0
    return not stays_on_board(header, cells, decode(header.player, action, fractions)[0])


@inlined
def _move_of(header: Header, masked: bool, action: int, fractions: Fractions) -> tuple[int, float]:
    return decode(header.player, action * (not masked), fractions)


@inlined
def play_action(header: Header, cells: Cells, action: int, fractions: Fractions) -> bool:
    """Play an action, or hold if it is masked, and return whether it was."""
    masked = is_masked(header, cells, action, fractions)
    direction, fraction = _move_of(header, masked, action, fractions)
    play(header, cells, direction, fraction)
    return masked


@kernel
def _play_actions(
    games: Records,
    boards: Records,
    env_ids: EnvIds,
    actions: Actions,
    fractions: Fractions,
    masked: NDArray[np.bool_],
) -> None:
    for place, env_id in enumerate(env_ids):
        masked[place] = play_action(games[env_id], boards[env_id], actions[place], fractions)


@inlined
def note_action(
    header: Header, cells: Cells, move_log: Records, env_id: int, action: int, fractions: Fractions
) -> None:
    masked = is_masked(header, cells, action, fractions)
    direction, fraction = _move_of(header, masked, action, fractions)
    note(header, move_log, env_id, direction, fraction)


@kernel
def _note_actions(
    games: Records,
    boards: Records,
    move_log: Records,
    env_ids: EnvIds,
    actions: Actions,
    fractions: Fractions,
) -> None:
    for place, env_id in enumerate(env_ids):
        note_action(games[env_id], boards[env_id], move_log, env_id, actions[place], fractions)


@kernel
def _first_masked(
    games: Records, boards: Records, env_ids: EnvIds, actions: Actions, fractions: Fractions
) -> int:
    for place, env_id in enumerate(env_ids):
        if is_masked(games[env_id], boards[env_id], actions[place], fractions):
            return place
    return -1


def _refuse_masked(batch: Batch, env_ids: EnvIds, actions: Actions, fractions: Fractions) -> None:
    place = _first_masked(batch.games, batch.boards, env_ids, actions, fractions)
    if place >= 0:
        where = f" in slot {env_ids[place]}" if len(batch) > 1 else ""
        why = "the game is over" if batch.games["over"][env_ids[place]] else "it leaves the board"
        raise InputError(f"action {actions[place]}{where} is masked ({why}), and strict=True")


def admit_actions(
    batch: Batch, env_ids: EnvIds, actions: Actions, fractions: Fractions, strict: bool
) -> None:
    """Before checked actions are played: refuse them all, or put them on any tape."""
    if strict:
        _refuse_masked(batch, env_ids, actions, fractions)
    if len(batch.move_log):
        _note_actions(batch.games, batch.boards, batch.move_log, env_ids, actions, fractions)


def play_actions(
    batch: Batch, env_ids: EnvIds, actions: Actions, fractions: Fractions, strict: bool
) -> NDArray[np.bool_]:
    """Play checked actions, and return which were masked. If `strict` refuses one, play none."""
    admit_actions(batch, env_ids, actions, fractions, strict)
    masked = np.empty(len(env_ids), np.bool_)
    _play_actions(batch.games, batch.boards, env_ids, actions, fractions, masked)
    return masked


def to_move(game: Game, action: int, fractions: tuple[float, ...] = (1.0,)) -> Move:
    """The move that an env with these fractions makes of an action by `game.player`.

    As in an env, a masked action holds.
    """
    batch = batch_of(game)
    shares = np.array(checked_fractions(fractions))
    action = whole_number("action", action, 0, count_actions(shares) - 1)
    if is_masked(batch.games[0], batch.boards[0], action, shares):
        return Move(Direction.HOLD)
    direction, fraction = decode(game.player, action, shares)
    return Move(Direction(direction), float(fraction))


def to_action(game: Game, move: Move, fractions: tuple[float, ...]) -> int:
    """Undoes `to_move`."""
    direction, fraction = move
    if direction == HOLD:
        return 0
    if direction not in game.legal_directions():
        raise InputError(f"{direction.name} from {game.active} leaves the board")
    if fraction not in fractions:
        raise InputError(f"it sends {fraction:g} of a stack, and fractions is {fractions}")
    return 4 * fractions.index(fraction) + int(mirrored(game.player, direction))
