"""One open game of the viewer."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gridwar_env.checks import InputError
from gridwar_env.replays.recorder import recording_of
from gridwar_env.replays.replay_file import Recording
from gridwar_env.viewer.credits import HUMAN, Credits, moves_by
from gridwar_env.viewer.lineup import Lineup
from gridwar_env.viewer.parting import Comparison
from gridwar_env.viewer.plan import Plan
from gridwar_env.viewer.players import SEATS, Players
from gridwar_env.viewer.rehearsal import Seated
from gridwar_env.viewer.timeline import Timeline

SECONDS_AT_ONCE = 0.2  # a request returns after this long, so that a pause takes effect


class Session:
    comparison: Comparison | None = None  # of a fork with its original

    def __init__(
        self, recording: Recording, credits: Credits, lineup: Lineup, sealed: bool = False
    ) -> None:
        self.timeline, self.lineup = Timeline(recording, credits, sealed), lineup
        self.opened = recording._replace(moves=self.timeline.moves(len(recording.moves)))
        seated = (Seated(name, seat) for seat, name in enumerate(recording.names))
        self.players = Players(self.timeline, dict(zip(seated, recording.versions, strict=True)))
        self.unsaved: list[int] = []  # the steps of a human's moves since it was last saved
        self._playing = threading.Lock()

    def advance(self, step: int, whole_round: bool, plan: Plan) -> int:
        """Advance by a move or a round, and return the step reached.

        It stops early at a human's turn, or after `SECONDS_AT_ONCE`.
        """
        timeline = self.timeline
        if step < timeline.length:
            return timeline.next_round(step) if whole_round else step + 1
        with self._turn_at(step):
            game, deadline = timeline.head, time.monotonic() + SECONDS_AT_ONCE
            first_round = game.round
            while not game.over and game.round == first_round and (name := plan.mover(game)):
                who = Seated(name, seat := game.player)
                try:
                    player = self.players.playing(who)
                    most = player.moves_at_once if whole_round and plan.agents[seat] else 1
                    made = player.play_turns(SEATS[seat], most, first_round)
                except BaseException:
                    self.players.dismiss(who)
                    raise
                timeline.credits.add(game, seat, made, name)
                if not whole_round or time.monotonic() > deadline:
                    break
        return timeline.length

    def back(self, step: int, whole_round: bool) -> int:
        return self.timeline.round_before(step) if whole_round else max(step - 1, 0)

    def move(self, step: int, direction: Any, fraction: float) -> int:
        with self._turn_at(step):
            game = self.timeline.head
            seat = game.player
            game.move(direction, fraction)
            self.timeline.human_steps[seat].append(step)
            self.timeline.credits.add(game, seat, 1, HUMAN)
            self.unsaved.append(step)
        return self.timeline.length

    def fork(self, step: int) -> "Session":
        timeline = self.timeline
        recording = Recording(timeline.start, timeline.moves(step), ("", ""))
        fork = Session(recording, timeline.credits.until(timeline.around(step)[1]), self.lineup)
        fork.timeline.human_steps = [[k for k in own if k < step] for own in timeline.human_steps]
        fork.players.inherit(self.players)
        if self.comparison:  # a fork replaces a fork, and leaves an original open
            fork.unsaved = [each for each in self.unsaved if each < step]
        original = self.comparison.original if self.comparison else timeline
        fork.comparison = Comparison(fork.timeline, original)
        return fork

    def recording(self) -> Recording:
        """The game as a recording, in which each side's name lists all who moved for it."""
        timeline, step = self.timeline, self.timeline.length
        if timeline.sealed:
            return self.opened
        _, end = timeline.around(step)
        names = [timeline.credits.joined(seat, moves_by(end, seat)) for seat in (0, 1)]
        versions = [self.players.version_of(Seated(name, seat)) for seat, name in enumerate(names)]
        return recording_of(timeline.start, timeline.moves(step), end, names, versions)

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
            self.players.checkpoint()
            self._playing.release()
