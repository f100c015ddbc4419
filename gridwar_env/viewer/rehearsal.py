"""An agent decides its earlier moves again, which restores its memory and its random numbers."""

from typing import NamedTuple

from gridwar_env.agents.agent import Player
from gridwar_env.game.playback import play_back
from gridwar_env.viewer.timeline import Timeline, same_moves


class Seated(NamedTuple):
    name: str
    seat: int


class Checkpoint(NamedTuple):
    """All the state of an agent that has no memory."""

    step: int = 0
    draws: int = 0  # how many random numbers it had drawn by then


class Rehearsal:
    """A new player that follows a timeline on a game of its own, from a checkpoint."""

    def __init__(self, timeline: Timeline, who: Seated, player: Player, start: Checkpoint) -> None:
        self._timeline, self._who, self.player = timeline, who, player
        self.step, player.rngs["draws"] = start
        self.game = timeline.around(self.step)[1]

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.step, int(self.player.rngs["draws"][0]))

    @property
    def is_due(self) -> bool:
        """Whether the agent made the move at this step."""
        game, (name, seat) = self.game, self._who
        return game.player == seat and self._timeline.credits.next_mover(game) == name

    def advance(self) -> bool:
        """Go on by a step. Return false if the agent would now have made another move there."""
        moves, repeats = self._timeline.moves(self.step + 1), True
        if self.is_due:
            repeats = bool(same_moves(self.player.move(self.game)._asdict(), moves[-1]))
        play_back(self.game, moves)
        self.step += 1
        return repeats
