"""An exported policy as an agent. It needs no torch."""

import math

import numpy as np
from numpy.typing import NDArray

from gridwar_env.bots.mind import MIND, draw, reseed, single_mind
from gridwar_env.bots.players import ObservingPlayer
from gridwar_env.bots.policy_file import Array, PolicyData
from gridwar_env.bots.protocol import BatchAgent, BatchPlayer
from gridwar_env.checks import InputError
from gridwar_env.core.batch import Batch
from gridwar_env.core.game import Game, Move, batch_in_play
from gridwar_env.core.jit import kernel
from gridwar_env.core.state import Records, Slots
from gridwar_env.core.streams import Seeds, uniform
from gridwar_env.encoding.actions import Actions, Masks, count_actions, to_move
from gridwar_env.encoding.observations import Observations, Observer, observer


@kernel
def _dense(inputs: Array, weight: Array, bias: Array, rectify: bool, outputs: Array) -> None:
    """Unlike BLAS, this rounds a row the same way in any batch, so batching changes no game."""
    for row in range(len(inputs)):
        sums = outputs[row]
        for unit in range(len(bias)):
            sums[unit] = bias[unit]
        for feature, value in enumerate(inputs[row]):
            if value > 0 or (value < 0 and not rectify):
                for unit in range(len(bias)):
                    sums[unit] += value * weight[feature, unit]


@kernel
def _pick(
    logits: Array, masks: Masks, sample: bool, minds: Records, slots: Slots, actions: Actions
) -> None:
    for place, slot in enumerate(slots):
        actions[place], best = 0, -math.inf
        for action in range(masks.shape[1]):
            if masks[place, action]:
                score = np.float64(logits[place, action])
                if sample:  # the best logit after Gumbel noise is a draw from the softmax
                    score -= np.log(-np.log1p(-uniform(draw(minds[slot]))))
                if score > best:
                    actions[place], best = action, score


class PolicyAgent(BatchAgent):
    def __init__(self, name: str, data: PolicyData, sample: bool, seed: int | None) -> None:
        self.name, self.data, self.sample = name, data, sample
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        self._minds = single_mind(seed)

    def act(self, game: Game) -> Move:
        batch = batch_in_play(game)
        observation, mask = self.observer(game.size).one(batch, game.player)
        actions = self.actions(observation[None], mask[None], self._minds, batch.slots)
        return to_move(game, actions[0], self.data.fractions)

    def player(self, batch: Batch) -> BatchPlayer:
        return _PolicyPlayer(self, batch)

    def observer(self, size: int) -> Observer:
        if self.data.observation == "board" and size != self.data.size:
            raise InputError(
                f"{self.name} sees the whole board, so it plays size {self.data.size} only, "
                f"not size {size}"
            )
        return observer(self.data.observation, size, count_actions(self.data.fractions))

    def logits(self, observations: Observations) -> NDArray[np.float32]:
        values = observations.reshape(len(observations), -1)
        for number, (weight, bias) in enumerate(self.data.layers):
            inputs, values = values, np.empty((len(values), len(bias)), np.float32)
            _dense(inputs, weight, bias, number > 0, values)
        return values

    def actions(
        self, observations: Observations, masks: Masks, minds: Records, slots: Slots
    ) -> Actions:
        actions = np.empty(len(slots), np.int64)
        _pick(self.logits(observations), masks, self.sample, minds, slots, actions)
        return actions

    def __repr__(self) -> str:
        return f"<policy {self.name}>"


class _PolicyPlayer(ObservingPlayer):
    def __init__(self, agent: PolicyAgent, batch: Batch) -> None:
        super().__init__(batch, agent.observer(batch.rules.size), agent.data.fractions, False)
        self._agent = agent
        self._minds: Records = np.zeros(len(batch), MIND)

    def reset(self, slots: Slots, seeds: Seeds) -> None:
        reseed(self._minds, slots, seeds)

    def actions(self, observations: Observations, masks: Masks, slots: Slots) -> Actions:
        return self._agent.actions(observations, masks, self._minds, slots)
