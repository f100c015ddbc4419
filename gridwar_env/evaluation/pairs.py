"""Plays two agents against each other on given seeds, each from both seats."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridwar_env.bots.factory import batch_player
from gridwar_env.bots.protocol import Agent, BatchAgent, agent_seeds
from gridwar_env.core.batch import Batch, Rules
from gridwar_env.core.state import NOBODY, Seats
from gridwar_env.core.streams import Seeds, derive_seeds

_CELLS_PER_BATCH = 2**16  # a megabyte of state, which stays in the processor's cache


@dataclass(frozen=True)
class Played:
    """Game `2*i + s` has the i-th seed, with agent A in seat `s`."""

    points: NDArray[np.float64]  # A's: 1, 0.5 or 0
    conquest: NDArray[np.bool_]
    seconds: tuple[float, float]  # A's, then B's
    moves: tuple[int, int]


def pair_seeds(seed: int, purpose: int, pairs: int) -> Seeds:
    """Hashed, so that neighbouring seeds, and different purposes, share no games."""
    return derive_seeds(seed, purpose, np.arange(pairs))


def play_pairs(
    agents: tuple[Agent, Agent],
    seeds: Seeds,
    rules: Rules,
    on_progress: Callable[[int], None] = lambda games: None,
) -> Played:
    game_seeds = seeds.repeat(2)
    seats = np.tile(np.arange(2, dtype=np.int8), len(seeds))
    # A user's agent is one object, so it plays one game at a time.
    batched = all(isinstance(agent, BatchAgent) for agent in agents)
    step = max(1, _CELLS_PER_BATCH // rules.size**2) if batched else 1
    for agent in agents:
        _warm_up(agent, rules)

    seconds, moves = [0.0, 0.0], [0, 0]
    finished = []
    for first in range(0, len(seats), step):
        part = slice(first, first + step)
        batch = _play_out(agents, game_seeds[part], seats[part], rules, seconds, moves)
        finished.append(batch.games)
        on_progress(len(batch))
    games = np.concatenate(finished)
    points = np.where(games["winner"] == NOBODY, 0.5, games["winner"] == seats)
    conquest = games["owned"].min(axis=1) == 0
    return Played(points, conquest, (seconds[0], seconds[1]), (moves[0], moves[1]))


def _play_out(
    agents: tuple[Agent, Agent],
    seeds: Seeds,
    first_seats: Seats,
    rules: Rules,
    seconds: list[float],
    moves: list[int],
) -> Batch:
    """Play one batch to its end, adding to each side's `seconds` and `moves`."""
    batch = Batch(len(seeds), rules)
    batch.start(batch.slots, seeds)
    seats = (first_seats, 1 - first_seats)
    players = [batch_player(agent, batch) for agent in agents]
    for player, own in zip(players, seats, strict=True):
        player.reset(batch.slots, agent_seeds(seeds, own))
    while not batch.games["over"].all():
        for side, player in enumerate(players):
            began = time.perf_counter()
            moves[side] += player.play_turns(seats[side])
            seconds[side] += time.perf_counter() - began
    return batch


def _warm_up(agent: Agent, rules: Rules) -> None:
    """Have a built-in make a move, so that compiling it is not timed."""
    if isinstance(agent, BatchAgent):
        batch = Batch(1, rules)
        batch.start(batch.slots, np.zeros(1, np.uint64))
        agent.player(batch).play_turns(batch.games["player"].copy())
