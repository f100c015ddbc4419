"""Compiles on a second core, as Numba compiles only one function at a time in a process."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from numba.core import event

from gridwar_env._jit.notice import notices

_CHILD = "import pickle, sys; pickle.load(sys.stdin.buffer)()"


class _AtFirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, warm_up: Callable[[], object], cleanup: ExitStack) -> None:
        self._warm_up, self._cleanup = warm_up, cleanup
        self.child: subprocess.Popen[bytes] | None = None

    def on_start(self, _: object) -> None:
        import loky  # it would slow a start from the cache

        is_worker = multiprocessing.parent_process()  # whose siblings have the other cores
        if self.child or is_worker or not notices.cache_folder or loky.cpu_count() == 1:
            return
        command, quiet = [sys.executable, "-P", "-c", _CHILD], subprocess.DEVNULL
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with suppress(OSError), tempfile.TemporaryFile() as job:  # or this process compiles it all
            pickle.dump(self._warm_up, job)
            job.seek(0)
            child = subprocess.Popen(command, stdin=job, stdout=quiet, stderr=quiet, env=variables)
            self.child = self._cleanup.enter_context(child)
            self._cleanup.callback(child.kill)

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def compiling_aside(warm_up: Callable[[], object]) -> Iterator[None]:
    """If the block has to compile, let another process run `warm_up`, which fills the cache."""
    with ExitStack() as cleanup:
        with event.install_listener("numba:compile", listener := _AtFirstCompile(warm_up, cleanup)):
            yield
        if listener.child:
            listener.child.wait()
