"""Runs jobs on Ray. It needs the `ray` extra."""

import itertools
import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from gridwar_env.checks import InputError, needs_extra, shown, whole_number
from gridwar_env.evaluation.execution.jobs import Job
from gridwar_env.evaluation.execution.workers import RETRIES, play_in_worker
from gridwar_env.evaluation.records.record import GameRecord
from gridwar_env.evaluation.setup import MAX_WORKERS

with needs_extra("ray", "running on Ray"):
    import ray

_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
_OBJECT_STORE_BYTES = 2**28


@contextmanager
def _session(**options: Any) -> Iterator[None]:
    """Ray installs a handler for SIGTERM, and would leave it behind."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(**options, **_QUIET)
        try:
            yield
        finally:
            ray.shutdown()
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


@contextmanager
def local_ray(cores: int) -> Iterator[None]:
    """A Ray that listens on 127.0.0.1 only, and contacts no other host."""
    variables = {
        "RAY_USAGE_STATS_ENABLED": "0",
        # Read on Linux too. Without it, Ray swaps 127.0.0.1 for the public address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    with (
        mock.patch.dict(os.environ, variables),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage statistics off, Ray starts the dashboard's process,
        # which asks the clouds' metadata addresses where it runs. No setting stops that.
        mock.patch("ray._private.node.Node.start_api_server"),
        # Under `uv run`, Ray would copy the working folder and install its project for the workers.
        mock.patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        _session(
            address="local",
            num_cpus=cores,
            num_gpus=0,
            resources={"TPU": 0},  # a TPU would be looked up in the cloud's metadata
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
        ),
    ):
        yield


@contextmanager
def connected(address: str = "local", *, cores: int = 1) -> Iterator[None]:
    """Use the Ray that this process is connected to, or else connect, or start a local one.

    `cores` are those of a local one.
    """
    if not isinstance(address, str) or not address:  # or Ray would start one of its own kind
        raise InputError(f"a Ray's address is text, such as 'local', not {shown(address)}")
    cores = whole_number("cores", cores, 1, MAX_WORKERS)
    with ExitStack() as cleanup:
        if ray.is_initialized():
            pass
        elif address == "local":
            cleanup.enter_context(local_ray(cores))
        else:
            try:
                cleanup.enter_context(_session(address=address))
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise InputError(f"cannot connect to Ray at {address!r}: {error}") from error
        yield


def as_task(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that starts `function` on a core of the cluster. See `result_of`."""
    return ray.remote(num_cpus=1, max_retries=RETRIES)(function).remote


def share(value: object) -> Any:
    """An argument that many tasks take, sent once."""
    return ray.put(value)


def result_of(task: Any) -> Any:
    try:
        return ray.get(task)
    except ray.exceptions.RayTaskError as error:
        if not isinstance(error.cause, ray.exceptions.RayError):
            raise error.cause from None
        # It stands in for an exception that cannot be pickled.
        raise InputError(f"Ray could not finish a job: {error.cause}") from error
    except ray.exceptions.RayError as error:
        raise InputError(f"Ray could not finish a job: {error}") from error


class Cluster:
    def __init__(self, address: str, cores: int) -> None:
        self._cleanup = ExitStack()
        self._cleanup.enter_context(connected(address, cores=cores))
        self._start = as_task(play_in_worker)
        self._running: list[Any] = []

    def play(self, jobs: Iterator[Job]) -> Iterator[list[GameRecord]]:
        while True:
            room = 2 * int(ray.cluster_resources().get("CPU", 1)) - len(self._running)
            self._running += map(self._start, itertools.islice(jobs, max(room, 0)))
            if not self._running:
                return
            (done,), self._running = ray.wait(self._running)
            yield result_of(done)

    def close(self) -> None:
        with self._cleanup:
            for task in self._running:
                ray.cancel(task, force=True)
