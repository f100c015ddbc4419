"""An observation of the user's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit import kernel, signed, unsigned
from gridwar_env._jit.buffers import pooled
from gridwar_env.checks import InputError, shown
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.chance import censor
from gridwar_env.game.games import Games
from gridwar_env.game.grid import index_of
from gridwar_env.game.state import CELL, EnvIds, Seats, States, copy_row, unpack

_GRIDS = ("owner", "units", "supplied", "pending")


@dataclass(frozen=True, eq=False)
class Encoder:
    """An observation of your own. Pass it as `observation=` to an env or to `observe`.

    Args:
        function: `function(games, players)` returns what `players[i]` sees of `games[i]`, in shape
            `(len(games), *space.shape)`. `games` is a `GameBatch` of any length, in the board's
            frame. It is a copy without the hidden order, and under fog its unseen stacks are 0.
            Its `visible`, `belief` and `events` are those of `players`.
        space: The space of one observation, such as a `Box`. Observations get its dtype.

    Raises:
        ValueError: If the space has no single shape, as a `Dict` has none.

    Example:
        >>> from gymnasium.spaces import Box
        >>> stacks = gw.Encoder(lambda games, players: games.units, Box(0, np.inf, (8, 8)))
        >>> gw.BatchEnv(16, observation=stacks).reset(seed=0).observation.shape
        (16, 8, 8)
    """

    function: Callable[[GameBatch, Seats], ArrayLike]
    space: gymnasium.Space[Any]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"an Encoder needs a function, not {shown(self.function)}")
        if not isinstance(self.space, gymnasium.Space) or self.space.shape is None:
            raise InputError(
                f"an Encoder's space must have one shape, as a Box does, not {shown(self.space)}"
            )


@kernel
def _censor(states: States, env_ids: EnvIds, players: Seats, copies: States, grids: Any) -> None:
    """Copy, censor and read each game in turn, while it is in the processor's cache."""
    owner, units, supplied, pending = grids
    at = 0
    for place, player in enumerate(players):
        copy_row(states, env_ids[place], copies, place)
        header, cells = unpack(copies, place)
        censor(header, cells, player)
        for row in range(header.rows):
            first = index_of(header, row, 0)
            for index in range(first, first + signed(header.cols)):
                cell, to, at = cells[unsigned(index)], unsigned(at), at + 1
                owner[to], units[to] = cell.owner, cell.units
                supplied[to], pending[to] = cell.supplied, cell.pending


def encode(encoder: Encoder, games: Games, env_ids: EnvIds, players: Seats) -> NDArray[Any]:
    states = pooled((count := len(env_ids), games._states.shape[1]), games._states.dtype)
    known = GameBatch._holding(states, games._rules)
    known._grids = grids = {name: pooled((count, *games.shape), CELL[name]) for name in _GRIDS}
    _censor(games._states, env_ids, players, states, tuple(map(np.ravel, grids.values())))
    given = np.asarray(encoder.function(known, players.copy()))
    if given.shape != (wanted := (count, *(encoder.space.shape or ()))):
        raise InputError(f"the encoder must return shape {wanted}, not {given.shape}")
    observations = pooled(wanted, np.dtype(encoder.space.dtype))
    observations[:] = given  # a copy, as the function may well fill one buffer again and again
    return observations
