"""The agents of one game, each with the internal state that its earlier moves there gave it."""

import threading

import numpy as np

from gridwar_env.agents.agent import Player
from gridwar_env.game.playback import play_back
from gridwar_env.viewer.lineup import Lineup
from gridwar_env.viewer.timeline import Timeline

SEATS = (np.zeros(1, np.int8), np.ones(1, np.int8))

Seated = tuple[str, int]  # an agent's name and its seat
Checkpoint = tuple[int, int]  # a step, and how many random numbers the agent had drawn by then


class Players:
    def __init__(self, timeline: Timeline, lineup: Lineup) -> None:
        self._timeline, self._lineup = timeline, lineup
        self._playing: dict[Seated, Player] = {}
        self._onlookers: dict[Seated, Player] = {}
        self._seating: dict[Seated, threading.Lock] = {}
        self._checkpoints: dict[Seated, list[Checkpoint]] = {}

    def playing(self, name: str, seat: int) -> Player:
        """The player that makes the new moves for this agent and seat."""
        if player := self._playing.get((name, seat)):  # no lock: it runs thousands of times a round
            return player
        with self._seating.setdefault((name, seat), threading.Lock()):
            if (name, seat) not in self._playing:
                self._playing[name, seat] = self._caught_up(name, seat)
        return self._playing[name, seat]

    def looking_back(self, name: str, seat: int) -> Player:
        """A player to show an earlier step's action values, without waiting for it to catch up."""
        if player := self._playing.get((name, seat)) or self._onlookers.get((name, seat)):
            return player
        player = self._lineup.seated(name, self._timeline.start.copy(), SEATS[seat])
        return self._onlookers.setdefault((name, seat), player)

    def checkpoint(self) -> None:
        """Save the built-in agents' RNG positions between moves, so that a fork catches up fast."""
        for seated, player in list(self._playing.items()):
            if not player.has_memory:
                point = self._timeline.length, int(player.rngs["draws"][0])
                self._checkpoints.setdefault(seated, []).append(point)

    def inherit(self, original: "Players") -> None:
        for seated, points in list(original._checkpoints.items()):
            self._checkpoints[seated] = [p for p in points if p[0] <= self._timeline.length]

    def _caught_up(self, name: str, seat: int) -> Player:
        """A new player that decides its earlier moves again, to restore the agent's memory."""
        timeline, length = self._timeline, self._timeline.length
        table = timeline.start.copy()
        player = self._lineup.seated(name, table, SEATS[seat])
        if name in timeline.credits.names(seat, length):
            first, draws = (self._checkpoints.get((name, seat)) or [(0, 0)])[-1]
            player.rngs["draws"] = draws
            game = play_back(timeline.start.copy(), timeline.moves(first))
            for step in range(first, length):
                if game.player == seat and timeline.credits.next_mover(game) == name:
                    table._states[:] = game._states
                    player.play_turns(SEATS[seat], 1)
                play_back(game, timeline.moves(step + 1))
        player.sit(timeline.head)
        return player
