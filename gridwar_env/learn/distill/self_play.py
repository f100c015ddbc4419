"""Self-play games, from which positions are sampled for labelling."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.game.actions import Actions, count_actions
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.starts import start
from gridwar_env.game.state import EnvIds
from gridwar_env.game.streams import MAX_SEED, Seeds
from gridwar_env.learn.distill.labels import Positions
from gridwar_env.learn.distill.leaves import Playouts
from gridwar_env.learn.distill.settings import VALUE_EVERY, DistillSettings
from gridwar_env.learn.distill.value import Moment

PLAY_TEMPERATURE = 3.2
CANDIDATE_TEMPERATURE = 16.0
LABELLED = 0.25  # the chance of labelling a position. With `focus`, for one unit at the front.
LARGE_STACK = 16.0  # a larger stack is labelled no more often
DECIDED_LEAD = 0.5
PLAYED_TO_THE_END = 8  # one game in so many, so that the policy also learns to finish


class SelfPlay:
    def __init__(self, config: DistillSettings, random: np.random.Generator) -> None:
        self._config, self._random = config, random
        self._games = GameBatch(config.num_envs, **config.rule_options())
        self._restart(np.arange(config.num_envs))

    def play(self, policy: PolicyData, playout_policy: Agent) -> tuple[Positions, list[Moment]]:
        """Make `rollout_steps` moves in each game.

        Return the positions to label, and the trajectory that the value network learns from.
        """
        config, games = self._config, self._games
        just_the_move = Playouts(playout_policy, config.size, config.fractions, 0, 1)
        drawn, logits, moments = [], [], []
        for step in range(1, config.rollout_steps + 1):
            observations, masks = games.observe(config.observation, config.fractions)
            preferences = np.where(masks, policy.logits(observations), -np.inf)
            env_ids = np.flatnonzero(self._random.random(len(games)) < self._chances())
            drawn.append(games[env_ids])
            logits.append(preferences[env_ids])
            actions = self._noisy(preferences, PLAY_TEMPERATURE).argmax(axis=1)
            if step % VALUE_EVERY:
                games.step(actions, config.fractions)
            else:
                moments += self._play_and_restart(just_the_move, actions)
        return self._positions(GameBatch.of(drawn), np.concatenate(logits)), moments

    def _chances(self) -> NDArray[np.floating]:
        """Each position's chance of being labelled. `focus` favours large stacks at the front.

        Those stacks account for most of what better moves can gain.
        """
        games = self._games
        chances = LABELLED * ~games.over
        if self._config.focus:
            active = cells_of(games)[np.arange(len(games)), headers_of(games)["active"]]
            stacks = active["units"] / headers_of(games)["reinforcement"]
            chances *= np.sqrt(np.minimum(stacks, LARGE_STACK)) / active["front_distance"]
        return chances

    def _play_and_restart(self, just_the_move: Playouts, actions: Actions) -> list[Moment]:
        config, games, leaves = self._config, self._games, None
        if config.value_channels or config.focus:
            chosen = np.eye(count_actions(config.fractions), dtype=np.bool_)[actions]
            leaves = just_the_move.leaves(games, chosen, headers_of(games)["seed"].copy())
        signs = 1 - 2 * games.player.astype(np.float32)
        games.step(actions, config.fractions)
        last = games.over
        if leaves and config.focus:
            may_stop = headers_of(games)["seed"] % PLAYED_TO_THE_END > 0
            last |= may_stop & (abs(leaves.leads) > DECIDED_LEAD)
        self._restart(np.flatnonzero(last))
        return [Moment(leaves, signs, last)] if leaves and config.value_channels else []

    def _restart(self, env_ids: EnvIds) -> None:
        start(self._games, env_ids, self._seeds(len(env_ids)))

    def _positions(self, games: GameBatch, logits: Array) -> Positions:
        ranks = (-self._noisy(logits, CANDIDATE_TEMPERATURE)).argsort(axis=1).argsort(axis=1)
        wanted = np.isfinite(logits) & (ranks < self._config.candidates)
        return Positions(games, wanted, self._seeds(len(games)))

    def _noisy(self, logits: Array, temperature: float) -> NDArray[np.float64]:
        """Add Gumbel noise, so that the top k are a softmax sample without replacement."""
        return logits + self._random.gumbel(scale=temperature, size=logits.shape)

    def _seeds(self, count: int) -> Seeds:
        return self._random.integers(MAX_SEED, size=count, dtype=np.uint64)
