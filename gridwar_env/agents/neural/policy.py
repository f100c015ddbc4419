"""An exported policy as an agent. It needs no torch."""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records, kernel, variant
from gridwar_env.agents.compiled import Choose
from gridwar_env.agents.neural.convolution import board_features
from gridwar_env.agents.neural.dense import Array, Dense, forward, pack, run
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.players import PythonPlayer
from gridwar_env.agents.protocol import ActionValues, BatchAgent, BatchPlayer
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.checks import InputError
from gridwar_env.encoding import local, local_v1
from gridwar_env.encoding.actions import Actions, Masks, count_actions, play_actions, to_move
from gridwar_env.encoding.observations import Observations, Observer, observer
from gridwar_env.game.game import Game, at_decision
from gridwar_env.game.games import Games, holds_terrain
from gridwar_env.game.grid import is_legal
from gridwar_env.game.moves import DIRECTIONS, HOLD, Direction, Move, mirrored
from gridwar_env.game.rules import as_flag
from gridwar_env.game.state import Cells, EnvIds, Header
from gridwar_env.game.streams import Seeds, uniform

write: Any = None  # each local observation has a variant of its own


def _choose_by_network(header: Header, cells: Cells, rng: Rng, network: Dense) -> int:
    """A dense policy on a local observation, in the form of a bot's `choose`."""
    write(header, cells, header.player, network.values[0, : network.widths[0]])
    forward(network)
    logits, best = network.values[-1], HOLD
    for action in DIRECTIONS:
        allowed = is_legal(header, cells, mirrored(header.player, action))
        if allowed and logits[action] > logits[best]:
            best = action
    return mirrored(header.player, best)


@cache
def choose_by_network(observation: str) -> Choose:
    return variant(_choose_by_network, write=(local if observation == "local" else local_v1).write)


@kernel
def _pick(
    logits: Array, masks: Masks, sample: bool, rngs: Records, env_ids: EnvIds, actions: Actions
) -> None:
    for place, env_id in enumerate(env_ids):
        actions[place], best = 0, -math.inf
        for action in range(masks.shape[1]):
            if masks[place, action]:
                score = np.float64(logits[place, action])
                if sample:  # the best logit after Gumbel noise is a draw from the softmax
                    score -= np.log(-np.log1p(-uniform(draw(rngs[env_id]))))
                if score > best:
                    actions[place], best = action, score


class PolicyAgent(BatchAgent):
    def __init__(self, name: str, data: PolicyData, sample: bool, seed: int | None) -> None:
        super().__init__(name, seed)
        self.data, self.sample = data, sample

    @cached_property
    def _packed(self) -> tuple[Dense, list[Dense]]:
        """It is not pickled, as a copy would no longer be aligned."""
        return pack(self.data.layers), [pack([layer]) for layer in self.data.filters]

    def act(self, game: Game) -> Move:
        observation, mask = self.observer(at_decision(game)).one(game, game.player)
        actions = self.actions(observation[None], mask[None], self._rngs, np.arange(1))
        return to_move(game, actions[0], self.data.fractions)

    def player(self, games: Games) -> BatchPlayer:
        return _PolicyPlayer(self, games)

    def observer(self, games: Games) -> Observer:
        """A policy on "local" plays on terrain too, where mountains look like the board's edge."""
        if self.data.observation == "board" and holds_terrain(games):
            raise InputError(
                f"{self.name} sees the observation 'board', which cannot show terrain. "
                "Train a policy with the observation 'planes' or 'local-v1'"
            )
        if not self.data.plays(size := games._rules.size):
            raise InputError(
                f"{self.name} is a dense network on the whole board, so it plays size "
                f"{as_flag(self.data.size)} only, not size {as_flag(size)}"
            )
        return observer(self.data.observation, size, count_actions(self.data.fractions))

    def logits(self, observations: Observations) -> NDArray[np.float32]:
        network, filters = self._packed
        return run(network, board_features(filters, observations) if filters else observations)

    def actions(
        self, observations: Observations, masks: Masks, rngs: Records, env_ids: EnvIds
    ) -> Actions:
        actions = np.empty(len(env_ids), np.int64)
        _pick(self.logits(observations), masks, self.sample, rngs, env_ids, actions)
        return actions

    def __repr__(self) -> str:
        return f"<policy {self.name}>"


class _PolicyPlayer(PythonPlayer):
    def __init__(self, agent: PolicyAgent, games: Games) -> None:
        super().__init__(games)
        self._agent, self._observer = agent, agent.observer(games)
        self._fractions = np.array(agent.data.fractions)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        super().reset(env_ids, seeds)
        self._agent.observer(self.games)  # a start position may have brought terrain

    def play_once(self, env_ids: EnvIds) -> None:
        actions = self._agent.actions(*self.observe(self._observer, env_ids), self.rngs, env_ids)
        play_actions(self.games, env_ids, actions, self._fractions)

    def action_values(self, game: Game) -> ActionValues:
        agent, (observation, mask) = self._agent, self._observer.one(game, at_decision(game).player)
        (chosen,) = agent.actions(observation[None], mask[None], self.rngs.copy(), np.arange(1))
        logits = np.where(mask, agent.logits(observation[None])[0], -np.inf)
        weights = np.exp(logits - logits.max())
        ways = [to_move(game, each, agent.data.fractions).direction for each in range(len(mask))]
        chances = np.bincount(ways, weights / weights.sum(), len(Direction)).tolist()
        scores = {way: chances[way] for way in game.legal_directions()}
        return ActionValues(ways[chosen], "probability", scores)
