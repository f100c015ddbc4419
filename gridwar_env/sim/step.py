"""One action in each game of a batch, and all that it returns, in one pass over the games."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import direct, inlined, specialised
from gridwar_env._jit.buffers import (
    CACHE_LINE,
    STREAM_FLOATS,
    BufferPool,
    aligned_floats,
    end_streams,
    prefetch,
    stream,
)
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.encoding.actions import Actions, Fractions, Masks, play_action, write_mask
from gridwar_env.encoding.observations import WRITERS, Observations
from gridwar_env.encoding.rewards import Numbers, standing
from gridwar_env.game.games import Batch
from gridwar_env.game.state import CELL, Cells, Header, Records, Seats
from gridwar_env.sim.options import EnvOptions

MAX_THREADS = 1024
_SHORTEST_RUN = 256  # games

# A batch with more numbers in its observations outgrows the cache. Each is then written into a
# draft, and streamed out from there. What the cache does have to hold is asked for early.
_STREAM_ABOVE = 2**20
_GAMES_AHEAD, _FLOATS_AHEAD, _CELLS_AHEAD = 2, 2048, 144
_FLOATS_A_LINE, _CELLS_A_LINE = CACHE_LINE // 4, CACHE_LINE // CELL.itemsize

Flags = NDArray[np.bool_]


class Stepped(NamedTuple):
    """A row for each game. A finished one has not yet restarted."""

    observations: Observations
    masks: Masks
    players: Seats
    rewards: Numbers
    terminated: Flags
    illegal: Flags
    winners: Seats


@inlined
def play_for_reward(
    header: Header, cells: Cells, action: int, fractions: Fractions, weights: Numbers
) -> tuple[bool, float]:
    """Whether the action was masked, and player 0's reward."""
    before = standing(header, weights)
    masked = play_action(header, cells, action, fractions)
    return masked, standing(header, weights) - before


write: Any = None  # each kind of observation has a kernel of its own


def _step_games(
    first: int,
    end: int,
    draft: Observations,
    games: Records,
    boards: Records,
    actions: Actions,
    fractions: Fractions,
    weights: Numbers,
    observations: Observations,
    masks: Masks,
    players: Seats,
    rewards: Numbers,
    terminated: Flags,
    illegal: Flags,
    winners: Seats,
) -> None:
    """It takes the fields of `Stepped` one by one, as Numba is slow to look into a named tuple."""
    for env_id in range(first, end):
        game, cells = games[env_id], boards[env_id]
        illegal[env_id], reward = play_for_reward(game, cells, actions[env_id], fractions, weights)
        rewards[env_id, 0], rewards[env_id, 1] = reward, 0.0 - reward
        terminated[env_id], winners[env_id], players[env_id] = game.over, game.winner, game.player
        own = observations[env_id]
        if len(draft):
            for index in range(0, len(cells) if len(cells) <= _CELLS_AHEAD else 0, _CELLS_A_LINE):
                prefetch(cells, _GAMES_AHEAD * len(cells) + index)
        else:
            for place in range(0, min(len(own), _FLOATS_AHEAD), _FLOATS_A_LINE):
                prefetch(own, _GAMES_AHEAD * len(own) + place)
        write(game, cells, game.player, draft if len(draft) else own)
        if len(draft):
            stream(draft, own)
        write_mask(game, cells, game.player, masks[env_id])
    end_streams()


class Stepper(OwnsArrays):
    """Each thread takes the next run of games when it is free. The games share nothing."""

    def __init__(self, batch: Batch, options: EnvOptions, threads: int) -> None:
        self._batch, self._options = batch, options
        threads, length = min(threads, len(batch)), options.observer.length
        streams = len(batch) * length > _STREAM_ABOVE and length % STREAM_FLOATS == 0
        self._drafts = tuple(aligned_floats(length * streams) for _ in range(threads))
        self._runs = list(_runs(len(batch), threads))
        self._buffers = BufferPool((len(batch), *options.observer.shape))
        self._kernel: Callable[..., None] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernel": None}

    def step(self, actions: Actions) -> Stepped:
        """Play checked actions."""
        batch, options, count = self._batch, self._options, len(actions)
        stepped = Stepped(
            self._buffers.take(),
            np.empty((count, options.actions), np.int8),
            np.empty(count, np.int8),
            np.empty((count, 2)),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
            np.empty(count, np.int8),
        )
        outputs = (stepped.observations.reshape(count, -1), *stepped[1:])
        arrays = (batch.games, batch.boards, actions, options.shares, options.weights, *outputs)
        if self._kernel is None:
            own = specialised(_step_games, write=WRITERS[options.observer.kind])
            self._kernel = direct(own, 0, count, self._drafts[0], *arrays)
        if len(self._drafts) == 1:
            self._kernel(0, count, self._drafts[0], *arrays)
        else:
            self._in_threads(self._kernel, arrays)
        return stepped

    def _in_threads(self, kernel: Callable[..., None], arrays: tuple[Any, ...]) -> None:
        runs = deque(self._runs)

        def work(draft: Observations) -> None:
            while True:
                try:
                    first, end = runs.popleft()
                except IndexError:
                    return
                kernel(first, end, draft, *arrays)

        own, *others = self._drafts
        running = []
        try:
            for draft in others:
                running.append(_helpers(os.getpid()).submit(work, draft))
            work(own)
        finally:  # after Ctrl-C too, or a reset would meet threads that still play
            for future in running:
                future.result()


def _runs(count: int, threads: int) -> Iterator[tuple[int, int]]:
    """Ever shorter, so that the threads finish together even if one starts late."""
    first, shortest = 0, min(_SHORTEST_RUN, math.ceil(count / threads))
    while first < count:
        end = min(count, first + max(shortest, (count - first) // (2 * threads)))
        yield first, end
        first = end


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """It starts threads as they are needed. A forked child has none of them, so it gets its own."""
    return ThreadPoolExecutor(MAX_THREADS, "gridwar")
