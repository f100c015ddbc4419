"""The compiled part of a step: act, reward and observe, in one pass over the games."""

import math
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from gridwar_env._jit import Records, bound, brief, inlined, kernel, signed, specialised
from gridwar_env._jit.buffers import BufferPool, aligned_zeros
from gridwar_env._jit.cpu_cache import CACHE_LINE, STREAM_FLOATS, end_streams, prefetch, stream
from gridwar_env.encoding.observations import FLOAT, Observations, Observer
from gridwar_env.encoding.rewards import Numbers, pay, potential
from gridwar_env.game.actions import Actions, Fractions, Masks, play_action, write_mask
from gridwar_env.game.moves import DOWN
from gridwar_env.game.rounds import order_at
from gridwar_env.game.state import (
    BOTH,
    CELLS_START,
    EnvIds,
    Flags,
    Seats,
    States,
    enemy_of,
    is_to_move,
    unpack,
)

NO_ACTION = -1  # compute the rewards without a move
_NO_ACTIONS = np.zeros(0, np.int64)
_BYTE, _FLAG = np.dtype(np.int8), np.dtype(np.bool_)
MAX_THREADS = 1024
_SHORTEST_RUN = 256  # games

# Above this many floats, a batch's observations outgrow the cache. Each observation is then written
# to a scratch buffer (`draft`), and copied out with non-temporal stores. The states are prefetched.
_STREAM_ABOVE = 2**20
_GAMES_AHEAD, _FLOATS_AHEAD, _BYTES_AHEAD = 2, 2048, 2400

# (masked, player 0's reward, player to move, over, winner, the opponent is to reply)
OneStep = tuple[bool, float, int, bool, int, bool]


class Episodes(NamedTuple):
    """What a step reads and updates."""

    states: States
    log: Records
    fractions: Fractions
    weights: Numbers  # (kinds, parts): a row for the reward, and one for each part to report
    potentials: Numbers  # (games, kinds): as they were at the last reward
    seats: Seats  # the caller's seat in each game, or BOTH


class Step(NamedTuple):
    """The result of a step, with a row for each game."""

    observations: Observations
    masks: Masks
    players: Seats  # who observes: the caller's seat, or else the mover
    rewards: Numbers  # (games, kinds, players)
    terminated: Flags
    illegal: Flags
    winners: Seats


@kernel
def open_episodes(states: States, env_ids: EnvIds, weights: Numbers, potentials: Numbers) -> None:
    for env_id in env_ids:
        for kind in range(len(weights)):
            potentials[env_id, kind] = potential(unpack(states, env_id)[0], weights[kind])


@kernel
@brief
def step_one_game(episodes: Episodes, rewards: Numbers, action: int) -> OneStep:
    """Step one game on scalars, as arrays cost too much. Rewards wait for the opponent's reply."""
    states, log, fractions, weights, potentials, seats = episodes
    header, _ = unpack(states, 0)
    illegal = action != NO_ACTION and play_action(states, log, 0, action, fractions, True)
    awaits_reply = is_to_move(header, enemy_of(seats[0]))
    if not awaits_reply:
        pay(header, weights, potentials[0], rewards)
    return illegal, rewards[0, 0], header.player, header.over, header.winner, awaits_reply


@inlined
def _load_lines(states: States, env_id: int, first: int, end: int) -> None:
    """Prefetch some cache lines of a later game. Prefetching all at once would stall the CPU."""
    for line in range(first, end):
        prefetch(states[env_id], 2 * _GAMES_AHEAD * states.shape[1] + line * CACHE_LINE)


@inlined
def _load_early(states: States, env_id: int) -> None:
    """Prefetch for large games, in stages: each loads what the next reads some games later."""
    for place in range(0, CELLS_START + CACHE_LINE, CACHE_LINE):
        prefetch(states[env_id], 3 * _GAMES_AHEAD * states.shape[1] + place)
    header, cells = unpack(states, env_id + 2 * _GAMES_AHEAD)
    prefetch(cells, header.turn)
    header, cells = unpack(states, env_id + _GAMES_AHEAD)
    for down in range(-1, 2):
        for index in (signed(header.active), signed(order_at(cells, header.turn))):
            prefetch(cells, index + down * header.offsets[DOWN])


