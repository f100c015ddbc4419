"""How a process that an evaluation starts behaves, and how it ends."""

import contextlib
import os
import signal
import sys
import threading
import time

import psutil

_WATCH_SECONDS = 1.0


def become_child() -> None:
    """Leave Ctrl-C and standard output to the parent, and end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=_outlive_nobody, args=(os.getppid(),), daemon=True).start()


def family(pid: int) -> list[psutil.Process]:
    """All that a process has started, and then the process itself."""
    try:
        process = psutil.Process(pid)
        return [*process.children(recursive=True), process]
    except psutil.Error:
        return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _outlive_nobody(parent: int) -> None:
    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(_WATCH_SECONDS)
    kill(family(os.getpid()))
