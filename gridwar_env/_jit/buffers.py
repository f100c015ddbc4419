"""Faster ways to memory. None of it changes a result."""

import math
from collections import deque
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes
STREAM_FLOATS = 8
_INLINED = {"_nrt": False, "forceinline": True}
_READ, _KEEP_NEAR, _DATA = 0, 3, 1  # the arguments of LLVM's prefetch

_Returned = deque[tuple[NDArray[np.float32], dict[str, Any]]]


def aligned_floats(count: int) -> NDArray[np.float32]:
    """Like `np.empty`. A vector that straddles two cache lines takes twice as long to move."""
    spare = np.empty(count + CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % CACHE_LINE // 4
    return spare[start : start + count]


class BufferPool:
    """Hands out float32 arrays of one shape, and reuses the memory of one that nobody refers to.

    The system would clear every page of a new array, which takes longer than a step that fills it.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._returned: _Returned = deque(maxlen=2)

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferPool, (self._shape,)

    def take(self) -> NDArray[np.float32]:
        if not self._returned:
            array = aligned_floats(math.prod(self._shape)).reshape(self._shape)
            self._returned.append((array, array.__array_interface__))
        return np.asarray(_Loan(self._returned))


class _Loan:
    """The base of a lent array, so it lives for as long as that or any view of it does."""

    def __init__(self, returned: _Returned) -> None:
        self._returned = returned
        self._array, self.__array_interface__ = returned.pop()

    def __del__(self) -> None:
        self._returned.append((self._array, self.__array_interface__))


def prefetch(array: Any, index: int) -> None:
    """Start to load `array[index]`, without waiting for it. An index out of range is harmless."""


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (_READ, _KEEP_NEAR, _DATA))])

    return types.none(array, types.intp), generate


@overload(prefetch, jit_options=_INLINED)
def _compile_prefetch(array, index):  # type: ignore[no-untyped-def]
    return lambda array, index: _prefetch(array, index)


def stream(source: NDArray[np.float32], target: NDArray[np.float32]) -> None:
    """Copy past the cache, and so without first loading what is overwritten. See `end_streams`.

    `target` must be aligned to `STREAM_FLOATS`, and both hold the same multiple of that many.
    """
    target[:] = source


def end_streams() -> None:
    """Before another thread may read what `stream` wrote."""


@intrinsic  # type: ignore[untyped-decorator]
def _stream(_: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        word, vector = source.nitems.type, ir.VectorType(ir.FloatType(), STREAM_FLOATS)
        with cgutils.for_range_slice(builder, word(0), source.nitems, word(STREAM_FLOATS)) as (
            first,
            _,
        ):
            read, written = (
                builder.bitcast(builder.gep(each.data, [first]), vector.as_pointer())
                for each in (source, target)
            )
            store = builder.store(builder.load(read, align=4), written, align=4 * STREAM_FLOATS)
            store.set_metadata("nontemporal", builder.module.add_metadata([cgutils.int32_t(1)]))

    return types.none(source, target), generate


@intrinsic  # type: ignore[untyped-decorator]
def _fence(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.fence("seq_cst")

    return types.none(), generate


@overload(stream, jit_options=_INLINED)
def _compile_stream(source, target):  # type: ignore[no-untyped-def]
    return lambda source, target: _stream(source, target)


@overload(end_streams, jit_options=_INLINED)
def _compile_end_streams():  # type: ignore[no-untyped-def]
    return lambda: _fence()
