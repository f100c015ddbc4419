"""Reads a row of bytes as records, by pointer. Numba's `view` is slow to compile, and to run."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numba.np.arrayobj import populate_array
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
    records = context.make_array(signature.args[0])(context, builder, arguments[0])
    skip, count = (
        context.cast(builder, arguments[k], signature.args[k], types.intp) for k in (1, 3)
    )
    end = builder.bitcast(builder.gep(records.data, [records.nitems]), cgutils.voidptr_t)
    return _array(context, builder, signature.return_type, builder.gep(end, [skip]), count)


def _array(context: Any, builder: Any, kind: Any, start: Any, length: Any) -> Any:
    array, step = context.make_array(kind)(context, builder), cgutils.intp_t(kind.dtype.size)
    populate_array(array, builder.bitcast(start, array.data.type), [length], [step], step, None)
    return array._getvalue()
