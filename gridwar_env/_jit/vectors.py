"""Vectors of float32 that kernels keep in SIMD registers. With the JIT off they are NumPy arrays.

Unlike BLAS, they round the same way on every processor. `+`, `-`, `*`, `/`, `np.minimum` and
`np.maximum` take two vectors of one length, or a vector and a float. `np.sqrt` works too. An array
is read as if it were flat, and nothing checks its bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.types import Array, Float, Integer, IntegerLiteral, float32
from numpy.typing import NDArray

from gridwar_env._jit.simd import VectorType, broadcast, floats, lowers, shuffled, vector_at

Vector = NDArray[np.float32]


def _sized(*given: Any) -> VectorType:
    return VectorType(given[-1].literal_value)


def _same(*given: Any) -> VectorType:
    return next(each for each in given if isinstance(each, VectorType))


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    signature = ir.FunctionType(kind := vectors[0].type, [kind] * len(vectors))
    name = f"llvm.{name}.v{kind.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def zeros(width: int) -> Vector:
    """A vector of zeros. `width` must be a compile-time constant, here and in `load`."""
    return np.zeros(width, np.float32)


@lowers(zeros, IntegerLiteral, result=_sized)
def _zeros(builder: Any, width: int) -> Any:
    return floats(width)(None)


def load(array: NDArray[np.float32], start: int, width: int) -> Vector:
    return array.reshape(-1)[start : start + width].copy()


@lowers(load, Array, Integer, IntegerLiteral, result=_sized)
def _load(builder: Any, array: Any, start: Any, width: int) -> Any:
    return builder.load(vector_at(builder, array, start, floats(width)), align=4)


def store(array: NDArray[np.float32], start: int, vector: Vector) -> None:
    array.reshape(-1)[start : start + len(vector)] = vector


@lowers(store, Array, Integer, VectorType)
def _store(builder: Any, array: Any, start: Any, vector: Any) -> None:
    builder.store(vector, vector_at(builder, array, start, vector.type), align=4)


def add_scaled(base: Vector, factor: float, vector: Vector) -> Vector:
    """`base + factor * vector`, as a fused multiply-add with one rounding."""
    return (base + np.float64(np.float32(factor)) * vector).astype(np.float32)


@lowers(add_scaled, VectorType, Float, VectorType, result=_same)
def _add_scaled(builder: Any, base: Any, factor: Any, vector: Any) -> Any:
    return _call(builder, "fma", broadcast(builder, factor, base.type.count), vector, base)


def total(vector: Vector) -> float:
    while len(vector) > 1:
        vector = np.add(*np.split(vector, 2))
    return float(vector[0])


@lowers(total, VectorType, result=lambda _: float32)
def _total(builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = builder.fadd(*(shuffled(builder, vector, range(k, k + half)) for k in (0, half)))
    return builder.extract_element(vector, cgutils.int32_t(0))


def where_positive(test: Vector, vector: Vector) -> Vector:
    """`vector` where `test` is above 0, and 0 elsewhere."""
    return np.where(test > 0, vector, np.float32(0))


def equal(vector: Vector, value: float | np.float32) -> Vector:
    """1 where `vector` has the value, and 0 elsewhere."""
    return (vector == value).astype(np.float32)


def _by_lane(plain: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def emit_for_vectors(builder: Any, first: Any, second: Any) -> Any:
        if first.type == ir.FloatType():
            first = broadcast(builder, first, second.type.count)
        if second.type == ir.FloatType():
            second = broadcast(builder, second, first.type.count)
        return emit(builder, first, second)

    for kinds in ((VectorType, VectorType), (VectorType, Float), (Float, VectorType)):
        lowers(plain, *kinds, result=_same)(emit_for_vectors)


def _if(builder: Any, a: Any, relation: str, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(relation, a, b), then, otherwise)


_by_lane(operator.add, ir.IRBuilder.fadd)
_by_lane(operator.sub, ir.IRBuilder.fsub)
_by_lane(operator.mul, ir.IRBuilder.fmul)
_by_lane(operator.truediv, ir.IRBuilder.fdiv)
_by_lane(np.minimum, lambda builder, a, b: _if(builder, a, "<", b, a, b))
_by_lane(np.maximum, lambda builder, a, b: _if(builder, a, ">", b, a, b))
_by_lane(equal, lambda builder, a, b: _if(builder, a, "==", b, a.type(1), a.type(0)))
_by_lane(where_positive, lambda builder, a, b: _if(builder, a, ">", a.type(0), b, a.type(0)))
lowers(np.sqrt, VectorType, result=_same)(lambda builder, vector: _call(builder, "sqrt", vector))
