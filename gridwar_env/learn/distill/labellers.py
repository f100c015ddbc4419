"""Labels positions on threads or on Ray, while the learner trains. Both give the same labels."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import loky

from gridwar_env.learn.distill.labels import Examples, Positions, Search, label
from gridwar_env.learn.distill.settings import DistillSettings

CELLS_IN_A_JOB = 2**15

Pending = Callable[[], list[Examples]]  # a call waits for the jobs, and returns their examples


class Threads:
    """Labels on threads, which run in parallel as playouts and torch both release the GIL."""

    def __init__(self, cores: int) -> None:
        # The learner's thread counts as a core: after training, it takes the jobs not yet started.
        self._pool = ThreadPoolExecutor(cores - 1) if cores > 1 else None

    def start(self, search: Search, jobs: list[Positions]) -> Pending:
        if self._pool is None:
            return lambda: [label(search, job) for job in jobs]
        futures = [self._pool.submit(label, search, job) for job in jobs]

        def finish() -> list[Examples]:
            own = {}
            for number in reversed(range(len(jobs))):
                if futures[number].cancel():
                    own[number] = label(search, jobs[number])
            return [own.get(number) or futures[number].result() for number in range(len(jobs))]

        return finish

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def labeller(config: DistillSettings) -> Any:
    """`Threads`, or a `Cluster`, which has the same methods."""
    cores = config.workers or loky.cpu_count()
    if not config.ray:
        return Threads(cores)
    from gridwar_env.parallel.cluster import Cluster  # it needs the `ray` extra

    return Cluster(config.ray, cores, label)


def split_up(config: DistillSettings, positions: Positions) -> list[Positions]:
    """Split positions into jobs of one size for any cores, as torch's rounding depends on it."""
    size = max(1, CELLS_IN_A_JOB // (config.rules.area * config.worlds))
    parts = (slice(first, first + size) for first in range(0, len(positions.games), size))
    return [Positions(*(field[part] for field in positions)) for part in parts]  # type: ignore[arg-type]
