"""The TD(λ) targets, the loss, and its gradient by backpropagation."""

import math

from gridwar_env._jit import Records, inlined, kernel, signed, unsigned
from gridwar_env._jit.buffers import aligned_zeros
from gridwar_env._jit.vectors import add_scaled, load, store, where_positive, zeros
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.value.afterstates import value_of
from gridwar_env.agents.value.features import count_features, terms
from gridwar_env.agents.value.inputs import Inputs
from gridwar_env.agents.value.network import (
    BLOCK,
    OUTPUT,
    PER_UNIT,
    SECOND,
    Network,
    Weights,
    blank_network,
    forward,
    output_weights,
)
from gridwar_env.learn.td.self_play import TOPIC


def set_targets(game: Records, gamma: float, decay: float) -> None:
    """Set the λ-return of each position but the last, bootstrapping from the last one's value."""
    later = game[-1].value
    for place in range(len(game) - 2, -1, -1):
        here, following = game[place], game[place + 1]
        later = (1 - decay) * following.value + decay * later
        kept = gamma ** (following.round_number - here.round_number)
        later = (1 - kept) * math.tanh(following.truth) + kept * later
        here.target = later


set_targets = kernel(set_targets, TOPIC)


@inlined
def _accumulate(array: Array, start: int, factor: float, vector: Array) -> None:
    store(array, start, add_scaled(load(array, start, SECOND), factor, vector))


@inlined
def _backward(
    network: Network, transposed: Array, inputs: Inputs, hidden: Array, slope: float, sums: Network
) -> None:
    """Add `slope` times the gradient of one cell's `forward` to `sums`."""
    width = network.table.shape[1]
    slope *= OUTPUT * (1 - 2 * inputs.owner)
    second = load(hidden, width, SECOND)
    _accumulate(sums.outputs, 0, slope, second)
    _accumulate(sums.outputs, SECOND, slope * PER_UNIT * inputs.units, second)
    errors = where_positive(
        second, add_scaled(zeros(SECOND), slope, output_weights(network, inputs))
    )
    _accumulate(sums.bias, 0, 1.0, errors)
    store(hidden, width, errors)
    for start in range(0, width, BLOCK):
        for offset in range(BLOCK):
            unit = start + offset
            _accumulate(sums.second, unit * SECOND, hidden[unsigned(unit)], errors)
        even, odd = zeros(BLOCK), zeros(BLOCK)
        for unit in range(0, SECOND, 2):
            at = unit * width + start
            even = add_scaled(even, hidden[unsigned(width + unit)], load(transposed, at, BLOCK))
            weights = load(transposed, at + width, BLOCK)
            odd = add_scaled(odd, hidden[unsigned(width + unit + 1)], weights)
        first = where_positive(load(hidden, start, BLOCK), even + odd)
        for place in range(signed(inputs.count)):
            at = signed(inputs.rows[unsigned(place)]) * width + start
            store(sums.table, at, load(sums.table, at, BLOCK) + first)


def _add_gradient(
    network: Network,
    transposed: Array,
    positions: Records,
    inputs: Records,
    hidden: Array,
    sums: Network,
) -> float:
    loss = 0.0
    for position in positions:
        score, cells = 0.0, inputs[position.start : position.start + position.cells]
        for place in range(len(cells)):
            score += forward(network, cells[place], hidden[place])
        value = value_of(position.stretched, position.weight, score)
        error = value - position.target
        slope = 4 * error * (1 - value * value) * position.weight
        for place in range(len(cells)):
            _backward(network, transposed, cells[place], hidden[place], slope, sums)
        loss += error * error
    return loss


def _contract(terms: Records, table: Array, first: Array) -> None:
    """Map the gradient of the lookup table back to the first layer: the transpose of `expand`."""
    width = table.shape[1]
    for term in terms:
        for start in range(0, width, BLOCK):
            at, row = signed(term.feature) * width + start, signed(term.row) * width + start
            store(
                first, at, add_scaled(load(first, at, BLOCK), term.factor, load(table, row, BLOCK))
            )


_add_gradient, _contract = kernel(_add_gradient, TOPIC), kernel(_contract, TOPIC)


class Backpropagation:
    """One thread's working arrays, for a network whose weights may change between calls."""

    def __init__(self, network: Network, cells: int) -> None:
        self._network, width = network, len(network.second)
        self._by_row, self._transposed = blank_network(width), aligned_zeros(SECOND, width)
        self._first = aligned_zeros(count_features(), width)
        self._hidden = aligned_zeros(cells, width + SECOND)

    def gradient(self, positions: Records, inputs: Records) -> tuple[float, Weights]:
        """The sum of the squared errors, and its gradient, which the next call overwrites."""
        for sums in (self._first, *self._by_row):
            sums.fill(0)
        self._transposed[:] = self._network.second.T
        loss = _add_gradient(
            self._network, self._transposed, positions, inputs, self._hidden, self._by_row
        )
        _contract(terms(), self._by_row.table, self._first)
        return loss, Weights(self._first, *self._by_row[1:])
