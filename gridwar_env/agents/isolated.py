"""A user's class in a process of its own, so that even a hang or a crash costs only one game."""

import contextlib
import dataclasses
import math
import multiprocessing
import os
import random
import sys
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from loky.backend import get_context

from gridwar_env.agents.agent import ActionValues, Agent, Player
from gridwar_env.agents.handle import Handle
from gridwar_env.agents.protocol import way_of
from gridwar_env.agents.python import ObjectPlayer
from gridwar_env.agents.user_code import (
    AgentError,
    CrashError,
    blamed_on,
    checked_answer,
    copy_of,
    explained,
)
from gridwar_env.checks import InputError
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games
from gridwar_env.parallel import watchdog
from gridwar_env.parallel.processes import init_subprocess, starting_processes
from gridwar_env.parallel.stopwatch import BEAT, OutOfTime, Stopwatch

PATIENCE = 600.0  # seconds to load the agent, or for Numba to compile
GRACE = 0.5  # seconds beyond the timeout, for the messages to pass
_DONE, _FAILED, _PAUSED = range(3)


def class_player(is_made: bool, agent: Agent, games: Games, watch: Stopwatch | None) -> Player:
    """Only a process can be stopped whatever it does, and only a new one has no stale modules."""
    if is_made and not watch:  # its function returns one of our agents, which needs no wrapping
        return dataclasses.replace(agent.parts.build()._agent, name=agent.name).player(games)
    return (IsolatedPlayer if watch else ObjectPlayer)(agent, games, watch)


class IsolatedPlayer(ObjectPlayer):
    """It has one object, so an agent with only `act` must sit in one game at a time."""

    _process: Any = None

    def close(self) -> None:
        process, self._process = self._process, None  # a thread that awaits a move closes it too
        if process is not None:
            family = watchdog.family_of(process.pid)  # first, as its end orphans its children
            self._pipe.close()
            process.join(GRACE)
            watchdog.kill(family)
            process.join()

    def _new_object(self) -> None:
        """The object is built in the child."""

    def _explained(self, world: Game) -> ActionValues | None:
        return self._call(0, "explain", world)

    def _call(self, env_id: int, method: str, *arguments: Any) -> Any:
        if self._process is None:
            self._start()
        return self._in_time(method, method, *arguments)  # type: ignore[arg-type]

    def _timed(self, watch: Stopwatch, call: Any, arguments: tuple[Any, ...]) -> tuple[Any, float]:
        return self._reply(watch.limit + GRACE, (call, arguments))

    def _start(self) -> None:
        """Start the child, at first or after a failure. A failure to load stops the evaluation."""
        context = get_context("loky")
        self._pipe, far_end = context.Pipe()
        process = context.Process(
            target=_serve, args=(far_end, self.agent, os.getpid()), daemon=True
        )
        with starting_processes():
            process.start()
            self._process = process
            far_end.close()
        try:
            self._reply(PATIENCE)
        except (AgentError, OutOfTime) as error:
            self.close()
            raise InputError(f"cannot load {self.agent.name}: {str(error) or 'it hangs'}") from None

    def _reply(self, limit: float, request: object = None) -> Any:
        try:
            if request:
                self._pipe.send(request)
            paused = False
            while self._has_answer(PATIENCE if paused else limit):
                kind, value = self._pipe.recv()
                if kind == _FAILED:
                    raise AgentError(value)
                if kind == _DONE:
                    return value
                paused = value
        except (EOFError, OSError):
            self.close()
            raise CrashError(f"the process of {self.agent.name} crashed, or was killed") from None
        self.close()
        raise OutOfTime

    def _has_answer(self, limit: float) -> bool:
        """Wait for a message in short polls, so that a suspension uses up one poll at most."""
        return any(self._pipe.poll(BEAT) for _ in range(math.ceil(limit / BEAT)))


def _seed_global_generators(seed: int) -> None:
    """Seed Python, NumPy and torch, so that an agent that uses their RNGs is reproducible too."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _explained_aside(name: str, own: object, world: Game) -> ActionValues | None:
    """Ask a copy, and rewind the global generators, so that the agent's next move is the same."""
    generators: list[tuple[Any, Any]] = [
        (random.setstate, random.getstate()),
        (np.random.set_state, np.random.get_state()),  # noqa: NPY002
    ]
    if torch := sys.modules.get("torch"):
        generators.append((torch.set_rng_state, torch.get_rng_state()))
    if hasattr(own, "explain") and not isinstance(own, Handle):  # ours change nothing
        with contextlib.suppress(Exception):  # the viewer checks that it still repeats its moves
            own = copy_of(own)
    try:
        return explained(name, own, world)
    finally:
        for restore, state in generators:
            restore(state)


def _serve(pipe: Connection, agent: Agent, parent: int) -> None:
    init_subprocess(parent)
    multiprocessing.current_process().daemon = False  # the agent may start processes too
    multiprocessing.set_start_method(None, force=True)  # with the default start method, not loky's
    _seed_global_generators(0)
    try:
        own = agent.parts.build(is_alone=True)
        if way_of(agent.name, own) != (agent.is_batched, agent.fractions):
            raise InputError("a module that it imports has changed: restart this Python process")
    except InputError as error:
        pipe.send((_FAILED, str(error)))
        return
    watch = Stopwatch(on_pause=lambda paused: pipe.send((_PAUSED, paused)))
    with watch.running(), contextlib.suppress(EOFError, OSError):  # the parent has closed the pipe
        pipe.send((_DONE, None))
        while True:
            pipe.send(_answer(agent, own, watch, *pipe.recv()))


def _answer(
    agent: Agent, own: object, watch: Stopwatch, method: str, arguments: tuple[Any, ...]
) -> tuple[int, object]:
    """The answer is plain data, so that no object of the user's reaches the parent."""
    if method.startswith("reset"):
        _seed_global_generators(int(np.ravel(arguments[-1])[0]))
    count = len(arguments[1]) if method == "act_batch" else 1
    try:
        if method == "explain":
            return _DONE, (_explained_aside(agent.name, own, *arguments), 0.0)
        with blamed_on(f"{agent.name}, in {method},"):
            answer, seconds = watch.timed(getattr(own, method, lambda *_: None), *arguments)
            checked = checked_answer(agent.name, method, answer, count, agent.fractions)
            return _DONE, (checked, seconds)
    except AgentError as error:
        return _FAILED, str(error)
