"""The policy's games against itself, from which positions are drawn to be labelled."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.neural.policy import PolicyAgent
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.encoding.actions import Actions, play_actions
from gridwar_env.game.games import Batch
from gridwar_env.game.streams import MAX_SEED, Seeds
from gridwar_env.learn.config import VALUE_EVERY, TrainConfig
from gridwar_env.learn.distill.labels import Positions
from gridwar_env.learn.distill.leaves import PlayoutPolicy, Playouts
from gridwar_env.learn.distill.value import Moment
from gridwar_env.sim.options import EnvOptions

PLAY_TEMPERATURE = 3.2
CANDIDATE_TEMPERATURE = 16.0
LABELLED = 0.25  # the chance for a stack of one unit at the front
LARGE_STACK = 16.0  # a larger one is labelled no more often
DECIDED_LEAD = 0.5
PLAYED_TO_THE_END = 8  # one game in so many, so that the policy also learns to finish


class SelfPlay:
    def __init__(self, config: TrainConfig, random: np.random.Generator) -> None:
        self._config, self._random = config, random
        self._options = EnvOptions(config.env_options())
        self._batch = Batch(config.num_envs, self._options.rules)
        self._batch.start(self._batch.env_ids, self._seeds(config.num_envs))

    def play(
        self, policy: PolicyData, playout_policy: PlayoutPolicy
    ) -> tuple[Positions, list[Moment]]:
        """Make `rollout_steps` moves in each game. Only a value network needs the moments."""
        config, batch = self._config, self._batch
        agent = PolicyAgent("", policy, False, 0)
        just_the_move = Playouts(playout_policy, config.size, config.fractions, 0, 1)
        drawn, logits, moments = [], [], []
        for step in range(1, config.rollout_steps + 1):
            movers = batch.games["player"].copy()
            observations, masks = self._options.observer.many(batch, batch.env_ids, movers)
            preferences = np.where(masks, agent.logits(observations), -np.inf)
            env_ids = np.flatnonzero(self._random.random(len(batch)) < self._chances())
            drawn.append(batch.take(env_ids))
            logits.append(preferences[env_ids])
            actions = self._noisy(preferences, PLAY_TEMPERATURE).argmax(axis=1)
            if step % VALUE_EVERY:
                play_actions(batch, batch.env_ids, actions, self._options.shares, False)
            else:
                moments += self._play_and_restart(just_the_move, actions)
        return self._positions(Batch.joined(drawn), np.concatenate(logits)), moments

    def _chances(self) -> NDArray[np.float64]:
        """Most of what a better move can gain is gained by large stacks at the front."""
        batch = self._batch
        chances = LABELLED * ~batch.games["over"]
        if self._config.focus:
            active = batch.env_ids, batch.games["active"]
            units, distance = batch.boards["units"][active], batch.boards["front_distance"][active]
            chances *= np.sqrt(np.minimum(units, LARGE_STACK)) / distance
        return chances

    def _play_and_restart(self, just_the_move: Playouts, actions: Actions) -> list[Moment]:
        config, batch, leaves = self._config, self._batch, None
        if config.value_channels or config.focus:
            chosen = np.eye(self._options.actions, dtype=np.bool_)[actions]
            leaves = just_the_move.leaves(batch, chosen, batch.games["seed"])
        signs = 1 - 2 * batch.games["player"].astype(np.float32)
        play_actions(batch, batch.env_ids, actions, self._options.shares, False)
        last = batch.games["over"].copy()
        if leaves and config.focus:
            may_stop = batch.games["seed"] % PLAYED_TO_THE_END > 0
            last |= may_stop & (abs(leaves.leads) > DECIDED_LEAD)
        batch.start(np.flatnonzero(last), self._seeds(int(last.sum())))
        return [Moment(leaves, signs, last)] if leaves and config.value_channels else []

    def _positions(self, batch: Batch, logits: Array) -> Positions:
        ranks = (-self._noisy(logits, CANDIDATE_TEMPERATURE)).argsort(axis=1).argsort(axis=1)
        wanted = np.isfinite(logits) & (ranks < self._config.candidates)
        return Positions(batch, wanted, self._seeds(len(batch)))

    def _noisy(self, logits: Array, temperature: float) -> NDArray[np.float64]:
        """The best of these is a draw from the softmax, the next a draw from the rest."""
        return logits + self._random.gumbel(scale=temperature, size=logits.shape)

    def _seeds(self, count: int) -> Seeds:
        return self._random.integers(MAX_SEED, size=count, dtype=np.uint64)
