"""What an agent saw at any step, asked of a second player that never plays in the game."""

import bisect
import math
import threading
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from gridwar_env.agents.agent import ActionValues, Player
from gridwar_env.agents.user_code import AgentError, CrashError
from gridwar_env.checks import InputError
from gridwar_env.viewer.rehearsal import Checkpoint, Rehearsal, Seated
from gridwar_env.viewer.timeline import Timeline

SECONDS_AT_ONCE = 0.3
CHECKED_STEPS = 128  # at least, as another agent may make the same first moves by chance
KEPT_STEPS = 128  # of a class, whose views are kept so that a step back needs no new rehearsal
_MARK_EVERY = 32


class View(NamedTuple):
    values: ActionValues | None = None
    unknown: Literal["changed", "clock", "fails", "strays", "varies"] | None = None  # and why
    cause: str = ""  # of a failure
    progress: float | None = None  # of a rehearsal that is not done: ask again


class Onlooker:
    """It gives views only for as long as it repeats the agent's moves.

    `checkpoints` are those of the agent that plays. Moves before the first of them come from a
    file, or from another version of the agent, so they are checked apart from the later ones.
    """

    def __init__(
        self,
        timeline: Timeline,
        who: Seated,
        new_player: Callable[[], Player],
        checkpoints: list[Checkpoint],
    ) -> None:
        self._timeline, self._who, self._new_player = timeline, who, new_player
        self._checkpoints, self._marks = checkpoints, [Checkpoint()]  # the marks are its own
        self._rehearsal: Rehearsal | None = None
        self._views: dict[int, View] = {}
        self._checked = 0  # the steps that it has followed from the start
        self._strays = {False: False, True: False}  # by `is_live`
        self._looking = threading.Lock()

    def view(self, step: int) -> View:
        if not self._looking.acquire(blocking=False):
            return View(progress=0.0)
        try:
            return self._view(step, time.monotonic() + SECONDS_AT_ONCE)
        except InputError as error:
            self.close()  # its memory may be half changed
            return View(unknown="fails", cause=str(error))
        finally:
            self._looking.release()

    def close(self) -> None:
        rehearsal, self._rehearsal = self._rehearsal, None
        if rehearsal:
            rehearsal.player.close()

    def _view(self, step: int, deadline: float) -> View:
        player = (self._rehearsal or self._restart(Checkpoint())).player
        if not player.has_memory and not player.agent.is_known:
            return View(unknown="clock")
        if step not in self._views:
            if not (rehearsal := self._follow(step, step, deadline)):
                return self._unfinished(step, step)
            self._views[step] = _view_in(rehearsal)
        goal = self._goal(step, player.has_memory)
        is_checked = self._checked >= goal or self._follow(goal, step, deadline)
        if is_checked and not self._strays[self.is_live(step)]:
            return self._views[step]
        return self._unfinished(step, goal)

    def _unfinished(self, step: int, goal: int) -> View:
        if self._strays[self.is_live(step)]:
            return View(unknown="strays")
        return View(progress=self._rehearsal.step / goal if self._rehearsal else 0.0)

    @property
    def _live_from(self) -> float:
        if self._checkpoints:
            return self._checkpoints[0].step
        return math.inf if self._timeline.sealed else self._timeline.length

    def is_live(self, step: int) -> bool:
        return step >= self._live_from

    def _goal(self, step: int, has_memory: bool) -> int:
        """How many steps it must have repeated, before its view of `step` counts."""
        if not self._timeline.has_moved(*self._who, step + 1):
            return 0
        if not self.is_live(step):
            goal = min(max(step + 1, CHECKED_STEPS), self._live_from)
        else:
            goal = max(step + 1, self._live_from + CHECKED_STEPS * has_memory)
        return int(min(goal, self._timeline.length))

    def _follow(self, goal: int, wanted: int, deadline: float) -> Rehearsal | None:
        """Rehearse up to `goal`, unless it strays or the time is up."""
        rehearsal = self._before(goal, wanted)
        has_memory = rehearsal.player.has_memory
        while (step := rehearsal.step) < goal:
            if self._strays[self.is_live(wanted)]:
                return None
            is_kept = has_memory and step >= wanted - KEPT_STEPS and step not in self._views
            if is_kept and rehearsal.is_due:
                self._views[step] = _view_in(rehearsal)
            self._strays[self.is_live(step)] |= not rehearsal.advance()
            if has_memory or not self.is_live(step):
                self._checked = max(self._checked, step + 1)
                if step >= self._marks[-1].step + _MARK_EVERY:
                    self._marks.append(rehearsal.checkpoint)
            if step + 1 < goal and time.monotonic() > deadline:
                return None
        return rehearsal

    def _before(self, goal: int, wanted: int) -> Rehearsal:
        """The rehearsal, moved if it is past `goal`, or if a checkpoint is nearer."""
        rehearsal = self._rehearsal or self._restart(Checkpoint())
        if not self._timeline.has_moved(*self._who, goal):
            start = Checkpoint(goal)
        elif rehearsal.player.has_memory:
            start = Checkpoint()
        else:
            points = (self.is_live(wanted) and self._checkpoints) or self._marks
            start = points[bisect.bisect(points, (wanted, math.inf)) - 1]
        return rehearsal if start.step <= rehearsal.step <= goal else self._restart(start)

    def _restart(self, start: Checkpoint) -> Rehearsal:
        old = self._rehearsal
        if old and not (old.player.has_memory and old.checkpoint.draws):  # nothing to forget
            player = old.player
        else:
            self.close()
            player = self._new_player()
        self._rehearsal = Rehearsal(self._timeline, self._who, player, start)
        return self._rehearsal


def _view_in(rehearsal: Rehearsal) -> View:
    try:
        return View(rehearsal.player.action_values(rehearsal.game))
    except CrashError:
        raise
    except AgentError as error:  # it spoils only this step's view
        return View(unknown="fails", cause=str(error))
