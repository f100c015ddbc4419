"""`python watchdog.py PARENT CHILD` kills the child, and all that it started, once the parent ends.

A thread in the child could not do this, as a compiled loop may never release the GIL.
"""

import contextlib
import os
import sys
import time

import psutil

SECONDS = 0.5


def watch(parent: psutil.Process, child: psutil.Process) -> None:
    def is_alive(process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    while is_alive(parent) and is_alive(child):
        time.sleep(SECONDS)


def family_of(pid: int) -> list[psutil.Process]:
    """A process's descendants, and then the process itself."""
    with contextlib.suppress(psutil.Error):
        return [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]
    return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        if process.pid != os.getpid():
            with contextlib.suppress(psutil.Error):
                process.kill()


if __name__ == "__main__":
    with contextlib.suppress(psutil.NoSuchProcess):
        child = psutil.Process(int(sys.argv[2]))
        with contextlib.suppress(psutil.NoSuchProcess):
            watch(psutil.Process(int(sys.argv[1])), child)
        if child.is_running():  # if not, another process may have its id by now
            kill(family_of(child.pid))
