"""One action in each game of a batch, and all that it returns, in one pass over the games."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.core.batch import Batch
from gridwar_env.core.jit import inlined, specialised
from gridwar_env.core.memory import CACHE_LINE, SMALL_BOARD, prefetch
from gridwar_env.core.state import CELL, Cells, Header, Records, Seats
from gridwar_env.encoding.actions import Actions, Fractions, Masks, play_action, write_mask
from gridwar_env.encoding.observations import WRITERS, Observations
from gridwar_env.encoding.rewards import Numbers, standing
from gridwar_env.envs.options import EnvOptions

MAX_THREADS = 1024
_CELLS_A_LINE = CACHE_LINE // CELL.itemsize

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
    game: Header, cells: Cells, action: int, fractions: Fractions, weights: Numbers
) -> tuple[bool, float]:
    """Whether the action was masked, and player 0's reward."""
    before = standing(game, weights)
    masked = play_action(game, cells, action, fractions)
    return masked, standing(game, weights) - before


write: Any = None  # each kind of observation has a kernel of its own


def _step_games(
    first: int,
    end: int,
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
    for slot in range(first, end):
        game, cells = games[slot], boards[slot]
        if len(cells) <= SMALL_BOARD:
            for index in range(len(cells), 2 * len(cells), _CELLS_A_LINE):
                prefetch(cells, index)  # the next game's
        illegal[slot], reward = play_for_reward(game, cells, actions[slot], fractions, weights)
        rewards[slot, 0], rewards[slot, 1] = reward, 0.0 - reward
        terminated[slot], winners[slot], players[slot] = game.over, game.winner, game.player
        write(game, cells, game.player, observations[slot])
        write_mask(game, cells, game.player, masks[slot])


def step_games(batch: Batch, actions: Actions, options: EnvOptions, threads: int) -> Stepped:
    """Play checked actions. Each thread takes a run of the games, which share nothing."""
    count = len(batch)
    stepped = Stepped(
        *options.observer.room_for(count),
        np.empty(count, np.int8),
        np.empty((count, 2)),
        np.empty(count, np.bool_),
        np.empty(count, np.bool_),
        np.empty(count, np.int8),
    )
    kernel = specialised(_step_games, write=WRITERS[options.observer.kind])
    arrays = (batch.games, batch.boards, actions, options.shares, options.weights, *stepped)
    if threads == 1:
        kernel(0, count, *arrays)
        return stepped
    own, *others = itertools.pairwise(count * part // threads for part in range(threads + 1))
    pool = _helpers(os.getpid(), threads - 1)
    running = [pool.submit(kernel, *run, *arrays) for run in others]
    try:
        kernel(*own, *arrays)
        for future in running:
            future.result()
    finally:
        wait(running)  # after Ctrl-C too, no thread may go on playing
    return stepped


@cache
def _helpers(process: int, count: int) -> ThreadPoolExecutor:
    """By process, because a forked child has its parent's pool, and none of the threads."""
    return ThreadPoolExecutor(count, "gridwar")
