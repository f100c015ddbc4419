"""Reads neighbouring cells as a vector for each field. Numba cannot vectorise records."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.types import Array, Integer, UniTuple

from gridwar_env._jit.simd import VectorType, broadcast, floats, lowers, shuffled, vector_at
from gridwar_env._jit.vectors import Vector
from gridwar_env.game.state import CELL, TERRAIN_SHIFT

_FIELDS = ("owner", "supplied", "pending", "front_distance", "packed")
_OFFSETS = {name: field[1] for name, field in (CELL.fields or {}).items()}  # in bytes


def read_cells(like: Vector, cells: Any, index: int, player: int) -> tuple[Vector, ...]:
    """The units, owners, supply, pending marks, front distances and terrain, from `index` on.

    Each vector is as long as `like`, and for player 1 it is reversed.
    """
    row = cells[index : index + len(like)][:: 1 - 2 * player]
    *plain, packed = (row[name] for name in _FIELDS)
    return tuple(np.float32(each) for each in (row["units"], *plain, packed >> TERRAIN_SHIFT))  # type: ignore[misc]


@lowers(read_cells, VectorType, Array, Integer, Integer, result=lambda like, *_: UniTuple(like, 6))
def _read_cells(builder: Any, like: Any, cells: Any, index: Any, player: Any) -> Any:
    width = like.type.count
    words = ir.VectorType(cgutils.int32_t, width)
    is_mirrored = builder.neg(broadcast(builder, builder.trunc(player, words.element), width))

    def holding(name: str, kind: Any, size: int) -> Any:
        """From each cell, the `size` bytes that contain the field."""
        step = CELL.itemsize // size
        address = vector_at(builder, cells, index, ir.VectorType(kind, width * step))
        places = range(_OFFSETS[name] // size, width * step, step)
        return shuffled(builder, builder.load(address, align=8), places)

    def in_frame(own: Any) -> Any:
        """A bit mask avoids a branch, which would mispredict."""
        backwards = shuffled(builder, own, range(width)[::-1])
        return builder.xor(own, builder.and_(builder.xor(own, backwards), is_mirrored))

    def number(name: str) -> Any:
        size, own = CELL[name].itemsize, in_frame(holding(name, words.element, 4))
        on_top = builder.shl(own, words(32 - 8 * (_OFFSETS[name] % 4 + size)))
        shift = builder.ashr if CELL[name].kind == "i" else builder.lshr
        down = 32 - 8 * size + TERRAIN_SHIFT * (name == "packed")
        return builder.sitofp(shift(on_top, words(down)), floats(width))

    units = builder.fptrunc(holding("units", ir.DoubleType(), 8), floats(width))
    units = builder.bitcast(in_frame(builder.bitcast(units, words)), floats(width))
    return cgutils.pack_array(builder, [units, *map(number, _FIELDS)])
