"""Hand-written LLVM code, for the SIMD instructions that Numba does not emit by itself."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, floats(kind.width))


def lowers(plain: Any, *kinds: Any, result: Any = lambda *_: types.none) -> Callable[[Any], None]:
    """A decorator: in kernels, `plain` compiles to the code of `emit(builder, *arguments)`.

    `kinds` are the arguments' Numba types, from which `result` makes the result's. In `emit`, an
    array has `data` and `nitems`, an integer is an `intp` or a literal, and a float is a float32.
    """

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key, prefer_literal = plain, True

        def generic(self, given: Any, _: Any) -> Any:
            fits = len(given) == len(kinds) and all(map(isinstance, given, kinds))
            return result(*given)(*given) if fits else None

    def register(emit: Callable[..., Any]) -> None:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def given(wanted: Any, kind: Any, value: Any) -> Any:
                if wanted is types.Array:
                    return context.make_array(kind)(context, builder, value)
                if wanted is types.IntegerLiteral:
                    return kind.literal_value
                target = {types.Integer: types.intp, types.Float: types.float32}.get(wanted, kind)
                return context.cast(builder, value, kind, target)

            value = emit(builder, *map(given, kinds, signature.args, arguments))
            return context.get_dummy_value() if value is None else value

        infer_global(plain, types.Function(Typing))  # the decorator fails on NumPy 2.0's ufuncs
        lower_builtin(plain, *kinds)(generate)

    return register


def floats(width: int) -> Any:
    return ir.VectorType(ir.FloatType(), width)


def vector_at(builder: Any, array: Any, index: Any, vector: Any) -> Any:
    """The address of `array[index]`, cast to a pointer to the LLVM type `vector`."""
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def shuffled(builder: Any, vector: Any, places: range) -> Any:
    order = ir.VectorType(cgutils.int32_t, len(places))(list(places))
    return builder.shuffle_vector(vector, vector, order)


def broadcast(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, cgutils.intp_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, width)(None))
