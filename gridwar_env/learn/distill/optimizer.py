"""Muon for the hidden layers and Adam for the rest."""

import torch
from torch import nn

from gridwar_env.agents.neural.run_policies import MAX_STEPS
from gridwar_env.checks import whole_number
from gridwar_env.learn.checkpoint import part_of
from gridwar_env.learn.distill.settings import DistillSettings
from gridwar_env.learn.networks import weighted
from gridwar_env.learn.tensors import Tensors, restore_training, training_state

MUON_RATE = 3.0  # times the learning rate
MOMENTUM = 0.95
WARM_UP_STEPS = 50
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # the coefficients of Keller Jordan's Muon


class Optimizer:
    def __init__(self, network: nn.Module, config: DistillSettings) -> None:
        self._network, self._config = network, config
        hidden = [part.weight for part in weighted(network)[:-1]]
        rest = [each for each in network.parameters() if not any(each is it for it in hidden)]
        groups = [{"params": rest, "weight_decay": 0.0}]
        if config.optimizer == "adam":
            groups.append({"params": hidden, "weight_decay": config.weight_decay})
        self._adam = torch.optim.AdamW(groups)
        self._matrices = hidden if config.optimizer == "muon" else []
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._steps = torch.tensor(0)

    def step(self, loss: torch.Tensor, progress: float) -> float:
        self._steps += 1
        warmth = int(self._steps) / WARM_UP_STEPS
        rate = min(self._config.learning_rate_at(progress), warmth * self._config.learning_rate)
        self._network.zero_grad()
        loss.backward()
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        self._muon_step(MUON_RATE * rate)
        return loss.item()

    def state(self) -> Tensors:
        """The optimizer's state, and the network's weights."""
        momenta = {f"momenta/{number}": each for number, each in enumerate(self._momenta)}
        return training_state(self._network, self._adam) | momenta | {"steps": self._steps}

    def restore(self, tensors: Tensors) -> None:
        restore_training(tensors, self._network, self._adam)
        for number, momentum in part_of(tensors, "momenta").items():
            self._momenta[int(number)].copy_(momentum)
        self._steps = torch.tensor(whole_number("steps", tensors["steps"].tolist(), 0, MAX_STEPS))

    @torch.no_grad()
    def _muon_step(self, rate: float) -> None:
        """A Muon step in float32. Torch's Muon uses bfloat16, which most CPUs only emulate."""
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM).flatten(1))
            tallness = max(1, direction.shape[0] / direction.shape[1])
            matrix *= 1 - rate * self._config.weight_decay
            matrix -= rate * tallness**0.5 * direction.reshape(matrix.shape)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz iteration: keep the singular vectors, and bring the singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
