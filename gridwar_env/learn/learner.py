"""What the training loop asks of a method."""

from typing import Protocol

import torch

from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.checks import InputError
from gridwar_env.game.streams import TRAINING, derive_seeds
from gridwar_env.learn.checkpoint import Tensors
from gridwar_env.learn.config import TrainConfig


class Learner(Protocol):
    @property
    def steps(self) -> int: ...

    def start_from(self, policy: PolicyData, extras: Tensors) -> None:
        """Begin with a policy's weights. `extras` is the last `state()` of its run, or empty."""

    def update(self, progress: float) -> dict[str, float]:
        """Play and learn for a moment, and return what there is to log."""

    def export(self) -> PolicyData: ...

    def state(self) -> Tensors: ...

    def restore(self, tensors: Tensors, steps: int) -> None:
        """Go on from `state()`. The games start afresh, on seeds that the run has not used."""

    def close(self) -> None: ...


def training_seed(config: TrainConfig, steps: int) -> int:
    """For the games and the random choices that begin at this step."""
    return derive_seeds(config.seed, TRAINING, steps).item()


def usable_device(name: str) -> torch.device:
    """Stable-baselines3 would fall back to the CPU without a word."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise InputError(f"torch cannot use the device {name!r}: {cause}") from error
    return device
