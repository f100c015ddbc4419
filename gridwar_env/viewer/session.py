"""One open game of the viewer."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gridwar_env.agents.protocol import ActionValues, BatchPlayer
from gridwar_env.checks import InputError
from gridwar_env.replays.replay_file import MAX_TEXT, Recording
from gridwar_env.viewer.lineup import Lineup
from gridwar_env.viewer.plan import Plan
from gridwar_env.viewer.timeline import Timeline

HUMAN = "human"
SECONDS_AT_ONCE = 0.2  # after which a request returns, so that a pause takes hold
MOVES_AT_ONCE = 1000  # of a bot that needs next to no time for one

_SEATS = (np.zeros(1, np.int8), np.ones(1, np.int8))


class Session:
    def __init__(self, recording: Recording, lineup: Lineup, sealed: bool = False) -> None:
        self.timeline, self._lineup = Timeline(recording, sealed), lineup
        self._opened = recording._replace(moves=self.timeline.moves(len(recording.moves)))
        self._players: dict[tuple[str, int], BatchPlayer] = {}
        self._first_steps: dict[tuple[str, int], int] = {}  # of each name in each seat
        self._playing = threading.Lock()

    def advance(self, step: int, whole_round: bool, plan: Plan) -> int:
        """The next step, or the next round's first. It stops early for a human, or for time."""
        timeline = self.timeline
        if step < timeline.length:
            return timeline.next_round(step) if whole_round else step + 1
        with self._turn_at(step):
            game, deadline = timeline.head, time.monotonic() + SECONDS_AT_ONCE
            first_round = game.round
            while not game.over and game.round == first_round and (name := plan.mover(game)):
                seat = game.player
                player = self._player(name, seat)
                self._first_steps.setdefault((name, seat), step)
                may_run = whole_round and plan.agents[seat] and player.is_quick
                player.play_turns(_SEATS[seat], MOVES_AT_ONCE if may_run else 1, first_round)
                if not whole_round or time.monotonic() > deadline:
                    break
        return timeline.length

    def move(self, step: int, direction: Any, fraction: float) -> int:
        with self._turn_at(step):
            seat = self.timeline.head.player
            self.timeline.head.move(direction, fraction)
            self._first_steps.setdefault((HUMAN, seat), step)
        return self.timeline.length

    def action_values(self, step: int, plan: Plan) -> tuple[str, ActionValues | None]:
        """By the agent that is to move, or for a human by the helper."""
        _, game = self.timeline.around(step)
        name = plan.mover(game) or plan.helper
        if plan.seer(game) not in (None, game.player):
            raise InputError("The fog hides the other side's view.")
        return name, None if game.over else self._player(name, game.player).action_values(game)

    def recording(self, step: int) -> Recording:
        """Each side's name lists all who moved for it up to `step`."""
        names = [[name] if name else [] for name in self._opened.names]
        for (name, seat), first in list(self._first_steps.items()):
            if first < step and name not in " + ".join(names[seat]).split(" + "):
                names[seat].append(name)
        left, right = (" + ".join(each)[:MAX_TEXT] for each in names)
        note = self._opened.note if step == len(self._opened.moves) else ""
        return Recording(self.timeline.start, self.timeline.moves(step), (left, right), note)

    @contextmanager
    def _turn_at(self, step: int) -> Iterator[None]:
        if not self._playing.acquire(blocking=False):
            raise InputError("an agent is still thinking in this game")
        try:
            if step != self.timeline.length or self.timeline.sealed:
                raise InputError("that step is in the past: fork it to play from there")
            yield
        finally:
            self.timeline.publish()
            self._playing.release()

    def _player(self, name: str, seat: int) -> BatchPlayer:
        if (name, seat) not in self._players:
            player = self._lineup.seated(name, self.timeline.head, _SEATS[seat])
            self._players.setdefault((name, seat), player)
        return self._players[name, seat]
