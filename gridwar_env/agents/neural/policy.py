"""An exported policy as an agent. It needs no torch."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import compiled, kernel
from gridwar_env.agents.neural.convolution import board_features
from gridwar_env.agents.neural.dense import Array, Dense, forward, pack, run
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.players import ObservingPlayer
from gridwar_env.agents.protocol import ActionValues, BatchAgent, BatchPlayer
from gridwar_env.agents.rng import RNG, Rng, draw, reseed, single_rng
from gridwar_env.checks import InputError
from gridwar_env.encoding import local
from gridwar_env.encoding.actions import Actions, Masks, count_actions, mirrored, to_move
from gridwar_env.encoding.observations import Observations, Observer, observer
from gridwar_env.game.game import Direction, Game, Move, batch_in_play
from gridwar_env.game.games import Batch
from gridwar_env.game.state import DIRECTIONS, HOLD, Cells, EnvIds, Header, Records, stays_on_board
from gridwar_env.game.streams import Seeds, uniform


@compiled
def choose_by_network(header: Header, cells: Cells, rng: Rng, network: Dense) -> int:
    """A dense policy on the "local" observation, in the form of a bot's `choose`."""
    local.write(header, cells, header.player, network.values[0, : network.widths[0]])
    forward(network)
    logits, best = network.values[-1], HOLD
    for action in DIRECTIONS:
        allowed = stays_on_board(header, cells, mirrored(header.player, action))
        if allowed and logits[action] > logits[best]:
            best = action
    return mirrored(header.player, best)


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
        self.name, self.data, self.sample = name, data, sample
        self._pack()
        self.reset(seed)

    def __getstate__(self) -> dict[str, Any]:
        """Without the packed weights, whose copy would no longer be aligned."""
        return vars(self) | {"_network": None, "_filters": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._pack()

    def _pack(self) -> None:
        self._network = pack(self.data.layers)
        self._filters = [pack([layer]) for layer in self.data.filters]

    def reset(self, seed: int | None) -> None:
        self._rngs = single_rng(seed)

    def act(self, game: Game) -> Move:
        batch = batch_in_play(game)
        observation, mask = self.observer(game.size).one(batch, game.player)
        actions = self.actions(observation[None], mask[None], self._rngs, batch.env_ids)
        return to_move(game, actions[0], self.data.fractions)

    def player(self, batch: Batch) -> BatchPlayer:
        return _PolicyPlayer(self, batch)

    def observer(self, size: int) -> Observer:
        if not self.data.plays(size):
            raise InputError(
                f"{self.name} is a dense network on the whole board, so it plays size "
                f"{self.data.size} only, not size {size}"
            )
        return observer(self.data.observation, size, count_actions(self.data.fractions))

    def logits(self, observations: Observations) -> NDArray[np.float32]:
        if self._filters:
            return run(self._network, board_features(self._filters, observations))
        return run(self._network, observations)

    def actions(
        self, observations: Observations, masks: Masks, rngs: Records, env_ids: EnvIds
    ) -> Actions:
        actions = np.empty(len(env_ids), np.int64)
        _pick(self.logits(observations), masks, self.sample, rngs, env_ids, actions)
        return actions

    def __repr__(self) -> str:
        return f"<policy {self.name}>"


class _PolicyPlayer(ObservingPlayer):
    def __init__(self, agent: PolicyAgent, batch: Batch) -> None:
        super().__init__(batch, agent.observer(batch.rules.size), agent.data.fractions, False)
        self._agent = agent
        self._rngs: Records = np.zeros(len(batch), RNG)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        reseed(self._rngs, env_ids, seeds)

    def actions(self, observations: Observations, masks: Masks, env_ids: EnvIds) -> Actions:
        return self._agent.actions(observations, masks, self._rngs, env_ids)

    def appraise(self, game: Game) -> ActionValues:
        agent, batch = self._agent, batch_in_play(game)
        observation, mask = self._observer.one(batch, game.player)
        (chosen,) = agent.actions(observation[None], mask[None], self._rngs.copy(), batch.env_ids)
        logits = np.where(mask, agent.logits(observation[None])[0], -np.inf)
        weights = np.exp(logits - logits.max())
        ways = [to_move(game, each, agent.data.fractions).direction for each in range(len(mask))]
        chances = np.bincount(ways, weights / weights.sum(), len(Direction)).tolist()
        scores = {way: chances[way] for way in game.legal_directions()}
        return ActionValues(ways[chosen], "probability", scores)
