"""Who plays against the learner in each game of a batch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridwar_env.bots.factory import AgentLike, agent_name, batch_player
from gridwar_env.bots.players import ActionFunction, FunctionPlayer
from gridwar_env.bots.protocol import BatchPlayer, agent_seeds
from gridwar_env.core.batch import Batch
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.state import NOBODY, Seats, Slots
from gridwar_env.core.streams import Seeds
from gridwar_env.envs.options import EnvOptions

Opponent = AgentLike | ActionFunction


@dataclass(eq=False)
class _Member(OwnsArrays):
    name: str
    player: BatchPlayer
    seats: Seats  # NOBODY in the games that it does not play


class Opponents(OwnsArrays):
    """An opponent keeps a game to its end, so a change reaches each slot at its next game."""

    def __init__(self, opponent: Opponent, batch: Batch, options: EnvOptions) -> None:
        self._batch, self._options = batch, options
        self._members: list[_Member] = []
        self.names: NDArray[np.object_] = np.full(len(batch), None)
        self.change(opponent)

    def change(self, opponent: Opponent) -> None:
        self._next = self._enlist(opponent)

    def take_seats(self, slots: Slots, game_seeds: Seeds, seats: Seats) -> None:
        for member in self._members:
            member.seats[slots] = NOBODY
        self._members = [member for member in self._members if member.seats.max() != NOBODY]
        member = self._next
        if member not in self._members:
            self._members.append(member)
        member.seats[slots] = seats
        member.player.reset(slots, agent_seeds(game_seeds, seats))
        self.names[slots] = member.name

    def play_turns(self) -> None:
        for member in self._members:
            member.player.play_turns(member.seats)

    def _enlist(self, opponent: Opponent) -> _Member:
        batch, options = self._batch, self._options
        player: BatchPlayer
        if callable(opponent) and not hasattr(opponent, "act"):
            player = FunctionPlayer(
                opponent, batch, options.observer, options.fractions, options.strict
            )
        else:
            player = batch_player(opponent, batch)
        return _Member(agent_name(opponent), player, np.full(len(batch), NOBODY, np.int8))
