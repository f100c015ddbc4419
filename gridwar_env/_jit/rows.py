"""Reads a row of bytes as records, by pointer. Numba's `view` is slow to compile, and to run."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.lib.stride_tricks import as_strided

_SHORT = ir.IntType(16)


def lower_as_views(
    plain: Callable[..., Any], first: np.dtype[Any], rest: np.dtype[Any], start: int, count: str
) -> None:
    """Make `plain(rows, i)` return two views of row `i` in kernels.

    The views are one `first` record, and an array of `rest` records from byte `start` on.
    Their number is in the int16 field `count` of the first.
    """
    record, records = numba.from_dtype(first), types.Array(numba.from_dtype(rest), 1, "C")
    result = types.Tuple((record, records))
    type_callable(plain)(lambda _: lambda rows, index: result if rows.is_c_contig else None)

    @lower_builtin(plain, types.Array, types.Integer)  # type: ignore[untyped-decorator]
    def views(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, word = signature.args[0], cgutils.intp_t
        rows = context.make_array(kind)(context, builder, arguments[0])
        at = [context.cast(builder, arguments[1], signature.args[1], types.intp), word(0)]
        checks = context.enable_boundscheck
        row = cgutils.get_item_pointer(context, builder, kind, rows, at, boundscheck=checks)
        field = builder.gep(row, [word(record.offset(count))])
        length = builder.zext(builder.load(builder.bitcast(field, _SHORT.as_pointer())), word)
        many = _array(context, builder, records, builder.gep(row, [word(start)]), length)
        one = builder.bitcast(row, context.get_value_type(record))
        return context.make_tuple(builder, result, [one, many])


def following(records: Any, skip: int, dtype: np.dtype[Any], count: int) -> Any:
    """A view of `count` records that begin `skip` bytes after `records` end, in the same row."""
    start = records.nbytes + skip
    row = as_strided(records.view(np.int8), (start + count * dtype.itemsize,))
    return row[start:].view(dtype)


type_callable(following)(lambda _: lambda rows, skip, kind, count: types.Array(kind.dtype, 1, "C"))


@lower_builtin(following, types.Array, types.Integer, types.DType, types.Integer)  # type: ignore[untyped-decorator]
def _following(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    skip, count = (
        context.cast(builder, arguments[k], signature.args[k], types.intp) for k in (1, 3)
    )
    start, _ = _beyond(context, builder, signature.args[0], arguments[0], skip)
    return _array(context, builder, signature.return_type, start, count)


def views_following(start: int, skip: Callable[..., int]) -> Callable[..., tuple[Any, Any]]:
    """Make a function of a record, an array and a number, which returns two views like those two.

    They begin `skip(record, array, number)` bytes after the array, and `start` bytes after that.
    A compiled function could not return them, and Numba's own inlining drops writes to them.
    """

    def plain(one: Any, many: Any, number: int) -> tuple[Any, Any]:
        at = skip(one, many, int(number))
        return following(many, at, one.dtype, 1)[0], following(
            many, at + start, many.dtype, len(many)
        )

    type_callable(plain)(lambda _: lambda one, many, number: types.Tuple((one, many)))

    @lower_builtin(plain, types.Record, types.Array, types.Integer)  # type: ignore[untyped-decorator]
    def views(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (record, records, kind), typing = signature.args, context.typing_context
        callee = typing.resolve_value_type(skip)
        call = context.get_function(
            callee, callee.get_call_type(typing, (record, records, types.intp), {})
        )
        at = call(builder, [*arguments[:2], context.cast(builder, arguments[2], kind, types.intp)])
        row, length = _beyond(context, builder, records, arguments[1], at)
        many = _array(context, builder, records, builder.gep(row, [cgutils.intp_t(start)]), length)
        one = builder.bitcast(row, context.get_value_type(record))
        return context.make_tuple(builder, signature.return_type, [one, many])

    return plain


def _beyond(context: Any, builder: Any, kind: Any, value: Any, skip: Any) -> tuple[Any, Any]:
    """A pointer to `skip` bytes after an array, and the array's length."""
    array = context.make_array(kind)(context, builder, value)
    end = builder.bitcast(builder.gep(array.data, [array.nitems]), cgutils.voidptr_t)
    return builder.gep(end, [skip]), array.nitems


def _array(context: Any, builder: Any, kind: Any, start: Any, length: Any) -> Any:
    from numba.np.arrayobj import populate_array  # only compiling needs it

    array, step = context.make_array(kind)(context, builder), cgutils.intp_t(kind.dtype.size)
    populate_array(array, builder.bitcast(start, array.data.type), [length], [step], step, None)
    return array._getvalue()
