"""Runs the calls of one function on threads, or on Ray, while the caller does other work."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import loky

Pending = Callable[[], list[Any]]  # a call waits for the jobs, and lists their results in order


class Pool(Protocol):
    def start(self, shared: Any, jobs: list[Any]) -> Pending:
        """Start `function(shared, job)` for each job."""

    def close(self) -> None: ...


class Threads:
    """A `Pool` for a function that releases the GIL, as kernels and torch do."""

    def __init__(self, cores: int | None, function: Callable[[Any, Any], Any]) -> None:
        # The caller's thread counts as a core: once it waits, it takes the jobs not yet started.
        others = (cores or loky.cpu_count()) - 1
        self._pool, self._function = ThreadPoolExecutor(others) if others else None, function

    def start(self, shared: Any, jobs: list[Any]) -> Pending:
        if self._pool is None:
            return lambda: [self._function(shared, job) for job in jobs]
        futures = [self._pool.submit(self._function, shared, job) for job in jobs]

        def finish() -> list[Any]:
            own = {
                k: self._function(shared, job) for k, job in enumerate(jobs) if futures[k].cancel()
            }
            return [own[k] if k in own else future.result() for k, future in enumerate(futures)]

        return finish

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def pool(ray: str | None, cores: int | None, function: Callable[[Any, Any], Any]) -> Pool:
    if not ray:
        return Threads(cores, function)
    from gridwar_env.parallel.cluster import Cluster  # it needs the `ray` extra

    return Cluster(ray, cores or loky.cpu_count(), function)
