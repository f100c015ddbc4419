"""What the training loop asks of a method."""

from typing import Protocol

from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.game.streams import TRAINING, derive_seeds
from gridwar_env.learn.checkpoint import Arrays
from gridwar_env.learn.config import TrainConfig


class Learner(Protocol):
    @property
    def steps(self) -> int: ...

    def update(self, progress: float) -> dict[str, float]:
        """Play and learn for a moment, and return what there is to log."""

    def export(self) -> PolicyData | ValueData: ...

    def state(self) -> Arrays: ...

    def restore(self, arrays: Arrays, steps: int) -> None:
        """Go on from `state()`. The games start afresh, on seeds that the run has not used."""

    def close(self) -> None: ...


def training_seed(config: TrainConfig, steps: int) -> int:
    """For the games and the random choices that begin at this step."""
    return derive_seeds(config.seed, TRAINING, steps).item()
