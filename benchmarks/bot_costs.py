"""What a move of each built-in bot costs."""

import time

import numba
import numpy as np
from timing import Subject, steps_per_second

import gridwar_env as gw
from gridwar_env.bots.factory import batch_player
from gridwar_env.bots.registry import POLICIES
from gridwar_env.bots.tactics.allocations import (
    AllocationKit,
    AllocationOptions,
    find_best_allocations,
)
from gridwar_env.core.batch import Batch
from gridwar_env.core.rules import Rules
from gridwar_env.core.state import Records

SEARCHES = ("rollout", "expectimax", "planner")


def microseconds_per_move(name: str, size: int, seconds: float) -> float:
    """The batched mean over whole games against `greedy`, with the engine's time for the move.

    A search or a policy would take too long over a whole large game, so it plays the first round.
    """
    is_search, is_policy = name in SEARCHES, name in POLICIES
    rules = Rules(size, max_rounds=1 if (is_search or is_policy) and size > 8 else 100)
    fewest = 64 if is_policy else 2  # a policy returns to Python for each batch of moves
    batch = Batch(max(fewest, (2**9 if is_search else 2**16) // size**2), rules)
    seats = (batch.slots % 2).astype(np.int8)
    bot, greedy = batch_player(name, batch), batch_player("greedy", batch)
    bot.play_turns(np.full_like(seats, -1))  # compiles
    spent, moves, seeds = 0.0, 0, batch.slots.astype(np.uint64)
    while spent < seconds / 3:
        batch.start(batch.slots, seeds)
        bot.reset(batch.slots, seeds)
        while not batch.games["over"].all():
            greedy.play_turns(1 - seats)
            began = time.perf_counter()
            moves += bot.play_turns(seats)
            spent += time.perf_counter() - began
        seeds = batch.next_seeds(batch.slots)
    return 1e6 * spent / moves


def allocations(seconds: float) -> tuple[int, float]:
    """How many are built for three targets on a diagonal, and in how many milliseconds."""
    owner = np.diag([0, 1, 1, 1, 0])
    batch = gw.Game.from_position(owner, 5.0 - owner, active=(1, 2))._batch
    kit = AllocationOptions().kit(5)

    @numba.njit  # type: ignore[untyped-decorator]
    def build(games: Records, boards: Records, kit: AllocationKit) -> int:
        return find_best_allocations(games[0], boards[0], kit)

    subject = Subject("allocations", lambda: build(batch.games, batch.boards, kit))
    built = subject.run()
    return built, 1000 * built / steps_per_second([subject], seconds)[0]
