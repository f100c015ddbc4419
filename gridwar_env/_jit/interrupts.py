"""Keeps Ctrl-C out of LLVM's callbacks, which would lose it and leave a kernel half compiled."""

import _thread
import signal
import threading
import traceback
from types import FrameType

from numba.core import event

_AGAIN_IN = 0.01  # seconds


def _interrupt(number: int, frame: FrameType | None) -> None:
    modules = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
    if not any(name.startswith("llvmlite.binding") for name in modules):
        raise KeyboardInterrupt
    threading.Timer(_AGAIN_IN, _thread.interrupt_main).start()


class WhileCompiling(event.Listener):  # type: ignore[misc]
    _depth = 0  # the compiler's lock is reentrant

    def on_start(self, _: object) -> None:
        self._replace(+1, signal.default_int_handler, _interrupt)

    def on_end(self, _: object) -> None:
        self._replace(-1, _interrupt, signal.default_int_handler)

    def _replace(self, change: int, old: object, new: "signal._HANDLER") -> None:
        if threading.current_thread() is threading.main_thread():
            is_outermost = 0 in (self._depth, self._depth + change)
            self._depth += change
            if is_outermost and signal.getsignal(signal.SIGINT) is old:
                signal.signal(signal.SIGINT, new)
