"""Muon for the two layers' weights, and Adam for the rest, in NumPy."""

import numpy as np

from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.value.network import Weights
from gridwar_env.agents.value.stored import checked_weights
from gridwar_env.learn.checkpoint import Arrays, part_of, within

MUON_RATE = 0.8  # each weight's typical step, as a multiple of the learning rate
MOMENTUM, SQUARES = 0.9, 0.99  # Adam's β1 and β2. Muon uses the same momentum.
WARM_UP_STEPS = 30
_DAMPING = 1e-3  # so that directions with next to no gradient are not blown up
_MATRICES = ("first", "second")


def _orthogonalised(matrix: Array) -> Array:
    """Keep a tall matrix's singular vectors, and bring its singular values near 1."""
    squares, axes = np.linalg.eigh(matrix.T @ matrix)
    scales = np.sqrt(np.maximum(squares, 0) + _DAMPING * squares.mean() + 1e-30)
    return matrix @ (axes / scales @ axes.T)


class Optimizer:
    def __init__(self, weights: Weights, weight_decay: float) -> None:
        self._weights = weights._asdict()
        self._decay = weight_decay
        self._steps = np.zeros(1, np.int64)
        self._means = {name: np.zeros_like(each) for name, each in self._weights.items()}
        self._squares = {k: np.zeros_like(v) for k, v in self._means.items() if k not in _MATRICES}

    def step(self, gradient: Weights, rate: float) -> None:
        self._steps += 1
        steps = self._steps.item()
        rate *= min(steps / WARM_UP_STEPS, 1)
        for name, slope in gradient._asdict().items():
            weights, mean = self._weights[name], self._means[name]
            mean += (1 - MOMENTUM) * (slope - mean)
            if name in _MATRICES:
                weights *= 1 - rate * self._decay
                weights -= rate * MUON_RATE * len(mean) ** 0.5 * _orthogonalised(mean)
            else:
                squares = self._squares[name]
                squares += (1 - SQUARES) * (slope * slope - squares)
                size = np.sqrt(np.abs(squares) / (1 - SQUARES**steps)) + 1e-11
                weights -= rate / (1 - MOMENTUM**steps) * mean / size

    def state(self) -> Arrays:
        """The optimizer's state and the network's weights, as the live arrays and not copies."""
        moments = within("means", self._means) | within("squares", self._squares)
        return within("weights", self._weights) | moments | {"steps": self._steps}

    def restore(self, arrays: Arrays) -> None:
        checked_weights(Weights(**part_of(arrays, "weights")))
        for name, own in self.state().items():
            if arrays[name].shape != own.shape or (name == "steps" and arrays[name] < 0):
                raise ValueError(f"{name} has the shape {arrays[name].shape}, or a wrong value")
            own[:] = arrays[name]
