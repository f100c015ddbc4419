"""Memory."""

import tracemalloc

import psutil
from loops import BATCH, batch_loop, started


def batch_bytes(games: int) -> tuple[int, int]:
    """What a `BatchEnv` holds for its 8×8 games, and the most that it holds in a step."""
    started(1).step([0])  # compiles
    tracemalloc.start()
    env = started(games)
    held, _ = tracemalloc.get_traced_memory()
    env.step([0] * games)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held, peak


def growth_in_bytes(steps: int) -> int:
    """The change in the process's resident memory over that many steps."""
    loop = batch_loop("")
    for _ in range(7000):  # by now games have ended and restarted, so every kernel is loaded
        loop.run()
    before = psutil.Process().memory_info().rss
    for _ in range(steps // BATCH + 1):
        loop.run()
    return psutil.Process().memory_info().rss - before
