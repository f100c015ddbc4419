"""Times agents and runs. Time in which Numba compiles, or the process is suspended, is left out."""

import _thread
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event

BEAT = 0.1  # seconds
LONGEST_GAP = 3 * BEAT  # a longer gap without a heartbeat or CPU time means a suspension
_ALARM = getattr(signal, "SIGALRM", signal.SIGFPE)  # Windows has no timer, so the heartbeat rings


class OutOfTime(BaseException):
    """Not an `Exception`, which the agent itself might catch."""


class Stopwatch(event.Listener):  # type: ignore[misc]
    def __init__(self, limit: float = math.inf, on_pause: Callable[[bool], object] = bool) -> None:
        self.limit, self._on_pause = limit, on_pause  # the limit is for one call of `timed`
        self._compiles, self._began = 0, math.inf
        self._lock = threading.RLock()  # reentrant, as a signal handler may read the time too
        self._total, self._last, self._cpu = 0.0, time.perf_counter(), time.process_time()

    @property
    def seconds(self) -> float:
        """The time counted since the stopwatch was created. Read it only inside `running`."""
        with self._lock:
            last, self._last = self._last, time.perf_counter()
            gap = self._last - last
            if gap > LONGEST_GAP:  # count only CPU time: native code may delay the heartbeat
                gap = min(gap, time.process_time() - self._cpu + BEAT)
            self._total += 0.0 if self._compiles else max(gap, 0.0)
            return self._total

    def timed(self, function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
        """The function's result, and its seconds. An alarm may end it with `OutOfTime`."""
        try:
            self._began = self.seconds
            return function(*arguments), self.seconds - self._began
        finally:
            self._began = math.inf

    @contextmanager
    def running(self, alarm: bool = False) -> Iterator["Stopwatch"]:
        """With `alarm`, interrupt overdue calls. That stops only Python, on the main thread."""
        stop, on_main = threading.Event(), threading.current_thread() is threading.main_thread()
        rings = alarm and on_main and not hasattr(signal, "setitimer")
        beating = threading.Thread(target=self._beat, args=(stop, rings), daemon=True)
        with event.install_listener("numba:compiler_lock", self), ExitStack() as end:
            if alarm and on_main:
                end.callback(signal.signal, _ALARM, signal.signal(_ALARM, self._ring))
            beating.start()
            end.callback(beating.join)
            end.callback(stop.set)
            if alarm and on_main and not rings:
                timer = signal.setitimer(signal.ITIMER_REAL, BEAT, BEAT)
                end.callback(signal.setitimer, signal.ITIMER_REAL, *timer)
            yield self

    def _ring(self, *_: object) -> None:
        if self.seconds - self._began > self.limit:
            raise OutOfTime

    def _beat(self, stop: threading.Event, rings: bool) -> None:
        while not stop.wait(BEAT):
            if rings:
                _thread.interrupt_main(_ALARM)
            with self._lock:
                _, self._cpu = self.seconds, time.process_time()

    def on_start(self, _: object) -> None:
        self._count_compile(+1)

    def on_end(self, _: object) -> None:
        self._count_compile(-1)

    def _count_compile(self, change: int) -> None:
        with self._lock:
            _, was_paused = self.seconds, self._compiles > 0
            self._compiles = max(self._compiles + change, 0)  # a compile may predate the watch
            if was_paused != (self._compiles > 0):
                self._on_pause(not was_paused)
