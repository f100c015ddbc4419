"""MaskablePPO on the native vector environment, one update at a time."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.envs.versus import Columns, info_rows
from gridwar_env.learn.checkpoint import Arrays, part_of, within
from gridwar_env.learn.learner import training_seed
from gridwar_env.learn.networks import BoardFeatures, export_policy, fitting, import_policy
from gridwar_env.learn.ppo.opponent_pool import League, Mix
from gridwar_env.learn.ppo.settings import LeagueSettings, PPOSettings
from gridwar_env.learn.tensors import (
    as_arrays,
    as_tensors,
    restore_training,
    set_up_torch,
    training_state,
)
from gridwar_env.sb3 import GridWarVecEnv

# With `start_from`, the actor is frozen for this many updates, as a new critic would mislead it.
CRITIC_FIRST = 8


class _CountingEnv(GridWarVecEnv):
    def __init__(self, config: LeagueSettings | PPOSettings, pool: Mix) -> None:
        everyone = [member.agent for member in pool.members]  # so that all are checked now
        super().__init__(config.num_envs, list(everyone), **config.env_options())
        self._pool = pool

    def reweigh(self) -> None:
        self._simulator.opponents.change(self._pool.weights())

    def step_wait(self) -> VecEnvStepReturn:
        self._names = self._simulator.opponents.names.copy()  # a restart draws another opponent
        return super().step_wait()

    def _infos(self, columns: Columns, dones: NDArray[np.bool_]) -> list[dict[str, Any]]:
        """Infos for finished games only. PPO reads no others, and they would cost a step's time."""
        infos: list[dict[str, Any]] = [{}] * len(dones)
        ended = np.flatnonzero(dones)
        rows = info_rows({key: column[ended] for key, column in columns.items()})
        for env_id, row in zip(ended, rows, strict=True):
            infos[env_id] = row
            self._pool.count(self._names[env_id], row["outcome"])
        return infos


class PPO:
    def __init__(
        self, config: LeagueSettings | PPOSettings, start: PolicyData | ValueData | None
    ) -> None:
        self._config, device = config, set_up_torch(config)
        self.pool = (
            League(config) if isinstance(config, LeagueSettings) else Mix(config, config.promote_at)
        )
        self._env = _CountingEnv(config, self.pool)
        torch.distributions.Distribution.set_default_validate_args(False)
        network: dict[str, Any] = {"net_arch": list(config.hidden), "activation_fn": torch.nn.ReLU}
        if config.network == "conv":
            network["features_extractor_class"] = lambda space: BoardFeatures(
                space.shape[0], config.channels
            )
        self.model = MaskablePPO(
            "MlpPolicy",
            VecMonitor(self._env),
            n_steps=config.rollout_steps,
            batch_size=config.batch_size,
            n_epochs=config.epochs,
            gamma=config.gamma,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            ent_coef=config.entropy_bonus,
            policy_kwargs=network,
            device=device,
            seed=training_seed(config, 0) >> 32,
        )
        self.model.set_logger(Logger(folder=None, output_formats=[]))
        self._env.seed(training_seed(config, 0))
        policy = self.model.policy
        self.actor = torch.nn.Sequential(
            policy.features_extractor, policy.mlp_extractor.policy_net, policy.action_net
        )
        if start:
            import_policy(self.actor, fitting(start, config))

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def update(self, progress: float) -> dict[str, float]:
        model = self.model
        self.pool.advance(self.steps, self.export)
        self._env.reweigh()
        updates = self.steps // (model.n_steps * model.n_envs)
        self.actor.requires_grad_(self._config.start_from is None or updates >= CRITIC_FIRST)
        model.lr_schedule = lambda _: self._config.learning_rate_at(progress)
        model.learn(model.n_steps * model.n_envs, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        metrics = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if games := model.ep_info_buffer:
            metrics["rollout/ep_rew_mean"] = float(np.mean([game["r"] for game in games]))
            metrics["rollout/ep_len_mean"] = float(np.mean([game["l"] for game in games]))
        return metrics | self.pool.metrics()

    def export(self) -> PolicyData:
        return export_policy(self.actor, self._config)

    def state(self) -> Arrays:
        own = training_state(self.model.policy, self.model.policy.optimizer)
        return as_arrays(own | within("rivals", self.pool.state()))

    def restore(self, arrays: Arrays, steps: int) -> None:
        model, tensors = self.model, as_tensors(arrays)
        restore_training(tensors, model.policy, model.policy.optimizer)
        if pool := part_of(tensors, "rivals"):  # a run against one agent may have saved none
            self.pool.restore(pool, self.export())
        model.num_timesteps = steps
        model._n_updates = steps // (model.n_steps * model.n_envs) * model.n_epochs
        model.set_random_seed(training_seed(self._config, steps) >> 32)
        self._env.seed(training_seed(self._config, steps))

    def close(self) -> None:
        """There is nothing to release."""
