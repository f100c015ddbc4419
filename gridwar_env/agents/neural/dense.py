"""Dense layers in compiled code, fast enough to run inside a playout.

Unlike BLAS, this rounds a row the same way in any batch and on any processor, so that neither
changes a game. It skips inputs of zero, which are most of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numpy.typing import NDArray

from gridwar_env._jit import compiled, kernel
from gridwar_env._jit.buffers import aligned_zeros
from gridwar_env._jit.simd import broadcast, floats, lowers, vector_at

BLOCK = 64  # numbers that are handled together, in SIMD registers

Array = NDArray[np.float32]
Layer = tuple[Array, Array]  # a weight of shape (inputs, outputs), and a bias


class Dense(NamedTuple):
    """Layers with ReLU between them. `forward` writes to `values`, so it is not thread-safe."""

    blocks: Array  # for every BLOCK outputs of each layer: their biases, then each input's weights
    widths: NDArray[np.intp]  # the inputs, then each layer's outputs
    values: Array  # a row for each of `widths`, padded with zeros


def pack(layers: Sequence[Layer]) -> Dense:
    parts = []
    for weight, bias in layers:
        rows = np.pad(np.vstack([bias, weight]), ((0, 0), (0, -len(bias) % BLOCK)))
        parts.append(rows.reshape(len(rows), -1, BLOCK).swapaxes(0, 1).ravel())
    blocks = aligned_zeros(sum(map(len, parts)))
    np.concatenate(parts, out=blocks)
    widths = np.array([len(layers[0][0]), *(len(bias) for _, bias in layers)], np.intp)
    room = widths.max() + -widths.max() % BLOCK
    return Dense(blocks, widths, aligned_zeros(len(widths), room))


def _sum_block(block: Array, inputs: Array, outputs: Array) -> None:
    rows = block.reshape(-1, BLOCK)
    outputs[:BLOCK] = rows[0]
    for place in np.flatnonzero(inputs):
        outputs[:BLOCK] += inputs[place] * rows[1 + place]


@lowers(_sum_block, types.Array, types.Array, types.Array)
def _sum_in_registers(builder: Any, block: Any, inputs: Any, outputs: Any) -> None:
    """`_sum_block` with the sums in SIMD registers. Numba's own loop would keep them in memory."""
    vector, bits = floats(BLOCK), ir.IntType(BLOCK)

    def load(array: Any, start: Any) -> Any:
        return builder.load(vector_at(builder, array, start, vector), align=4)

    sums = cgutils.alloca_once_value(builder, load(block, bits(0)))
    with cgutils.for_range_slice(builder, bits(0), inputs.nitems, bits(BLOCK)) as (first, _):
        is_nonzero = builder.fcmp_ordered("!=", load(inputs, first), vector(None))
        nonzero = builder.bitcast(is_nonzero, bits)
        left = cgutils.alloca_once_value(builder, nonzero)
        with cgutils.for_range(builder, builder.ctpop(nonzero)):
            mask = builder.load(left)
            builder.store(builder.and_(mask, builder.sub(mask, bits(1))), left)
            place = builder.add(first, builder.cttz(mask, cgutils.true_bit))
            value = broadcast(builder, builder.load(builder.gep(inputs.data, [place])), BLOCK)
            weights = load(block, builder.mul(builder.add(place, bits(1)), bits(BLOCK)))
            builder.store(builder.fadd(builder.load(sums), builder.fmul(value, weights)), sums)
    builder.store(builder.load(sums), vector_at(builder, outputs, bits(0), vector), align=4)


@compiled
def forward(dense: Dense) -> None:
    """Run the layers from the first row of `dense.values` to the last."""
    start, last = 0, len(dense.widths) - 1
    for layer in range(last):
        inputs, outputs = dense.values[layer, : dense.widths[layer]], dense.values[layer + 1]
        length = (1 + len(inputs)) * BLOCK
        for first in range(0, dense.widths[layer + 1], BLOCK):
            _sum_block(dense.blocks[start : start + length], inputs, outputs[first:])
            start += length
        if layer + 1 < last:
            for place in range(dense.widths[layer + 1]):
                outputs[place] = max(outputs[place], np.float32(0))


@kernel
def _forward_each(dense: Dense, inputs: Array, outputs: Array) -> None:
    first, last = dense.values[0], dense.values[-1]
    for row in range(len(inputs)):
        for place, value in enumerate(inputs[row]):
            first[place] = value
        forward(dense)
        for place in range(outputs.shape[1]):
            outputs[row, place] = last[place]


def run(dense: Dense, inputs: Array) -> Array:
    """The outputs for each row of `inputs`."""
    rows = np.ascontiguousarray(inputs, np.float32).reshape(len(inputs), int(dense.widths[0]))
    outputs = np.empty((len(rows), dense.widths[-1]), np.float32)
    _forward_each(dense._replace(values=np.zeros_like(dense.values)), rows, outputs)
    return outputs
