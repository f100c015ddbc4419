"""Batch players for agents that decide in Python: from observations, or from a `Game`."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from gridwar_env.bots.mind import MIND, reseed
from gridwar_env.bots.protocol import Agent, BatchPlayer
from gridwar_env.bots.user_class import AgentError, blamed_on, reset_agent
from gridwar_env.checks import InputError
from gridwar_env.core.batch import Batch
from gridwar_env.core.game import Game, Move, given_move, play_checked
from gridwar_env.core.state import Records, Seats, Slots
from gridwar_env.core.streams import Seeds
from gridwar_env.encoding.actions import Actions, Masks, checked_actions, play_actions
from gridwar_env.encoding.observations import Observations, Observer

ActionFunction = Callable[[Observations, Masks], ArrayLike]


class ObservingPlayer(BatchPlayer):
    """Decides for all the games that wait for it in one call."""

    def __init__(
        self, batch: Batch, observer: Observer, fractions: tuple[float, ...], strict: bool
    ) -> None:
        self._batch, self._observer, self._strict = batch, observer, strict
        self._fractions = np.array(fractions)

    @abstractmethod
    def actions(self, observations: Observations, masks: Masks, slots: Slots) -> Actions: ...

    def play_some(self, seats: Seats, most: int) -> int:
        if len(slots := self._batch.waiting_for(seats)):
            actions = self.actions(*self._observer.many(self._batch, slots, seats[slots]), slots)
            play_actions(self._batch, slots, actions, self._fractions, self._strict)
        return len(slots)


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

    def reset(self, slots: Slots, seeds: Seeds) -> None:
        """A function has no memory."""

    def actions(self, observations: Observations, masks: Masks, slots: Slots) -> Actions:
        with blamed_on("the opponent function, called with (observations, masks),"):
            actions = self._function(observations, masks)
        try:
            return checked_actions(actions, len(slots), self._observer.actions)
        except InputError as error:
            raise InputError(f"the opponent function returned bad actions: {error}") from None


class ObjectPlayer(BatchPlayer):
    """Asks `agents[slot]` for one move at a time, and shows it only a determinized game."""

    def __init__(self, name: str, agents: Sequence[Agent], batch: Batch) -> None:
        self._name, self._agents, self._batch = name, agents, batch
        self._minds: Records = np.zeros(len(batch), MIND)

    def reset(self, slots: Slots, seeds: Seeds) -> None:
        reseed(self._minds, slots, seeds)
        for slot, seed in zip(slots, seeds.tolist(), strict=True):
            reset_agent(self._name, self._agents[slot], seed)

    def play_some(self, seats: Seats, most: int) -> int:
        slots = self._batch.waiting_for(seats).tolist()
        for slot in slots:
            self._minds["draws"][slot] += 1
            game = Game._of(self._batch.extract(slot))
            move = ask(self._name, self._agents[slot], game, *self._minds[slot].item())
            with _illegal_move_by(self._name):
                play_checked(self._batch, slot, *move)
        return len(slots)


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
