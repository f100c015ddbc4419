"""Joins a Ray cluster, or starts a local one. It needs the `ray` extra."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from gridwar_env.checks import InputError, needs_extra, whole_number
from gridwar_env.parallel.workers import MAX_WORKERS, ray_address

with needs_extra("ray", "running on Ray"):
    import ray

_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
_OBJECT_STORE_BYTES = 2**28


@contextmanager
def _session(variables: dict[str, str], **options: Any) -> Iterator[None]:
    """Run Ray during the block, then restore the environment variables and the SIGTERM handler."""
    handler, before, changed = signal.getsignal(signal.SIGTERM), dict(os.environ), {}
    try:
        try:
            os.environ.update(variables)
            ray.init(**options, **_QUIET)
        finally:
            changed = dict(os.environ.items() - before.items())
        try:
            yield
        finally:
            ray.shutdown()
    finally:
        for name, value in changed.items():
            if os.environ.get(name) == value:  # keep a value that the user's block has set since
                del os.environ[name]
                os.environ.update({name: before[name]} if name in before else {})
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


@contextmanager
def local_ray(cores: int) -> Iterator[None]:
    """Run a Ray instance that listens on 127.0.0.1 only, and contacts no other host."""
    variables = {
        "RAY_USAGE_STATS_ENABLED": "0",
        # Read on Linux too. Without it, Ray swaps 127.0.0.1 for the public address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    with (
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage statistics off, Ray starts the dashboard's process,
        # which asks the clouds' metadata addresses where it runs. No setting stops that.
        patch("ray._private.node.Node.start_api_server", lambda *_, **__: None),
        # Under `uv run`, Ray would copy the working folder and install its project for the workers.
        patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        _session(
            variables,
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
    """Keep this process connected to Ray inside a `with` block.

    If the process is already connected, that Ray is used as it is.

    Args:
        address: A cluster's address, "auto", or "local". A local Ray listens on 127.0.0.1 only,
            and contacts no other host.
        cores: The cores of a local Ray.

    Raises:
        ValueError: If the cluster cannot be reached.

    Example:
        >>> from gridwar_env.ray import connected
        >>> with connected("local", cores=2):  # doctest: +SKIP
        ...     result = gw.match("greedy", "random", ray="auto")
    """
    ray_address("address", address)
    cores = whole_number("cores", cores, 1, MAX_WORKERS)
    with ExitStack() as cleanup:
        if ray.is_initialized():
            pass
        elif address == "local":
            cleanup.enter_context(local_ray(cores))
        else:
            try:
                cleanup.enter_context(_session({}, address=address))
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise InputError(f"cannot connect to Ray at {address!r}: {error}") from error
        yield
