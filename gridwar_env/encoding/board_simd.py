"""`board._write_cell` for eight cells at once, as vector code: Numba cannot vectorise records."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from gridwar_env.encoding.scales import UNITS_SCALE
from gridwar_env.game.state import CELL

LANES = 8

_WORDS, _FLOATS = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.FloatType(), LANES)


class _Lanes:
    """Emits the code that reads a field of each cell, in the order of a player's frame."""

    def __init__(self, builder: Any, first_cell: Any, player: Any) -> None:
        self._builder, self._first_cell = builder, first_cell
        self.player = self.spread(builder.trunc(player, _WORDS.element))

    def spread(self, value: Any) -> Any:
        one = self._builder.insert_element(
            ir.VectorType(value.type, LANES)(None), value, _WORDS.element(0)
        )
        return self._builder.shuffle_vector(one, one, _WORDS(None))

    def number(self, field: str) -> Any:
        floats = self._builder.fptrunc(self._holding(field, ir.DoubleType(), 8), _FLOATS)
        return self._builder.bitcast(self._in_frame(self._builder.bitcast(floats, _WORDS)), _FLOATS)

    def byte(self, field: str) -> Any:
        words = self._in_frame(self._holding(field, _WORDS.element, 4))
        shifted = self._builder.lshr(words, _WORDS(8 * (_offset(field) % 4)))
        return self._builder.and_(shifted, _WORDS(0xFF))

    def _holding(self, field: str, kind: Any, width: int) -> Any:
        """Of each cell, the `width` bytes in which the field lies."""
        step = CELL.itemsize // width
        cells = ir.VectorType(kind, LANES * step).as_pointer()
        whole = self._builder.load(self._builder.bitcast(self._first_cell, cells), align=8)
        chosen = range(_offset(field) // width, LANES * step, step)
        return self._builder.shuffle_vector(whole, whole, _WORDS(list(chosen)))

    def _in_frame(self, words: Any) -> Any:
        """Backwards for player 1. With bits, since the processor would guess a branch wrong."""
        builder = self._builder
        backwards = builder.shuffle_vector(words, words, _WORDS(list(reversed(range(LANES)))))
        all_if_mirrored = builder.sub(_WORDS(0), self.player)
        return builder.xor(words, builder.and_(builder.xor(words, backwards), all_if_mirrored))


def _offset(field: str) -> int:
    assert CELL.fields is not None
    return CELL.fields[field][1]


@intrinsic  # type: ignore[untyped-decorator]
def write_lanes(
    _: Any, cells: Any, index: Any, player: Any, progress: Any, planes: Any, place: Any, area: Any
) -> Any:

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cells, index, player, progress, planes, place, area = arguments
        source = context.make_array(signature.args[0])(context, builder, cells).data
        target = context.make_array(signature.args[4])(context, builder, planes).data
        lanes = _Lanes(builder, builder.gep(source, [index]), player)
        root = builder.module.declare_intrinsic(
            f"llvm.sqrt.v{LANES}f32", fnty=ir.FunctionType(_FLOATS, [_FLOATS])
        )
        units = builder.fmul(builder.call(root, [lanes.number("units")]), _FLOATS(UNITS_SCALE))
        is_own = builder.icmp_unsigned("==", lanes.byte("owner"), lanes.player)
        by_plane = (  # in the order of the planes in `board`
            builder.select(is_own, _FLOATS(1), _FLOATS(0)),
            builder.select(is_own, units, _FLOATS(0)),
            builder.select(is_own, _FLOATS(0), units),
            builder.sitofp(lanes.byte("supplied"), _FLOATS),
            builder.sitofp(lanes.byte("pending"), _FLOATS),
            _FLOATS(0),
            _FLOATS(1),
            lanes.spread(progress),
        )
        for values in by_plane:
            builder.store(
                values, builder.bitcast(builder.gep(target, [place]), _FLOATS.as_pointer()), align=4
            )
            place = builder.add(place, area)

    whole = types.intp
    return types.none(cells, whole, whole, types.float32, planes, whole, whole), generate
