"""What an agent is."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, Protocol

import numpy as np

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.game.game import Direction, Game, Move
from gridwar_env.game.games import Batch
from gridwar_env.game.state import EnvIds, Seats
from gridwar_env.game.streams import AGENT, Seeds, derive_seeds


class Agent(Protocol):
    """Anything with `act`. An optional `reset(seed: int)` is called before each game."""

    def act(self, game: Game) -> Move:
        """The move for `game.active`, in the board's own frame."""


class ActionValues(NamedTuple):
    """What an agent makes of a decision."""

    choice: Direction
    kind: Literal["probability", "value", "choice"]
    scores: dict[Direction, float]  # a value is the mean lead in worth that a search expects


class BatchPlayer(OwnsArrays, ABC):
    """An agent at work on the games of one batch, with a memory of its own for each."""

    searches = False  # and so may take long over a move

    @abstractmethod
    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        """New games begin in `env_ids`."""

    @abstractmethod
    def play_some(self, seats: Seats, most: int) -> int:
        """Like `play_turns`, but make from 1 to `most` moves in a game, all in one round."""

    def play_turns(self, seats: Seats) -> int:
        """Play each game for as long as `seats[slot]` is to move, and count the moves.

        A game whose seat is `NOBODY` is left alone.
        """
        moves = 0
        while more := self.play_some(seats, 1):
            moves += more
        return moves

    def appraise(self, game: Game) -> ActionValues | None:
        """As the player of slot 0 would, without changing how it plays. A user's agent cannot."""
        return None


class BatchAgent(OwnsArrays, ABC):
    """An agent of this package: it reads nothing hidden, and can play many games at once."""

    name: str

    @abstractmethod
    def act(self, game: Game) -> Move: ...

    @abstractmethod
    def reset(self, seed: int | None) -> None: ...

    @abstractmethod
    def player(self, batch: Batch) -> BatchPlayer: ...


def agent_seeds(game_seeds: Seeds, seats: Seats) -> Seeds:
    """The seed of whoever takes a seat. It has 32 bits, which every generator accepts."""
    return derive_seeds(game_seeds, AGENT, seats) >> np.uint64(32)
