"""A user's agent under a time limit. Whatever it does wrong comes out as an `AgentError`."""

import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gridwar_env.agents.protocol import Agent
from gridwar_env.agents.user_class import AgentError
from gridwar_env.evaluation.execution.stopwatch import Stopwatch
from gridwar_env.game.game import Game
from gridwar_env.game.moves import Move

_ALARM_REPEATS = 0.05  # seconds


class OutOfTime(BaseException):
    """Not an `Exception`, which the agent itself might catch."""


class TimedAgent(ABC):
    def __init__(self, name: str, timeout: float) -> None:
        self.name, self.timeout = name, timeout
        self.seconds = 0.0  # in all the moves that it has made

    def reset(self, seed: int) -> None:
        self._call_in_time("reset", seed)

    def act(self, game: Game) -> Move:
        move, seconds = self._call_in_time("act", game)
        self.seconds += seconds
        return move

    @abstractmethod
    def call(self, method: str, argument: object) -> tuple[Any, float]:
        """The result, and the seconds that it took. It may raise `OutOfTime`."""

    def _call_in_time(self, method: str, argument: object) -> tuple[Any, float]:
        try:
            result, seconds = self.call(method, argument)
            if seconds <= self.timeout:
                return result, seconds
        except OutOfTime:
            pass
        raise AgentError(f"{self.name} took more than {self.timeout:g} s in {method}")


class TimedObject(TimedAgent):
    """Plays in this process, so only Python code on a Unix main thread can be interrupted."""

    def __init__(self, name: str, timeout: float, agent: Agent) -> None:
        super().__init__(name, timeout)
        self._agent = agent

    def call(self, method: str, argument: object) -> tuple[Any, float]:
        watch = Stopwatch()
        with watch.running(), self._alarm(watch):
            result = getattr(self._agent, method, lambda _: None)(argument)
        return result, watch.seconds

    @contextmanager
    def _alarm(self, watch: Stopwatch) -> Iterator[None]:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not (on_main_thread and hasattr(signal, "setitimer")):
            yield
            return

        def ring(*_: object) -> None:
            if watch.seconds > self.timeout:
                raise OutOfTime

        handler = signal.signal(signal.SIGALRM, ring)
        timer = signal.setitimer(signal.ITIMER_REAL, self.timeout, _ALARM_REPEATS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)
