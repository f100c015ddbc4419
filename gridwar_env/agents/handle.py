"""What `gw.make_agent` and `gw.policy_agent` return: an agent for a loop of the user's own."""

import threading
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.agent import Agent, Player
from gridwar_env.agents.rng import RNG, single_rng
from gridwar_env.checks import whole_numbers
from gridwar_env.game.actions import Actions
from gridwar_env.game.game import Game, at_decision
from gridwar_env.game.games import Games, checked_games
from gridwar_env.game.moves import Direction, Move
from gridwar_env.game.state import EnvIds
from gridwar_env.game.streams import AGENT, derive_seeds

MAX_ENV_ID = 2**24 - 1
_MAX_SEED = 2**63 - 1
_growing = threading.RLock()  # held while a handle's generators move to a larger array


class Handle(OwnsArrays):
    """An agent with `act` and `act_batch`. It reads nothing hidden, so it can get the real games.

    It keeps a generator for each env id. Each thread that calls it gets a player of its own.
    """

    def __init__(self, agent: Agent, seed: int | None = 0) -> None:
        self._agent, self.name, self.fractions = agent, agent.name, agent.fractions
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        self._rngs = single_rng(seed)  # `act` uses the first

    def reset_batch(self, env_ids: ArrayLike, seeds: ArrayLike) -> None:
        """Seed the agent's random choices for these env ids."""
        checked = whole_numbers("seed", seeds, (count := int(np.size(env_ids)),), 0, _MAX_SEED)
        with _growing:
            ids = self._checked_ids(env_ids, count)
            self._rngs["seed"][ids], self._rngs["draws"][ids] = checked, 0

    def act(self, game: Game) -> Move:
        return self._player(at_decision(game)).move(game)

    def act_batch(self, games: Games, env_ids: ArrayLike) -> Actions:
        """An action for each game, in its mover's frame, or 0 where no move is due."""
        ids = self._checked_ids(env_ids, len(checked_games(games)._states))
        actions = (player := self._player(games)).actions(games, ids)
        with _growing:
            if player.rngs is not self._rngs:  # another thread has added env ids meanwhile
                self._rngs[ids] = player.rngs[ids]
        return actions

    def explain(self, game: Game) -> dict[Direction, float]:
        """A probability or a value for each legal direction. A scripted bot gives its move a 1."""
        values = self._player(at_decision(game)).action_values(game)
        assert values
        chosen = {way: float(way == values.choice) for way in game.legal_directions()}
        return values.scores or chosen

    def __repr__(self) -> str:
        return f"<agent {self.name}>"

    @cached_property
    def _thread(self) -> threading.local:
        return threading.local()

    def _player(self, games: Games) -> Player:
        own, fit = self._thread, (games._rules.size, games._rules.fog)
        if getattr(own, "fit", None) != fit:
            own.player, own.fit = self._agent.player(games), fit
        own.player.rngs = self._rngs
        return own.player

    def _checked_ids(self, env_ids: ArrayLike, count: int) -> EnvIds:
        """Check the env ids, and add a generator for each new id."""
        ids = whole_numbers("env id", env_ids, (count,), 0, MAX_ENV_ID)
        with _growing:
            if count and (last := ids.max()) >= len(self._rngs):
                new = np.arange(len(self._rngs), last + 1)
                added = np.zeros(len(new), RNG)
                added["seed"] = derive_seeds(self._rngs["seed"][0], AGENT, new)
                self._rngs = np.concatenate([self._rngs, added]).view(RNG)
        return ids
