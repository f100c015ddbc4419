"""The history of one game, whose earlier steps can be read while it is being played."""

import bisect
import threading
from typing import Any

from gridwar_env._jit import Records
from gridwar_env.checks import whole_number
from gridwar_env.game.events import Event, clear_events, events_of, listed_events
from gridwar_env.game.game import Game
from gridwar_env.game.games import headers_of, log_moves
from gridwar_env.game.moves import HOLD
from gridwar_env.game.playback import play_back, step_of
from gridwar_env.render.words import totals_of
from gridwar_env.replays.replay_file import Recording
from gridwar_env.viewer.credits import Credits, moves_by


def same_moves(ours: Any, theirs: Any) -> Any:
    """Compare moves, or arrays of them. A hold sends nothing, whatever its share."""
    way = ours["direction"]
    return (way == theirs["direction"]) & ((way == HOLD) | (ours["fraction"] == theirs["fraction"]))


class Timeline:
    """One thread at a time plays on `head`, and then calls `publish`. Any may read the rest.

    A replay's timeline is `sealed`: it ends where the recording does, and only a fork plays on.
    """

    def __init__(self, recording: Recording, credits: Credits, sealed: bool) -> None:
        self.start, self.credits, self.sealed = recording.start, credits, sealed
        self.head = self.start.copy()
        self._move_log: Records = log_moves(self.head)[0]
        self._move_log[: len(recording.moves)] = recording.moves
        self._cursor, self._seeking = self.start.copy(), threading.Lock()
        self.latest = totals_of(self.head)
        self.human_steps: list[list[int]] = [[], []]  # by seat: the steps of a human's moves
        self.rounds = [self.latest]  # the totals at the start of each round
        while self.length < len(recording.moves):
            play_back(self.head, recording.moves, self.latest.round)
            self.publish()

    @property
    def length(self) -> int:
        return self.latest.step

    def publish(self) -> None:
        """Make the new moves on `head` visible to readers. Call it at least once a round."""
        self.latest = totals_of(self.head)
        if self.latest.round > self.rounds[-1].round:
            self.rounds.append(self.latest)

    def witnessed(self, step: int, seat: int) -> list[Event]:
        """The events since a human's last move. A helper's moves in between clear none of them."""
        game = self.around(max(self.human_steps[seat], default=0))[1]
        if self.human_steps[seat]:
            clear_events(game)
        headers_of(game)["keeps_events"] = True
        return listed_events(events_of(play_back(game, self.moves(step)), seat))

    def checked(self, step: object) -> int:
        return whole_number("step", step, 0, self.length)

    def moves(self, step: int) -> Records:
        return self._move_log[:step]

    def direction(self, step: int) -> int:
        """The direction of the move that was made at `step`."""
        return int(self._move_log["direction"][step])

    def around(self, step: int) -> tuple[Game, Game]:
        """The positions before and after the move that leads to `step`."""
        earlier = max(step - 1, 0)
        with self._seeking:
            if step_of(self._cursor) > earlier:
                self._cursor = self.start.copy()
            before = play_back(self._cursor, self.moves(earlier)).copy()
        return before, play_back(before.copy(), self.moves(step))

    def has_moved(self, name: str, seat: int, step: int) -> bool:
        """Whether `name` made any of that side's moves before `step`."""
        return name in self.credits.names(
            seat, moves_by(self.around(min(step, self.length))[1], seat)
        )

    def round_before(self, step: int) -> int:
        """The last step before this one at which a round begins, or else 0."""
        place = bisect.bisect_left(self.rounds, step, key=lambda totals: totals.step)
        return self.rounds[max(place - 1, 0)].step

    def next_round(self, step: int) -> int:
        """The step at which the next round begins, or else the last step."""
        place = bisect.bisect_right(self.rounds, step, key=lambda totals: totals.step)
        return self.rounds[place].step if place < len(self.rounds) else self.length
