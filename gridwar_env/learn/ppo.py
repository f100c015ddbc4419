"""MaskablePPO on the native vector environment, one update at a time."""

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecMonitor

from gridwar_env.bots.policy_file import PolicyData
from gridwar_env.checks import InputError
from gridwar_env.core.streams import TRAINING, derive_seeds
from gridwar_env.learn.checkpoint import Tensors
from gridwar_env.learn.config import TrainConfig
from gridwar_env.sb3 import GridWarVecEnv


class PPO:
    def __init__(self, config: TrainConfig) -> None:
        self._config = config
        self._env = GridWarVecEnv(config.num_envs, config.opponent, **config.env_options())
        torch.set_num_threads(config.threads)
        torch.distributions.Distribution.set_default_validate_args(False)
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
            policy_kwargs={"net_arch": list(config.hidden), "activation_fn": torch.nn.ReLU},
            device=_usable_device(config.device),
            seed=self._seed(0) >> 32,
        )
        self.model.set_logger(Logger(folder=None, output_formats=[]))
        self._env.seed(self._seed(0))

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def update(self, progress: float) -> dict[str, float]:
        """Play one rollout, learn from it, and return what there is to log."""
        model = self.model
        model.lr_schedule = lambda _: self._config.learning_rate * max(1 - progress, 0)
        model.learn(model.n_steps * model.n_envs, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        metrics = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if games := model.ep_info_buffer:
            metrics["rollout/ep_rew_mean"] = float(np.mean([game["r"] for game in games]))
            metrics["rollout/ep_len_mean"] = float(np.mean([game["l"] for game in games]))
        return metrics

    def export(self) -> PolicyData:
        policy, config = self.model.policy, self._config
        layers = [
            (layer.weight.numpy(force=True).T.copy(), layer.bias.numpy(force=True).copy())
            for layer in (*policy.mlp_extractor.policy_net, policy.action_net)
            if isinstance(layer, torch.nn.Linear)
        ]
        return PolicyData(layers, config.observation, config.fractions, config.size)

    def state(self) -> Tensors:
        policy = self.model.policy
        tensors = {f"weights/{name}": value for name, value in policy.state_dict().items()}
        for number, moments in policy.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{number}/{name}": value for name, value in moments.items()}
        return tensors

    def restore(self, tensors: Tensors, steps: int) -> None:
        """Go on from `state()`. The games start afresh, on seeds that the run has not used."""
        policy = self.model.policy
        weights, optimizer = {}, policy.optimizer.state_dict()
        for key, value in tensors.items():
            match key.split("/"):
                case ["weights", name]:
                    weights[name] = value
                case ["optimizer", number, name]:
                    optimizer["state"].setdefault(int(number), {})[name] = value
        try:
            policy.load_state_dict(weights)
        except RuntimeError as error:
            raise InputError(f"the checkpoint does not fit the run's config: {error}") from error
        policy.optimizer.load_state_dict(optimizer)
        self.model.num_timesteps = steps
        self.model._n_updates = (
            steps // (self.model.n_steps * self.model.n_envs) * self.model.n_epochs
        )
        self.model.set_random_seed(self._seed(steps) >> 32)
        self._env.seed(self._seed(steps))

    def _seed(self, steps: int) -> int:
        return derive_seeds(self._config.seed, TRAINING, steps).item()


def _usable_device(name: str) -> torch.device:
    """Stable-baselines3 would fall back to the CPU without a word."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise InputError(f"torch cannot use the device {name!r}: {cause}") from error
    return device
