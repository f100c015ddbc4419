"""What a move of each built-in bot costs."""

import time

import numba
import numpy as np
from timing import Subject, steps_per_second

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.agents.registry import POLICIES
from gridwar_env.agents.scripted.allocations import (
    AllocationWorkspace,
    BotOptions,
    find_best_allocations,
)
from gridwar_env.game.starts import next_seeds, start
from gridwar_env.game.state import States, unpack

SEARCHES = ("rollout", "expectimax", "planner")


def microseconds_per_move(name: str, size: int, seconds: float) -> float:
    """The batched mean over whole games against `greedy`, with the engine's time for the move.

    A search or a policy would take too long over a whole large game, so it plays the first round.
    """
    is_search, is_policy = name in SEARCHES, name in POLICIES
    rounds = 1 if (is_search or is_policy) and size > 8 else 100
    fewest = 64 if is_policy else 2  # a policy returns to Python for each batch of moves
    env_ids = np.arange(max(fewest, (2**9 if is_search else 2**16) // size**2))
    games = gw.GameBatch(len(env_ids), size=size, max_rounds=rounds)
    seats = (env_ids % 2).astype(np.int8)
    bot, greedy = load(name).player(games), load("greedy").player(games)
    bot.play_turns(np.full_like(seats, -1))  # compiles
    spent, moves, seeds = 0.0, 0, env_ids.astype(np.uint64)
    while spent < seconds / 3:
        start(games, env_ids, seeds)
        bot.reset(env_ids, seeds)
        while not games.over.all():
            greedy.play_turns(1 - seats)
            began = time.perf_counter()
            moves += bot.play_turns(seats)
            spent += time.perf_counter() - began
        seeds = next_seeds(games, env_ids)
    return 1e6 * spent / moves


def allocations(seconds: float) -> tuple[int, float]:
    """How many are built for three targets on a diagonal, and in how many milliseconds."""
    owner = np.diag([0, 1, 1, 1, 0])
    game = gw.Game.from_position(owner, 5.0 - owner, active=(1, 2))
    workspace = BotOptions().workspace(5)

    @numba.njit  # type: ignore[untyped-decorator]
    def build(states: States, workspace: AllocationWorkspace) -> int:
        header, cells = unpack(states, 0)
        return find_best_allocations(header, cells, workspace)

    subject = Subject("allocations", lambda: build(game._states, workspace))
    built = subject.run()
    return built, 1000 * built / steps_per_second([subject], seconds)[0]
