"""Keeps Ctrl-C out of LLVM's callbacks, which would lose it and leave a kernel half compiled."""

import _thread
import gc
import signal
import threading
import traceback
from contextlib import ExitStack
from types import FrameType

from numba.core import event

_AGAIN_IN = 0.01  # seconds


def _interrupt(number: int, frame: FrameType | None) -> None:
    modules = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
    if not any(name.startswith("llvmlite.binding") for name in modules):
        raise KeyboardInterrupt
    threading.Timer(_AGAIN_IN, _thread.interrupt_main).start()


def _resume_collecting() -> None:
    if not gc.get_freeze_count():  # this ages the compiler's objects, without a scan of them
        gc.freeze()
        gc.unfreeze()
    gc.enable()


class WhileCompiling(event.Listener):  # type: ignore[misc]
    """It also pauses the garbage collector, which would take a tenth of the time."""

    def __init__(self) -> None:
        self._depth, self._undo = 0, ExitStack()  # the compiler's lock is reentrant

    def on_start(self, _: object) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        self._depth += 1
        if self._depth == 1 and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            usual = signal.signal(signal.SIGINT, _interrupt)
            self._undo.callback(signal.signal, signal.SIGINT, usual)
        if gc.isenabled():
            gc.disable()
            self._undo.callback(_resume_collecting)

    def on_end(self, _: object) -> None:
        if threading.current_thread() is threading.main_thread():
            self._depth -= 1
            if not self._depth:
                self._undo.close()
