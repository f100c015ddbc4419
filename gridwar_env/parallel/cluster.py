"""Runs the calls of one function on Ray. It needs the `ray` extra."""

import itertools
import secrets
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import Any

from gridwar_env.checks import InputError
from gridwar_env.parallel.ray_connection import connected, ray  # type: ignore[attr-defined]
from gridwar_env.parallel.threads import Pending
from gridwar_env.parallel.workers import RETRIES, TICK


class Cluster:
    """A `Pool` in which each call of `function` gets one core."""

    def __init__(
        self, address: str, cores: int, function: Callable[..., Any], new_workers: bool = False
    ) -> None:
        """Ray reuses its workers, with all that they have loaded, unless their variables differ."""
        own = {"env_vars": {"GRIDWAR_COMMAND": secrets.token_hex(8)}} if new_workers else None
        self._cleanup = ExitStack()
        self._cleanup.enter_context(connected(address, cores=cores))
        self._start = ray.remote(num_cpus=1, max_retries=RETRIES, runtime_env=own)(function).remote
        self._running: list[Any] = []

    def start(self, shared: Any, jobs: list[Any]) -> Pending:
        sent_once = ray.put(shared)
        self._running += (tasks := [self._start(sent_once, job) for job in jobs])

        def finish() -> list[Any]:
            results, done = list(map(self._result_of, tasks)), set(tasks)
            self._running = [task for task in self._running if task not in done]
            return results

        return finish

    def _result_of(self, task: Any) -> Any:
        try:
            return ray.get(task)
        except ray.exceptions.RayError as error:
            cause = error.cause if isinstance(error, ray.exceptions.RayTaskError) else error
            # Ray substitutes a `RayError` for an exception that cannot be pickled.
            if not isinstance(cause, ray.exceptions.RayError):
                raise cause from None
            raise InputError(f"Ray could not finish a job: {cause}") from error

    def run(self, jobs: Iterator[Any]) -> Generator[Any, None, None]:
        """Yield each job's result as it finishes, or an empty list after a `TICK` without any."""
        while True:
            room = 2 * int(ray.cluster_resources().get("CPU", 1)) - len(self._running)
            self._running += map(self._start, itertools.islice(jobs, max(room, 0)))
            if not self._running:
                return
            done, self._running = ray.wait(self._running, timeout=TICK)
            yield self._result_of(done[0]) if done else []

    def close(self) -> None:
        with self._cleanup:
            while self._running:
                task = self._running.pop()
                ray.cancel(task, force=True)
