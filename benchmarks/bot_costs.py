"""What a move of each built-in bot costs."""

import time

import numba
import numpy as np
from timing import Subject, steps_per_second

import gridwar_env as gw
from gridwar_env.agents.factory import batch_player
from gridwar_env.agents.registry import POLICIES
from gridwar_env.agents.scripted.allocations import (
    AllocationOptions,
    AllocationWorkspace,
    find_best_allocations,
)
from gridwar_env.game.games import Batch
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import Records

SEARCHES = ("rollout", "expectimax", "planner")


def microseconds_per_move(name: str, size: int, seconds: float) -> float:
    """The batched mean over whole games against `greedy`, with the engine's time for the move.

    A search or a policy would take too long over a whole large game, so it plays the first round.
    """
    is_search, is_policy = name in SEARCHES, name in POLICIES
    rules = Rules(size, max_rounds=1 if (is_search or is_policy) and size > 8 else 100)
    fewest = 64 if is_policy else 2  # a policy returns to Python for each batch of moves
    batch = Batch(max(fewest, (2**9 if is_search else 2**16) // size**2), rules)
    seats = (batch.env_ids % 2).astype(np.int8)
    bot, greedy = batch_player(name, batch), batch_player("greedy", batch)
    bot.play_turns(np.full_like(seats, -1))  # compiles
    spent, moves, seeds = 0.0, 0, batch.env_ids.astype(np.uint64)
    while spent < seconds / 3:
        batch.start(batch.env_ids, seeds)
        bot.reset(batch.env_ids, seeds)
        while not batch.games["over"].all():
            greedy.play_turns(1 - seats)
            began = time.perf_counter()
            moves += bot.play_turns(seats)
            spent += time.perf_counter() - began
        seeds = batch.next_seeds(batch.env_ids)
    return 1e6 * spent / moves


def allocations(seconds: float) -> tuple[int, float]:
    """How many are built for three targets on a diagonal, and in how many milliseconds."""
    owner = np.diag([0, 1, 1, 1, 0])
    batch = gw.Game.from_position(owner, 5.0 - owner, active=(1, 2))._batch
    workspace = AllocationOptions().workspace(5)

    @numba.njit  # type: ignore[untyped-decorator]
    def build(games: Records, boards: Records, workspace: AllocationWorkspace) -> int:
        return find_best_allocations(games[0], boards[0], workspace)

    subject = Subject("allocations", lambda: build(batch.games, batch.boards, workspace))
    built = subject.run()
    return built, 1000 * built / steps_per_second([subject], seconds)[0]
