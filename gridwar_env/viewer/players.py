"""The agents of one game, each with the internal state that its earlier moves there gave it."""

import threading
from functools import partial

import numpy as np

from gridwar_env.agents.agent import FIRST, Agent, Player, agent_seeds
from gridwar_env.agents.load import load
from gridwar_env.agents.registry import is_built_in
from gridwar_env.agents.spec import parse_spec
from gridwar_env.game.games import headers_of
from gridwar_env.parallel.stopwatch import Stopwatch
from gridwar_env.viewer.onlooker import Onlooker, View
from gridwar_env.viewer.rehearsal import Checkpoint, Rehearsal, Seated
from gridwar_env.viewer.timeline import Timeline

SEATS = (np.zeros(1, np.int8), np.ones(1, np.int8))
_NO_HURRY = 365 * 86_400.0  # seconds for a move


class Players:
    def __init__(self, timeline: Timeline, earlier: dict[Seated, str]) -> None:
        """`earlier` has the versions that made the moves with which the timeline begins."""
        self._timeline, self._earlier = timeline, earlier
        self._agents: dict[str, Agent] = {}  # loaded once, as a run may still be training
        self._loading = threading.Lock()
        self._playing: dict[Seated, Player] = {}
        self._onlookers: dict[tuple[Seated, int], Onlooker] = {}
        self._checkpoints: dict[tuple[Seated, str], list[Checkpoint]] = {}  # with the version

    def playing(self, who: Seated) -> Player:
        """The player that makes the new moves. Only the thread that plays may call this."""
        if not (player := self._playing.get(who)):
            player = self._playing[who] = self._new_player(who)
            self._catch_up(who, player)
        return player

    def view(self, who: Seated, step: int) -> View:
        """What the agent saw at a step, or would see there if another made that move."""
        agent, onlooker = self._agent(who.name), self._onlooker(who, 0)
        if self._is_earlier(who, step) and self._earlier.get(who, "") not in ("", agent.version):
            return View(unknown="changed")
        if not (view := onlooker.view(step)).values or agent.is_known:
            return view
        # A class may draw from an unseeded generator, and still repeat its moves.
        if not (second := self._onlooker(who, 1).view(step)).values:
            return second
        ours, theirs = (list(each.scores.values()) for each in (view.values, second.values))
        is_same = len(ours) == len(theirs) and np.allclose(ours, theirs)
        return view if is_same else View(unknown="varies")

    def is_unconfirmed(self, who: Seated, step: int) -> bool:
        """Whether another version of the agent, which moves alike, may have made that move."""
        is_fixed = is_built_in(parse_spec(who.name).target)
        return self._is_earlier(who, step) and not self._earlier.get(who) and not is_fixed

    def version_of(self, who: Seated) -> str:
        """The version that made all of this agent's moves, or "" if there is no one known."""
        played = {
            key[1] for key, points in list(self._checkpoints.items()) if key[0] == who and points
        }
        versions = played | {self._earlier[who]} if who in self._earlier else played
        return versions.pop() if len(versions) == 1 else ""

    def checkpoint(self) -> None:
        """Note how far each generator has got, so that a fork or a view catches up fast."""
        for who, player in list(self._playing.items()):
            point = Checkpoint(self._timeline.length, int(player.rngs["draws"][0]))
            self._points(who).append(point)

    def inherit(self, original: "Players") -> None:
        movers = {*original._earlier, *(who for who, _ in list(original._checkpoints))}
        moved = (who for who in movers if self._timeline.has_moved(*who, self._timeline.length))
        self._earlier = {who: original.version_of(who) for who in moved}
        for key, points in list(original._checkpoints.items()):
            self._checkpoints[key] = [each for each in points if each.step <= self._timeline.length]

    def dismiss(self, who: Seated) -> None:
        """Drop a player, as a failed move leaves its memory unlike that of any step."""
        if player := self._playing.pop(who, None):
            player.close()

    def close(self) -> None:
        for who in list(self._playing):
            self.dismiss(who)
        for onlooker in list(self._onlookers.values()):
            onlooker.close()

    def _onlooker(self, who: Seated, number: int) -> Onlooker:
        new = Onlooker(self._timeline, who, partial(self._new_player, who), self._points(who))
        return self._onlookers.setdefault((who, number), new)

    def _is_earlier(self, who: Seated, step: int) -> bool:
        return who in self._earlier and not self._onlooker(who, 0).is_live(step)

    def _agent(self, name: str) -> Agent:
        if name not in self._agents:
            with self._loading:
                self._agents[name] = self._agents.get(name) or load(name)
        return self._agents[name]

    def _points(self, who: Seated) -> list[Checkpoint]:
        return self._checkpoints.setdefault((who, self._agent(who.name).version), [])

    def _new_player(self, who: Seated) -> Player:
        """A player as a match makes it. A class gets a process, so it shares no global state."""
        game = self._timeline.start.copy()
        player = self._agent(who.name).player(game, Stopwatch(_NO_HURRY))
        try:
            player.reset(FIRST, agent_seeds(headers_of(game)["seed"], SEATS[who.seat]))
        except BaseException:
            player.close()
            raise
        return player

    def _catch_up(self, who: Seated, player: Player) -> None:
        timeline, points = self._timeline, self._points(who)
        start = points[-1] if points and not player.has_memory else Checkpoint()
        if not timeline.has_moved(*who, timeline.length):
            start = Checkpoint(timeline.length)
        rehearsal = Rehearsal(timeline, who, player, start)
        while rehearsal.step < timeline.length:
            rehearsal.advance()
        points.append(rehearsal.checkpoint)
        player.sit(timeline.head)
