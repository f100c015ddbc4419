"""Dense layers in compiled code, fast enough to run inside a playout.

Unlike BLAS, this rounds a row the same way in any batch and on any processor, so that neither
changes a game. It skips inputs of zero, which are most of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from gridwar_env._jit import compiled, kernel
from gridwar_env._jit.buffers import aligned_floats

LANES = 64  # numbers that are handled together, in vector registers

Array = NDArray[np.float32]
Layer = tuple[Array, Array]  # a weight of shape (inputs, outputs), and a bias


class Dense(NamedTuple):
    """Layers with ReLU between them. `forward` writes to `values`, so threads cannot share one."""

    blocks: Array  # for every LANES outputs of each layer: their biases, then each input's weights
    widths: NDArray[np.intp]  # the inputs, then each layer's outputs
    values: Array  # a row for each of `widths`, padded with zeros


def pack(layers: Sequence[Layer]) -> Dense:
    parts = []
    for weight, bias in layers:
        rows = np.pad(np.vstack([bias, weight]), ((0, 0), (0, -len(bias) % LANES)))
        parts.append(rows.reshape(len(rows), -1, LANES).swapaxes(0, 1).ravel())
    blocks = aligned_floats(sum(map(len, parts)))
    np.concatenate(parts, out=blocks)
    widths = np.array([len(layers[0][0]), *(len(bias) for _, bias in layers)], np.intp)
    room = widths.max() + -widths.max() % LANES
    values = aligned_floats(len(widths) * room)
    values.fill(0)
    return Dense(blocks, widths, values.reshape(-1, room))


def _sum_block(block: Array, inputs: Array, outputs: Array) -> None:
    rows = block.reshape(-1, LANES)
    outputs[:LANES] = rows[0]
    for place in np.flatnonzero(inputs):
        outputs[:LANES] += inputs[place] * rows[1 + place]


@intrinsic  # type: ignore[untyped-decorator]
def _sum_in_registers(_: Any, block: Any, inputs: Any, outputs: Any) -> Any:
    """`_sum_block` as vector code. Numba's own loop would keep the sums in memory."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block, inputs, outputs = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector, bits = ir.VectorType(ir.FloatType(), LANES), ir.IntType(LANES)

        def lanes_at(array: Any, start: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())

        def load(array: Any, start: Any) -> Any:
            return builder.load(lanes_at(array, start), align=4)

        sums = cgutils.alloca_once_value(builder, load(block, bits(0)))
        with cgutils.for_range_slice(builder, bits(0), inputs.nitems, bits(LANES)) as (first, _):
            is_nonzero = builder.fcmp_ordered("!=", load(inputs, first), vector(None))
            nonzero = builder.bitcast(is_nonzero, bits)
            left = cgutils.alloca_once_value(builder, nonzero)
            with cgutils.for_range(builder, builder.ctpop(nonzero)):
                mask = builder.load(left)
                builder.store(builder.and_(mask, builder.sub(mask, bits(1))), left)
                place = builder.add(first, builder.cttz(mask, cgutils.true_bit))
                value = builder.load(builder.gep(inputs.data, [place]))
                spread = builder.insert_element(vector(None), value, bits(0))
                spread = builder.shuffle_vector(
                    spread, spread, ir.VectorType(ir.IntType(32), LANES)(None)
                )
                weights = load(block, builder.mul(builder.add(place, bits(1)), bits(LANES)))
                builder.store(builder.fadd(builder.load(sums), builder.fmul(spread, weights)), sums)
        builder.store(builder.load(sums), lanes_at(outputs, bits(0)), align=4)

    return types.none(block, inputs, outputs), generate


@overload(_sum_block, jit_options={"_nrt": False, "forceinline": True})
def _compile_sum_block(block, inputs, outputs):  # type: ignore[no-untyped-def]
    return lambda block, inputs, outputs: _sum_in_registers(block, inputs, outputs)


@compiled
def forward(dense: Dense) -> None:
    """Run the layers from the first row of `dense.values` to the last."""
    start, last = 0, len(dense.widths) - 1
    for layer in range(last):
        inputs, outputs = dense.values[layer, : dense.widths[layer]], dense.values[layer + 1]
        length = (1 + len(inputs)) * LANES
        for first in range(0, dense.widths[layer + 1], LANES):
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
