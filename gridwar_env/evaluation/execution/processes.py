"""How a process that an evaluation starts behaves, and how it ends."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from multiprocessing import resource_tracker

import psutil
from loky.backend import resource_tracker as loky_tracker

_WATCH_SECONDS = 1.0


@contextlib.contextmanager
def starting_processes() -> Iterator[None]:
    """Hold Ctrl-C back. A child inherits that, and so is safe from it until `init_subprocess`."""
    if os.name == "nt" or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    # Another thread may still take the signal, and Python would then raise it in this one.
    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        for tracker in (resource_tracker, loky_tracker):
            tracker.ensure_running()  # starting one lifts the block
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def init_subprocess() -> None:
    """Leave Ctrl-C and standard output to the parent, and end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name != "nt":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=_outlive_nobody, args=(os.getppid(),), daemon=True).start()


@contextlib.contextmanager
def ending(pid: int) -> Iterator[None]:
    """After the block, kill all that a process had started before it, and then the process."""
    family = []
    with contextlib.suppress(psutil.Error):
        family = [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]
    yield
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _outlive_nobody(parent: int) -> None:
    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(_WATCH_SECONDS)
    with ending(os.getpid()):
        pass
