"""The value network, which predicts the discounted future lead from a playout's last position."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from gridwar_env.agents.neural.dense import Array
from gridwar_env.game.state import Flags
from gridwar_env.learn.distill.examples import RecentExamples
from gridwar_env.learn.distill.leaves import PLANES, Leaves
from gridwar_env.learn.distill.optimizer import Optimizer
from gridwar_env.learn.distill.settings import DistillSettings
from gridwar_env.learn.networks import Tower, dense_layers, weighted

# The discount and λ of TD(λ), per recorded position. On 8x8, a round has about ten positions.
DISCOUNT = 0.97
TRACE_DECAY = 0.85

BATCH_SIZE = 256
HEAD_WIDTH = 32
_CELLS_AT_ONCE = 2**14  # in one forward pass, so that its activations stay in the CPU's cache
_CELLS_IN_A_BATCH = 2**17
_CELLS_KEPT = 2**22


class Moment(NamedTuple):
    """One recorded time step of self-play: each game's position just after a move."""

    leaves: Leaves
    signs: Array  # +1 where player 0 made that move, and −1 where player 1 did
    last: Flags  # the game ended or was cut short, and another follows in its env


class ValueNetwork(nn.Module):
    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.tower = Tower(PLANES, channels)
        self.head = nn.Sequential(*dense_layers([channels[-1] + 1, HEAD_WIDTH, 1]))
        for each in weighted(self.head)[-1].parameters():
            nn.init.zeros_(each)  # so that the initial value equals the lead

    def forward(self, planes: torch.Tensor, leads: torch.Tensor) -> torch.Tensor:
        # Scaled up, as a mean over the board varies little.
        pooled = 4 * self.tower(planes.permute(0, 3, 1, 2)).mean(1)
        return leads + self.head(torch.cat([pooled, leads[:, None]], 1))[:, 0]

    @torch.no_grad()
    def values(self, leaves: Leaves) -> Array:
        """Each leaf's value, or its lead if the game is over. The network must be on the CPU."""
        at_once = max(1, _CELLS_AT_ONCE // math.prod(leaves.planes.shape[1:3]))
        planes, leads = (torch.from_numpy(each).split(at_once) for each in leaves[:2])
        values = torch.cat(list(map(self, planes, leads))).numpy()
        return np.where(leaves.over, leaves.leads, values)


class ValueLearner:
    """Learns by TD(λ) from the policy's games against itself."""

    def __init__(self, config: DistillSettings, device: torch.device) -> None:
        self._device = device
        self.network = ValueNetwork(config.value_channels).to(device)
        self.optimizer = Optimizer(self.network, config)
        self._batch_size = min(BATCH_SIZE, _CELLS_IN_A_BATCH // config.rules.area)
        self._examples = RecentExamples(max(BATCH_SIZE, _CELLS_KEPT // config.rules.area))

    def frozen(self) -> ValueNetwork:
        self.network.zero_grad()
        return copy.deepcopy(self.network).cpu()

    def learn(
        self,
        moments: Sequence[Moment],
        frozen: ValueNetwork,
        progress: float,
        random: np.random.Generator,
    ) -> float:
        """Fit λ-returns that bootstrap from the `frozen` target network. Return the MSE."""
        targets = td_targets(moments, [frozen.values(moment.leaves) for moment in moments])
        for moment, target in zip(moments, targets, strict=False):
            self._examples.add(moment.leaves.planes, moment.leaves.leads, target)
        losses = []
        for step in range(max(1, sum(map(len, targets)) // self._batch_size)):
            drawn = self._examples.draw(self._batch_size, random)
            planes, leads, wanted = (torch.from_numpy(each).to(self._device) for each in drawn)
            values = self.network(planes.flip(1) if step % 2 else planes, leads)
            losses.append(self.optimizer.step(nn.functional.mse_loss(values, wanted), progress))
        return float(np.mean(losses))


def td_targets(moments: Sequence[Moment], values: Sequence[Array]) -> list[Array]:
    """The λ-return of each moment but the last. Where a game stops, its target is its own value."""
    targets: list[Array] = []
    target = values[-1]
    for number in reversed(range(len(moments) - 1)):
        now, then = moments[number], moments[number + 1]
        later = (1 - TRACE_DECAY) * values[number + 1] + TRACE_DECAY * target
        ahead = now.signs * then.signs * ((1 - DISCOUNT) * then.leaves.leads + DISCOUNT * later)
        target = np.where(now.last, values[number], ahead)
        targets.append(target)
    return targets[::-1]
