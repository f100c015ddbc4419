"""What an agent is."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, Protocol

import numpy as np

from gridwar_env._jit import Records
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.rng import RNG, single_rng
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games
from gridwar_env.game.moves import Direction, Move
from gridwar_env.game.state import EnvIds, Seats
from gridwar_env.game.streams import AGENT, Seeds, derive_seeds

NO_LIMIT = 2**62


class Agent(Protocol):
    """Anything with `act`. An optional `reset(seed: int)` is called before each game."""

    def act(self, game: Game) -> Move:
        """The move for `game.active`, in the board's own frame."""


class ActionValues(NamedTuple):
    """What an agent makes of a decision."""

    choice: Direction
    kind: Literal["probability", "value", "choice"]
    scores: dict[Direction, float]  # a value is a lead in worth, or a gain in it


class BatchPlayer(OwnsArrays, ABC):
    """An agent at work on the games of one batch, with a random generator for each."""

    is_quick = False  # a thousand moves take no noticeable time

    def __init__(self, games: Games) -> None:
        self.games = games
        self.rngs: Records = np.zeros(len(games._states), RNG)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        """New games begin in `env_ids`."""
        self.rngs["seed"][env_ids], self.rngs["draws"][env_ids] = seeds, 0

    @abstractmethod
    def play_turns(self, seats: Seats, most: int = NO_LIMIT, last_round: int = NO_LIMIT) -> int:
        """Play each game for as long as `seats[env_id]` is to move, and count all the moves.

        A seat may be `NOBODY` or `BOTH`. A game stops after `most` moves, or after `last_round`.
        """

    def action_values(self, game: Game) -> ActionValues | None:
        """As the player of the first game would decide. It changes no later move."""
        return None


class BatchAgent(OwnsArrays, ABC):
    """An agent of this package: it reads nothing hidden, and can play many games at once."""

    def __init__(self, name: str, seed: int | None) -> None:
        self.name = name
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        self._rngs = single_rng(seed)

    @abstractmethod
    def act(self, game: Game) -> Move: ...

    @abstractmethod
    def player(self, games: Games) -> BatchPlayer: ...


def agent_seeds(game_seeds: Seeds, seats: Seats) -> Seeds:
    """The seed of whoever takes a seat. It has 32 bits, which every generator accepts."""
    return derive_seeds(game_seeds, AGENT, seats) >> np.uint64(32)
