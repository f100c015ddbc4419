"""Fits one network to the positions of the games on its boards."""

from functools import reduce

import numpy as np

from gridwar_env._jit import Records
from gridwar_env.agents.value.inputs import INPUTS
from gridwar_env.agents.value.network import Weights, blank_network, expand, shapes_of
from gridwar_env.checks import InputError
from gridwar_env.learn.td.gradient import Backpropagation, set_targets
from gridwar_env.learn.td.optimizer import Optimizer
from gridwar_env.learn.td.self_play import POSITION, Played
from gridwar_env.learn.td.settings import TDSettings
from gridwar_env.parallel.threads import Pool

# A shard is one thread's part of a gradient step. Its size does not depend on the number of cores,
# so the trained weights do not either.
CELLS_IN_A_SHARD = 2**14
MOST_SHARDS = 64


def first_weights(width: int, random: np.random.Generator) -> Weights:
    """Initial weights. The outputs start near 0, so at first the value follows the lead alone."""
    spreads = Weights(0.1, (2 / width) ** 0.5, 0.0, 0.01)._asdict()  # type: ignore[arg-type]
    shapes = shapes_of(width).items()
    return Weights(*(random.normal(0, spreads[k], shape).astype(np.float32) for k, shape in shapes))


def start_from(own: Weights, start: Weights) -> None:
    """Copy the weights. In a wider network, the added units get zero outgoing weights."""
    if (width := len(start.second)) > len(own.second):
        raise InputError(
            f"the network to start from has width = {width}: the run needs at least that, "
            f"and has {len(own.second)}"
        )
    own.first[:, :width], own.second[:width], own.second[width:] = start.first, start.second, 0
    own.bias[:], own.outputs[:] = start.bias, start.outputs


def shard_gradient(inputs: Records, job: tuple[Backpropagation, Records]) -> tuple[float, Weights]:
    return job[0].gradient(job[1], inputs)


class Expert:
    def __init__(self, board: TDSettings, largest_area: int, weights: Weights, pool: Pool) -> None:
        """`board` has the settings for its first board, and `pool` runs `shard_gradient`."""
        self.weights, self.optimizer = weights, Optimizer(weights, board.weight_decay)
        self._board, self._pool, self._network = board, pool, blank_network(board.width)
        shards = min(-(-board.batch_size * board.rules.area // CELLS_IN_A_SHARD), MOST_SHARDS)
        self._shards = [Backpropagation(self._network, largest_area) for _ in range(shards)]

    def fit(self, games: list[Played], rate: float, random: np.random.Generator) -> float:
        """Fit each position once, and return the mean loss."""
        positions, inputs = self._joined(games)
        positions, loss = positions[random.permutation(len(positions))], 0.0
        for batch in np.array_split(positions, max(len(positions) // self._board.batch_size, 1)):
            expand(self.weights, self._network)
            jobs = list(zip(self._shards, np.array_split(batch, len(self._shards)), strict=True))
            losses, gradients = zip(*self._pool.start(inputs, jobs)(), strict=True)
            sums = (reduce(np.add, each) for each in zip(*gradients, strict=True))
            self.optimizer.step(Weights(*sums), rate)
            loss += sum(losses)
        return loss / max(len(positions), 1)

    def _joined(self, games: list[Played]) -> tuple[Records, Records]:
        """All positions with their targets, and their inputs."""
        parts, start = [], 0
        for game in games:
            positions = np.array(game.positions, POSITION)  # Ray hands its arrays over read-only
            set_targets(positions, self._board.discount, float(self._board.td_lambda))
            positions["start"] += start
            parts.append(positions[:-1])
            start += len(game.inputs)
        inputs = np.concatenate([game.inputs.view(np.uint8) for game in games])  # bytes copy fast
        return np.concatenate(parts).view(POSITION), inputs.view(INPUTS)
