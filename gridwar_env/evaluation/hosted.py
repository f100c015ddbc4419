"""A user's class in a process of its own, so that even a hang or a crash costs only one game."""

import os
import random
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from loky.backend import get_context

from gridwar_env.bots.factory import make_agent
from gridwar_env.bots.players import checked_move
from gridwar_env.bots.user_class import AgentError, blamed_on
from gridwar_env.checks import InputError
from gridwar_env.evaluation.entrants import class_version
from gridwar_env.evaluation.guarded import GuardedAgent, OutOfTime
from gridwar_env.evaluation.stopwatch import Stopwatch

PATIENCE = 600.0  # seconds to load the agent, or for Numba to compile
GRACE = 0.5  # seconds beyond the timeout, for the messages to pass
_DONE, _FAILED, _PAUSED = range(3)


def detach_from_terminal() -> None:
    """In a child process: Ctrl-C is for the parent to handle, and standard output for results."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr


class HostedClass(GuardedAgent):
    def __init__(self, name: str, timeout: float, spelling: str, version: str) -> None:
        super().__init__(name, timeout)
        self._spelling, self._version = spelling, version
        self._process: Any = None

    def start(self) -> None:
        """Load the agent, unless it is running. A failure here is no forfeit, and stops all."""
        if self._process is not None:
            return
        context = get_context("loky")
        self._pipe, far_end = context.Pipe()
        arguments = (far_end, self._spelling, self._version, self.name)
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        far_end.close()
        try:
            self._reply(PATIENCE)
        except (AgentError, OutOfTime) as error:
            self.close()
            raise InputError(f"cannot load {self.name}: {str(error) or 'it hangs'}") from None

    def call(self, method: str, argument: object) -> tuple[Any, float]:
        return self._reply(self.timeout + GRACE, (method, argument))

    def close(self) -> None:
        if self._process is not None:
            self._pipe.close()
            self._process.join(GRACE)
            if self._process.is_alive():
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                self._process.join()
            self._process = None

    def _reply(self, limit: float, request: object = None) -> Any:
        try:
            if request:
                self._pipe.send(request)
            paused = False
            while self._pipe.poll(PATIENCE if paused else limit):
                kind, value = self._pipe.recv()
                if kind == _FAILED:
                    raise AgentError(value)
                if kind == _DONE:
                    return value
                paused = value
        except (EOFError, OSError):
            self.close()
            raise AgentError(f"the process of {self.name} crashed, or was killed") from None
        self.close()
        raise OutOfTime


def _serve(pipe: Connection, spelling: str, version: str, name: str) -> None:
    detach_from_terminal()
    try:
        agent = make_agent(spelling)
        if class_version(spelling, agent) != version:
            raise InputError("its files are not those with which the evaluation began")
    except InputError as error:
        pipe.send((_FAILED, str(error)))
        return
    watch = Stopwatch(lambda paused: pipe.send((_PAUSED, paused)))
    try:
        pipe.send((_DONE, None))
        while True:
            method, argument = pipe.recv()
            if method == "reset":  # an agent that uses the global generators repeats its games too
                random.seed(argument)
                np.random.seed(argument)  # noqa: NPY002
            try:
                with blamed_on(f"{name}, in {method},"), watch.running():
                    result = getattr(agent, method, lambda _: None)(argument)
                seconds = watch.seconds
                move = checked_move(name, result) if method == "act" else None
                pipe.send((_DONE, (move, seconds)))
            except AgentError as error:
                pipe.send((_FAILED, str(error)))
    except (EOFError, OSError):
        return  # the evaluation is over
