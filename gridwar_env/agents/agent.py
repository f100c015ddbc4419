"""The one kind of agent, and its players. `load` makes an agent from whatever a user gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from gridwar_env._jit import Records
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.rng import RNG
from gridwar_env.game.actions import WHOLE_STACKS, Actions, to_move
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games
from gridwar_env.game.moves import Direction, Move
from gridwar_env.game.state import EnvIds, Seats
from gridwar_env.game.streams import AGENT, Seeds, derive_seeds
from gridwar_env.parallel.stopwatch import Stopwatch

if TYPE_CHECKING:
    from gridwar_env.agents.neural.policy_file import NetworkData

NO_LIMIT = 2**62
FIRST = np.arange(1)  # the env ids of a single game


@dataclass(frozen=True, eq=False)
class Agent:
    """A name, an identity, and a way to make players. It never changes, so anyone may share it."""

    name: str
    version: str
    make_player: "Callable[[Agent, Games, Stopwatch | None], Player]"
    parts: Any = field(repr=False)  # what its players need. Nothing above `agents/` reads it.
    fractions: tuple[float, ...] = WHOLE_STACKS
    can_play: bool = True  # if not, it only stands for its stored games
    is_batched: bool = True
    is_slow: bool = False
    is_known: bool = True  # the version covers all that decides its moves
    may_fail: bool = False  # or hang, and so it plays under a time limit
    needs_secret_seed: bool = False  # it could recognise a public seed, and look up its luck
    sees_terrain: bool = True
    weights: "NetworkData | None" = field(default=None, repr=False)  # of a policy file
    folder: Path | None = None  # the run that it comes from

    def player(self, games: Games, watch: Stopwatch | None = None) -> "Player":
        """A new player in these games. With `watch`, its moves are timed and limited."""
        return self.make_player(self, games, watch)


class ActionValues(NamedTuple):
    """An agent's next move, if that is known, and its score for each direction.

    A "value" is a lead in worth, or a gain in it. A "score" is a user's number in any unit.
    """

    choice: Direction | None
    kind: Literal["probability", "value", "score", "choice"]
    scores: dict[Direction, float]


class Player(OwnsArrays, ABC):
    """An agent at play in one batch of games. It owns all that changes, and serves one thread."""

    moves_at_once = 1  # per game, before its caller should look for Ctrl-C
    has_memory = False  # beyond the positions of its generators
    seconds = 0.0  # of its moves in these games, if it times them itself

    def __init__(self, agent: Agent, games: Games, watch: Stopwatch | None) -> None:
        self.agent, self._watch = agent, watch
        self._shares = np.array(agent.fractions)
        self.rngs: Records = np.zeros(0, RNG)  # by env id
        self.sit(games)

    def sit(self, games: Games) -> None:
        """Go over to other games on the same board. If they are as many, its memory stays."""
        self.games, self.seconds, count = games, 0.0, len(games._states)
        self.masked = np.zeros(count, np.int64)  # each game's actions that were masked
        if count != len(self.rngs):
            self.rngs = np.zeros(count, RNG)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        """New games begin in these envs."""
        self.rngs["seed"][env_ids], self.rngs["draws"][env_ids] = seeds, 0
        self.masked[env_ids] = 0

    @abstractmethod
    def play_turns(self, seats: Seats, most: int = NO_LIMIT, last_round: int = NO_LIMIT) -> int:
        """Play each game for as long as `seats[env_id]` is to move, and count all the moves.

        A seat may be `NOBODY` or `BOTH`. A game stops after `most` moves, or after `last_round`.
        """

    @abstractmethod
    def actions(self, games: Games, env_ids: EnvIds) -> Actions:
        """The action for each of these games, unplayed. Game `i` belongs to `env_ids[i]`."""

    def move(self, game: Game) -> Move:
        """The move for env 0, unplayed."""
        return to_move(game, self.actions(game, FIRST)[0], self.agent.fractions)

    def action_values(self, game: Game) -> ActionValues | None:
        """How it would decide for env 0. Asking draws none of its random numbers."""
        return None

    def warm_up(self) -> None:
        """Do the work of a first move that is no thinking, so that it is not timed."""

    def close(self) -> None:
        """Give up what it holds."""


def agent_seeds(game_seeds: Seeds, seats: Seats) -> Seeds:
    """The seed of the agent in each seat. It has 32 bits, which every generator accepts."""
    return derive_seeds(game_seeds, AGENT, seats) >> np.uint64(32)
