"""A player's orders for a round: an action for every cell, row by row, in its own frame."""

import math
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit import kernel
from gridwar_env.checks import InputError
from gridwar_env.encoding.actions import (
    Actions,
    Fractions,
    Masks,
    checked_actions,
    mirrored_col,
    note_action,
    play_action,
)
from gridwar_env.game.games import Batch
from gridwar_env.game.state import DOWN, LEFT, RIGHT, UP, Records, col_of, row_of


class OrderSpace(gymnasium.spaces.MultiDiscrete):
    """Its `sample` also takes the mask as the env gives it: one array, with a row for each cell."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        return (self.np_random.random((len(self.nvec), self.nvec[0])) + mask).argmax(axis=1)


def order_mask(size: int, actions: int) -> Masks:
    """Any cell may be the player's by its turn, so only the edges forbid an order."""
    mask = np.ones((size, size, actions), np.int8)
    mask[0, :, UP::4] = mask[-1, :, DOWN::4] = mask[:, 0, LEFT::4] = mask[:, -1, RIGHT::4] = 0
    return mask.reshape(-1, actions)


def checked_orders(agent: str, orders: ArrayLike, mask: Masks, strict: bool) -> Actions:
    """They may also come as a grid."""
    size = math.isqrt(len(mask))
    try:
        if getattr(orders, "shape", None) == (size, size):
            orders = np.asarray(orders).ravel()
        checked = checked_actions(orders, *mask.shape)
    except InputError as error:
        raise InputError(f"in the orders of {agent}: {error}") from None
    if strict and len(masked := np.flatnonzero(mask[np.arange(len(mask)), checked] == 0)):
        raise InputError(
            f"order {checked[masked[0]]} of {agent} for its cell {divmod(int(masked[0]), size)} "
            "is masked (it leaves the board), and strict=True"
        )
    return checked


@kernel
def _play_round(
    games: Records,
    boards: Records,
    move_log: Records,
    orders: Actions,
    fractions: Fractions,
    masked: NDArray[np.bool_],
) -> None:
    game, cells, round_number = games[0], boards[0], games[0].round_number
    while game.round_number == round_number and not game.over:
        player, col = game.player, col_of(game, game.active)
        own_col = mirrored_col(game, player, col)
        action = orders[player, row_of(game, game.active) * game.width + own_col]
        note_action(game, cells, move_log, 0, action, fractions)
        masked[player] |= play_action(game, cells, action, fractions)


def play_round(batch: Batch, orders: Actions, fractions: Fractions) -> NDArray[np.bool_]:
    """Play both players' checked orders, and return for each whether a masked one came up."""
    masked = np.zeros(2, np.bool_)
    _play_round(batch.games, batch.boards, batch.move_log, orders, fractions, masked)
    return masked
