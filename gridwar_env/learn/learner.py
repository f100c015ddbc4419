"""The interface between the training loop and each training method."""

from typing import Protocol

from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.game.streams import TRAINING, derive_seeds
from gridwar_env.learn.checkpoint import Arrays
from gridwar_env.learn.settings import Settings


class Learner(Protocol):
    """It is made from its settings, and the weights of `start_from` or `None`."""

    @property
    def steps(self) -> int: ...

    def update(self, progress: float) -> dict[str, float]:
        """Play and train for one update, and return the metrics to log."""

    def export(self) -> PolicyData | ValueData: ...

    def state(self) -> Arrays: ...

    def restore(self, arrays: Arrays, steps: int) -> None:
        """Resume from the result of `state()`. New games start, on seeds the run has not used."""

    def close(self) -> None: ...


def training_seed(config: Settings, steps: int) -> int:
    """The seed of the games and the random choices that begin at this step."""
    return derive_seeds(config.seed, TRAINING, steps).item()
