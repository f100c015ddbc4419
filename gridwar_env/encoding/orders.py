"""A player's orders for a round: an action for every cell, row by row, in its own frame."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from gridwar_env._jit import Records, kernel
from gridwar_env.checks import InputError, prefixed, whole_numbers
from gridwar_env.game.actions import Actions, Fractions, Masks, play_action
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.chance import advance
from gridwar_env.game.events import clear_events
from gridwar_env.game.grid import col_of, index_of, row_of
from gridwar_env.game.moves import DOWN, LEFT, RIGHT, UP, mirrored_col
from gridwar_env.game.rounds import take_next_turn, wait_for_chance
from gridwar_env.game.state import NOWHERE, Flags, States, is_open, unpack
from gridwar_env.game.witness import begin_memories


class OrderSpace(gymnasium.spaces.MultiDiscrete):
    """A `MultiDiscrete` whose `sample` also takes the env's mask, an array with a row per cell."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        return (self.np_random.random((len(self.nvec), self.nvec[0])) + mask).argmax(axis=1)


def order_mask(open_cells: Flags, actions: int) -> Masks:
    """The mask of orders. A cell may change owner before its turn, so only the map restricts it."""
    mask, near = np.ones((*open_cells.shape, actions), np.int8), np.pad(open_cells, 1)
    beside = {
        UP: near[:-2, 1:-1],
        DOWN: near[2:, 1:-1],
        LEFT: near[1:-1, :-2],
        RIGHT: near[1:-1, 2:],
    }
    for direction, is_free in beside.items():
        mask[:, :, direction::4] = (open_cells & is_free)[:, :, None]
    return mask.reshape(-1, actions)


def checked_orders(
    agent: str, orders: ArrayLike, shape: tuple[int, int], mask: Masks, strict: bool
) -> Actions:
    """Check one agent's orders, which may be flat or a grid of the board's `shape`."""
    with prefixed(f"in the orders of {agent}: "):
        if getattr(orders, "shape", None) == shape:
            orders = np.asarray(orders).ravel()
        checked = whole_numbers("action", orders, (len(mask),), 0, mask.shape[1] - 1)
    if strict and len(masked := np.flatnonzero(mask[np.arange(len(mask)), checked] == 0)):
        cell = divmod(int(masked[0]), shape[1])
        raise InputError(
            f"order {checked[masked[0]]} of {agent} for its cell {cell} is masked "
            "(it leaves the board or meets a mountain), and strict=True"
        )
    return checked


@kernel
def _play_round(
    states: States, log: Records, orders: Actions, fractions: Fractions, masked: Flags
) -> None:
    header, cells = unpack(states, 0)
    round_number, header.keeps_events = header.round_number, True
    while header.round_number == round_number and not header.over:
        if header.afterstate and not take_next_turn(header, cells):
            wait_for_chance(header, cells)
            continue
        player, row = header.player, row_of(header, header.active)
        col = mirrored_col(header, player, col_of(header, header.active))
        action = orders[player, row * header.cols + col]
        masked[player] |= play_action(states, log, 0, action, fractions, False)
    header.keeps_events = False


def play_round(game: GameBatch, orders: Actions, fractions: Fractions) -> tuple[Flags, GameBatch]:
    """Play a round of checked orders, and return by player whether a masked order was played.

    Also return a copy from before any turn of the next round, with all of this round's events.
    """
    masked = np.zeros(2, np.bool_)
    _play_round(game._states, game._log, orders, fractions, masked)
    reopen((between := game.copy())._states, False)
    if not between.over.item():
        clear_events(game)
    advance(game._states)
    return masked, between


@kernel
def reopen(states: States, whole_round: bool) -> None:
    """Turn a game back into an afterstate, which does not tell the players who is first to act.

    With `whole_round`, the empty cells that were skipped on the way are pending again too.
    """
    header, cells = unpack(states, 0)
    active, header.afterstate = NOWHERE if header.afterstate else header.active, True
    for index, cell in enumerate(cells):
        if header.over:
            cell.pending = False
        elif is_open(cell) and (whole_round or index == active):
            header.pending += not cell.pending
            cell.pending = True
    header.active, header.player = index_of(header, 0, 0), 0
    if active != NOWHERE:
        begin_memories(header, cells, not whole_round)
