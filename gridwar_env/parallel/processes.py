"""Starts and ends child processes, and keeps Ctrl-C away from them."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from multiprocessing import resource_tracker

from loky.backend import resource_tracker as loky_tracker

from gridwar_env.parallel import watchdog

_watchdogs: list[subprocess.Popen[bytes]] = []  # Python warns if a running Popen is collected


def _has_signals() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def holding_ctrl_c() -> Iterator[None]:
    """Delay Ctrl-C until the block has ended."""
    pressed: list[int] = []
    if not _has_signals() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def starting_processes() -> Iterator[None]:
    """Block Ctrl-C. A child process inherits the block, and so is safe until `init_subprocess`."""
    if os.name == "nt" or not _has_signals():
        yield
        return
    with holding_ctrl_c():  # another thread may still take the signal
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())
        try:
            for tracker in (resource_tracker, loky_tracker):
                tracker.ensure_running()  # starting a tracker unblocks SIGINT, so do it first
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def init_subprocess(parent: int) -> None:
    """Leave Ctrl-C and standard output to the parent, and end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name != "nt":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    command = [sys.executable, "-P", watchdog.__file__, str(parent), str(os.getpid())]
    _watchdogs.append(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    )