write: Any = None  # `specialised` replaces it with each observation kind's writer


def _step_games(
    episodes: Episodes, first: int, end: int, draft: Observations, actions: Actions, step: Step
) -> None:
    states, log, fractions, weights, potentials, seats = episodes
    observations, row = step.observations.reshape(len(states), -1), states.shape[1]
    ahead = row // CACHE_LINE + 1 if len(draft) and row <= _BYTES_AHEAD else 0  # cache lines
    for env_id in range(first, end):
        header, cells = unpack(states, env_id)
        if row > _BYTES_AHEAD and env_id + 2 * _GAMES_AHEAD < end:
            _load_early(states, env_id)
        _load_lines(states, env_id, 0, ahead // 2)
        if len(actions):
            action = actions[env_id]
            step.illegal[env_id] = play_action(states, log, env_id, action, fractions, True)
        pay(header, weights, potentials[env_id], step.rewards[env_id])
        step.terminated[env_id], step.winners[env_id] = header.over, header.winner
        step.players[env_id] = player = header.player if seats[env_id] == BOTH else seats[env_id]
        own = observations[env_id]
        if not len(draft):
            for place in range(0, min(len(own), _FLOATS_AHEAD), CACHE_LINE // 4):
                prefetch(own, _GAMES_AHEAD * len(own) + place)
        write(header, cells, player, draft if len(draft) else own)
        if len(draft):
            _load_lines(states, env_id, ahead // 2, ahead)
            stream(draft, own)
        write_mask(header, cells, player, step.masks[env_id])
    end_streams()


class Stepper:
    """Steps a batch. Each free thread takes the next chunk of games, which share nothing."""

    def __init__(self, episodes: Episodes, observer: Observer, threads: int) -> None:
        count, length = len(episodes.states), observer.length
        streams = count * length > _STREAM_ABOVE and length % STREAM_FLOATS == 0
        self._drafts = [aligned_zeros(length * streams) for _ in range(min(threads, count))]
        self._runs = list(_runs(count, len(self._drafts)))
        pool = BufferPool(count * length * FLOAT.itemsize)
        self._observations = partial(pool.take, (count, *observer.shape), FLOAT)
        self._shape = count, observer.actions, len(episodes.weights)
        example = 0, 0, self._drafts[0], _NO_ACTIONS, self._blank(None)
        self._kernel = bound(
            specialised(_step_games, write=observer.kind.write), (episodes,), *example
        )

    def step(self, actions: Actions = _NO_ACTIONS, illegal: Flags | None = None) -> Step:
        """Play checked actions, reward and observe. If they are already played, pass `illegal`."""
        step = self._blank(illegal)
        if len(self._drafts) == 1:
            self._kernel(0, len(step.players), self._drafts[0], actions, step)
        else:
            self._in_threads(actions, step)
        return step

    def _blank(self, illegal: Flags | None) -> Step:
        count, actions, kinds = self._shape
        fields = (
            self._observations(),
            np.empty((count, actions), _BYTE),
            np.empty(count, _BYTE),
            np.empty((count, kinds, 2)),
            np.empty(count, _FLAG),
            np.empty(count, _FLAG) if illegal is None else illegal,
            np.empty(count, _BYTE),
        )
        return tuple.__new__(Step, fields)  # without the Python call of `Step(...)`

    def _in_threads(self, actions: Actions, step: Step) -> None:
        runs = deque([*self._runs, *[None] * len(self._drafts)])  # each thread stops at a None

        def work(draft: Observations) -> None:
            while run := runs.popleft():
                self._kernel(*run, draft, actions, step)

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
    """Split the games into ever shorter chunks, so threads finish together even if one is late."""
    first, shortest = 0, min(_SHORTEST_RUN, math.ceil(count / threads))
    while first < count:
        end = min(count, first + max(shortest, (count - first) // (2 * threads)))
        yield first, end
        first = end


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """The thread pool of one process. A forked child inherits no threads, so it gets a new pool."""
    return ThreadPoolExecutor(MAX_THREADS, "gridwar")
