"""Hints to the processor's cache. None of them changes a result."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.types import Array, Integer
from numpy.typing import NDArray

from gridwar_env._jit.simd import floats, lowers, vector_at

CACHE_LINE = 64  # bytes
STREAM_FLOATS = 8
_READ, _KEEP_NEAR, _DATA = 0, 3, 1  # the arguments of LLVM's prefetch


def prefetch(array: Any, index: int) -> None:
    """Start to load `array[index]`, without waiting for it. An index out of range is harmless."""


@lowers(prefetch, Array, Integer)
def _prefetch(builder: Any, array: Any, index: Any) -> None:
    address = vector_at(builder, array, index, cgutils.int8_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, *map(cgutils.int32_t, (_READ, _KEEP_NEAR, _DATA))])


def stream(source: NDArray[np.float32], target: NDArray[np.float32]) -> None:
    """Copy with non-temporal stores, which bypass the cache and do not load `target` first.

    `target` must be aligned to `STREAM_FLOATS`, and both arrays must have the same length, a
    multiple of `STREAM_FLOATS`. See also `end_streams`.
    """
    target[:] = source


@lowers(stream, Array, Array)
def _stream(builder: Any, source: Any, target: Any) -> None:
    word, vector = source.nitems.type, floats(STREAM_FLOATS)
    with cgutils.for_range_slice(builder, word(0), source.nitems, word(STREAM_FLOATS)) as (at, _):
        values = builder.load(vector_at(builder, source, at, vector), align=4)
        store = builder.store(values, vector_at(builder, target, at, vector), 4 * STREAM_FLOATS)
        store.set_metadata("nontemporal", builder.module.add_metadata([cgutils.int32_t(1)]))


def end_streams() -> None:
    """A memory fence. Call it before another thread may read what `stream` wrote."""


@lowers(end_streams)
def _end_streams(builder: Any) -> None:
    builder.fence("seq_cst")
