"""Observations and masks, for one game or a batch."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import direct, kernel, specialised
from gridwar_env._jit.buffers import aligned_floats
from gridwar_env.checks import one_of
from gridwar_env.encoding import board, local
from gridwar_env.encoding.actions import Masks, checked_fractions, count_actions, write_mask
from gridwar_env.game.game import Game, batch_of
from gridwar_env.game.games import Batch
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import EnvIds, Records, Seats

KINDS = ("board", "local")
STATE = "state"  # the board without fog, which only a critic may see

_BOUNDS = {"board": board.bounds, "local": local.bounds, STATE: board.bounds}
WRITERS = {"board": board.write, "local": local.write, STATE: board.write_without_fog}

Observations = NDArray[np.float32]
_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.int8)

write: Any = None  # each kind's kernel has its own


def _observe(
    games: Records,
    boards: Records,
    env_ids: EnvIds,
    players: Seats,
    observations: Observations,
    masks: Masks,
) -> None:
    for place, env_id in enumerate(env_ids):
        write(games[env_id], boards[env_id], players[place], observations[place])
        write_mask(games[env_id], boards[env_id], players[place], masks[place])


def _observe_one(
    games: Records, boards: Records, player: int, observation: Observations, mask: Masks
) -> None:
    write(games[0], boards[0], player, observation.reshape(-1))
    write_mask(games[0], boards[0], player, mask)


@kernel
def _write_masks(games: Records, boards: Records, players: Seats, masks: Masks) -> None:
    for env_id, player in enumerate(players):
        write_mask(games[env_id], boards[env_id], player, masks[env_id])


class Observer:
    """Makes new observations and masks of one kind, for boards of one size. See `observer`."""

    def __init__(self, kind: str, size: int, actions: int) -> None:
        self.kind, self.size, self.actions = kind, size, actions
        self.low, self.high = _BOUNDS[kind](size)
        self.shape: tuple[int, ...] = self.low.shape
        self.length = math.prod(self.shape)
        self._many = specialised(_observe, write=WRITERS[kind])

    def __reduce__(self) -> tuple[Any, ...]:
        return observer, (self.kind, self.size, self.actions)

    def many(self, batch: Batch, env_ids: EnvIds, players: Seats) -> tuple[Observations, Masks]:
        """What `players[i]` sees of the game in `env_ids[i]`."""
        observations = aligned_floats(len(env_ids) * self.length).reshape(-1, self.length)
        masks = np.empty((len(env_ids), self.actions), np.int8)
        self._many(batch.games, batch.boards, env_ids, players, observations, masks)
        return observations.reshape(-1, *self.shape), masks

    def one(self, batch: Batch, player: int) -> tuple[Observations, Masks]:
        """What `player` sees of the batch's first game."""
        observation, mask = np.empty(self.shape, _FLOAT), np.empty(self.actions, _BYTE)
        self._one(batch.games, batch.boards, player, observation, mask)
        return observation, mask

    @cached_property
    def _one(self) -> Callable[..., None]:
        batch, outputs = Batch(1, Rules()), (np.empty(self.shape, _FLOAT), np.empty(1, _BYTE))
        own = specialised(_observe_one, write=WRITERS[self.kind])
        return direct(own, batch.games, batch.boards, 0, *outputs)

    def masks(self, batch: Batch, players: Seats) -> Masks:
        masks = np.empty((len(batch), self.actions), np.int8)
        _write_masks(batch.games, batch.boards, players, masks)
        return masks


@cache
def observer(kind: str, size: int, actions: int) -> Observer:
    return Observer(kind, size, actions)


def observe(
    game: Game, observation: str = "local", fractions: tuple[float, ...] = (1.0,)
) -> tuple[Observations, Masks]:
    """The observation and mask that an env with these options shows `game.player`."""
    batch = batch_of(game)
    kind = one_of("observation", observation, KINDS)
    actions = count_actions(checked_fractions(fractions))
    return observer(kind, game.size, actions).one(batch, game.player)
