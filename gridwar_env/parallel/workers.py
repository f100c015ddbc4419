"""Runs the calls of one function in several processes. The results come back in any order."""

import itertools
import os
import pickle
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import loky

from gridwar_env.checks import InputError, shown
from gridwar_env.parallel.processes import init_subprocess, starting_processes

TICK = 0.5  # seconds between the chances to save results and to show progress
MAX_WORKERS = 1024
RETRIES = 3  # of a job whose worker died
MOST_PER_CORE = 4  # workers. More would only fill the memory.
# By default, loky takes the 300 MB that compiling the bots needs for a leak, and warns of it.
_LOKY_ENV = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}


def ray_address(name: str, address: object) -> str:
    # Given no address, Ray would start a local instance with its own default settings.
    if not isinstance(address, str) or not address:
        raise InputError(f"{name} must be 'auto', 'local' or a Ray's address, not {shown(address)}")
    return address


class Processes:
    """A pool of loky workers, which unlike multiprocessing's do not run the user's script again."""

    def __init__(self, count: int, function: Callable[[Any], list[Any]]) -> None:
        self._function = function
        self._count = min(count, MOST_PER_CORE * loky.cpu_count())
        self._pool: loky.ProcessPoolExecutor | None = None

    def run(self, jobs: Iterator[Any]) -> Generator[list[Any], None, None]:
        """Yield each job's result as it finishes, or an empty list after a `TICK` without any."""
        running: dict[Future[list[Any]], Any] = {}
        waiting: list[Any] = []
        deaths = 0  # since the last job that ended well
        while True:
            waiting += itertools.islice(jobs, 2 * self._count - len(running) - len(waiting))
            if not waiting and not running:
                return
            try:
                while waiting:
                    running[self._submit(waiting[0])] = waiting[0]
                    del waiting[0]
                if not (done := wait(running, TICK, FIRST_COMPLETED).done):
                    yield []
                for future in done:
                    result, deaths = future.result(), 0
                    del running[future]
                    yield result
            except pickle.PicklingError as error:
                raise InputError(
                    "an agent object cannot be sent to a worker: name its class, or use 1 worker"
                ) from error
            except loky.BrokenProcessPool as error:
                deaths += 1
                if deaths > RETRIES:
                    raise InputError(
                        "the workers keep dying, perhaps for lack of memory"
                    ) from error
                waiting += running.values()
                running.clear()
                self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def _submit(self, job: Any) -> Future[list[Any]]:
        with starting_processes():
            if not self._pool:
                share = str(max(loky.cpu_count() // self._count, 1))  # as Ray sets it too
                env = _LOKY_ENV | {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", share)}
                self._pool = loky.ProcessPoolExecutor(
                    self._count, initializer=init_subprocess, initargs=(os.getpid(),), env=env
                )
            return self._pool.submit(self._function, job)
