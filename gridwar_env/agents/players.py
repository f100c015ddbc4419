"""Batch players for agents that decide in Python: from observations, or from a `Game`."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from gridwar_env.agents.protocol import Agent, BatchPlayer
from gridwar_env.agents.rng import RNG, reseed
from gridwar_env.agents.user_class import AgentError, blamed_on, reset_agent
from gridwar_env.checks import InputError
from gridwar_env.encoding.actions import Actions, Masks, checked_actions, play_actions
from gridwar_env.encoding.observations import Observations, Observer
from gridwar_env.game.game import Game, Move, given_move, play_checked
from gridwar_env.game.games import Batch
from gridwar_env.game.state import EnvIds, Records, Seats
from gridwar_env.game.streams import Seeds

ActionFunction = Callable[[Observations, Masks], ArrayLike]


class ObservingPlayer(BatchPlayer):
    """Decides for all the games that wait for it in one call."""

    def __init__(
        self, batch: Batch, observer: Observer, fractions: tuple[float, ...], strict: bool
    ) -> None:
        self._batch, self._observer, self._strict = batch, observer, strict
        self._fractions = np.array(fractions)

    @abstractmethod
    def actions(self, observations: Observations, masks: Masks, env_ids: EnvIds) -> Actions: ...

    def play_some(self, seats: Seats, most: int) -> int:
        if len(env_ids := self._batch.waiting_for(seats)):
            actions = self.actions(
                *self._observer.many(self._batch, env_ids, seats[env_ids]), env_ids
            )
            play_actions(self._batch, env_ids, actions, self._fractions, self._strict)
        return len(env_ids)


class FunctionPlayer(ObservingPlayer):
    def __init__(
        self,
        function: ActionFunction,
        batch: Batch,
        observer: Observer,
        fractions: tuple[float, ...],
        strict: bool,
    ) -> None:
        super().__init__(batch, observer, fractions, strict)
        self._function = function

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        """A function has no memory."""

    def actions(self, observations: Observations, masks: Masks, env_ids: EnvIds) -> Actions:
        with blamed_on("the opponent function, called with (observations, masks),"):
            actions = self._function(observations, masks)
        try:
            return checked_actions(actions, len(env_ids), self._observer.actions)
        except InputError as error:
            raise InputError(f"the opponent function returned bad actions: {error}") from None


class ObjectPlayer(BatchPlayer):
    """Asks `agents[env_id]` for one move at a time, and shows it only a determinized game."""

    def __init__(self, name: str, agents: Sequence[Agent], batch: Batch) -> None:
        self._name, self._agents, self._batch = name, agents, batch
        self._rngs: Records = np.zeros(len(batch), RNG)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        reseed(self._rngs, env_ids, seeds)
        for env_id, seed in zip(env_ids, seeds.tolist(), strict=True):
            reset_agent(self._name, self._agents[env_id], seed)

    def play_some(self, seats: Seats, most: int) -> int:
        env_ids = self._batch.waiting_for(seats).tolist()
        for env_id in env_ids:
            self._rngs["draws"][env_id] += 1
            game = Game._of(self._batch.extract(env_id))
            move = ask(self._name, self._agents[env_id], game, *self._rngs[env_id].item())
            with _illegal_move_by(self._name):
                play_checked(self._batch, env_id, *move)
        return len(env_ids)


def ask(name: str, agent: Agent, game: Game, seed: int, draw: int) -> Move:
    """The agent's move, in a world that its seed and the number of the draw decide."""
    world = game.determinize(seed << 32 | draw)
    with blamed_on(f"{name}, in act,"):
        move = agent.act(world)
    return checked_move(name, move)


def checked_move(name: str, move: object) -> Move:
    """What a user's agent returned, as a plain move. It may still leave the board."""
    with _illegal_move_by(name):
        return given_move(move, "act must return")


@contextmanager
def _illegal_move_by(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise AgentError(f"{name} made an illegal move: {error}") from None
