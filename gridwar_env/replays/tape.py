"""What each move changed on the board, so that a page can show any step and know no rule.

The tape is a few streams of numbers, which `render/page/tape.js` reads. Like numbers stand
together, as that compresses well. Each step has:

- `directions`: the move that led to it.
- `totals`: the change in the round, and then in each side's cells, tenths of units and supply.
- `counts`: how many cells changed. Each of those has the next two, and perhaps `units`.
- `gaps`: the cell's index, less that of the change before it, or of the cell that moved.
- `looks`: the bits below that have flipped.
- `units`: the stack's new level, for the cell that moved. For any other, its gain less that
  cell's loss, which is mostly 0.
"""

import base64
import math
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records, compiled, inlined, kernel, signed, unsigned
from gridwar_env.checks import InputError
from gridwar_env.game.fog import is_visible
from gridwar_env.game.game import Game
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.grid import col_of, index_of, neighbour, row_of
from gridwar_env.game.rounds import play
from gridwar_env.game.state import Cells, Header, States, unpack
from gridwar_env.game.terrain import CITY_REINFORCEMENT
from gridwar_env.render.words import tenths

MAX_MOVES = 2_000_000
MAX_BYTES = 2**25  # in one stream, before it is compressed

STREAMS = ("directions", "totals", "counts", "gaps", "looks", "units")
_DIRECTIONS, _TOTALS, _COUNTS, _GAPS, _LOOKS, _UNITS = range(len(STREAMS))
# The two lowest bits are the owner, with 2 for a mountain.
_SUPPLIED, _PENDING, _SEEN_BY_LEFT, _SEEN_BY_RIGHT, _ACTIVE, _HAS_UNITS = (4 << n for n in range(6))
_MOVER, _LAST, _LOSS, _COUNT = range(4)

Numbers = NDArray[np.int64]


class _Tape(NamedTuple):
    streams: NDArray[np.uint8]
    lengths: Numbers
    scale: float  # levels to a unit
    looks: Numbers  # these three are as the page has them so far
    levels: Numbers
    totals: Numbers
    step: Numbers  # indexed by _MOVER, _LAST, _LOSS and _COUNT


def tape_of(start: Game, moves: Records) -> dict[str, Any]:
    """The tape of legal moves, as JSON values."""
    if len(moves) > MAX_MOVES:
        raise InputError(
            f"a page holds at most {MAX_MOVES:,} moves, and this game has {len(moves):,}"
        )
    game, cells = start.copy(), cells_of(start).shape[1]
    counts = len(STREAMS), cells, cells, 7, 4
    lengths, looks, levels, totals, step = (np.zeros(count, np.int64) for count in counts)
    streams = np.zeros((len(STREAMS), MAX_BYTES + 1), np.uint8)
    tape = _Tape(streams, lengths, _scale(start), looks, levels, totals, step)
    words = cells_of(game)[0].view(np.int64)
    if not _record(game._states, moves, words, ~words, tape):
        raise InputError(
            f"a page holds about {MAX_BYTES // 2:,} changes of a cell, and this game has more"
        )
    texts = {
        name: base64.b64encode(zlib.compress(stream[:length].data)).decode()
        for name, stream, length in zip(STREAMS, streams, lengths, strict=True)
    }
    return {"length": len(moves), "scale": tape.scale, "streams": texts}


def _scale(start: Game) -> float:
    """A level is half of the last digit shown, so every stack in it is written the same."""
    rules, gain = start.rules, headers_of(start)["reinforcement"].item()
    most = start.units.sum() + CITY_REINFORCEMENT * gain * rules.area * rules.max_rounds
    digits = max(-math.floor(math.log10(gain)), 0)
    return float(min(200 * 10**digits, 2**51 / most))  # JavaScript counts exactly up to 2**53


@inlined
def _put_byte(tape: _Tape, stream: int, byte: int) -> None:
    place = tape.lengths[stream]
    tape.streams[stream, min(place, tape.streams.shape[1] - 1)] = byte
    tape.lengths[stream] = place + 1


@compiled
def _put(tape: _Tape, stream: int, number: int) -> None:
    """Write a zigzag varint: the sign in the lowest bit, and then seven bits to a byte."""
    rest = 2 * number if number >= 0 else -2 * number - 1
    while rest > 127:
        _put_byte(tape, stream, 128 | rest & 127)
        rest >>= 7
    _put_byte(tape, stream, rest)


@inlined
def _put_total(tape: _Tape, which: int, total: int) -> None:
    _put(tape, _TOTALS, total - tape.totals[which])
    tape.totals[which] = total


@inlined
def _place_of(header: Header, index: int) -> int:
    """A cell's index in the page's grids, which have no border."""
    return row_of(header, index) * header.cols + col_of(header, index)


@compiled
def _put_change(tape: _Tape, header: Header, cells: Cells, index: int) -> None:
    """Write how the cell has changed, if it has."""
    cell, step = cells[index], tape.step
    look = signed(cell.owner) % 3 + _SUPPLIED * cell.supplied + _PENDING * cell.pending
    look += _SEEN_BY_LEFT * is_visible(header, cell, 0) + _ACTIVE * (index == header.active)
    look += _SEEN_BY_RIGHT * is_visible(header, cell, 1)
    level = int(cell.units * tape.scale) + (cell.units > 0)
    gain = level - tape.levels[index]
    flipped = (look ^ tape.looks[index]) + _HAS_UNITS * (gain != 0)
    if not flipped:
        return
    place = _place_of(header, index)
    _put(tape, _GAPS, place - step[_LAST])
    _put_byte(tape, _LOOKS, flipped)
    if gain and place == step[_MOVER]:
        _put(tape, _UNITS, level)
        step[_LOSS] = -gain
    elif gain:
        _put(tape, _UNITS, gain - step[_LOSS])
    tape.looks[index], tape.levels[index], step[_LAST] = look, level, place
    step[_COUNT] += 1


@inlined
def _has_changed(words: Numbers, earlier: Numbers, first: int, last: int) -> bool:
    """Compare two words for each of these cells, and bring `earlier` up to date."""
    bits = 0
    for place in range(unsigned(2 * first), unsigned(2 * last)):
        bits |= words[place] ^ earlier[place]
    if bits:
        for place in range(unsigned(2 * first), unsigned(2 * last)):
            earlier[place] = words[place]
    return bits != 0


@kernel
def _record(states: States, moves: Records, words: Numbers, earlier: Numbers, tape: _Tape) -> bool:
    """Play the moves, and return whether the tape had room. `words` is the cells' memory."""
    header, cells = unpack(states, 0)
    for step in range(len(moves) + 1):
        tape.step[_LOSS] = tape.step[_COUNT] = 0
        if step:
            move, mover = moves[step - 1], signed(header.active)
            tape.step[_MOVER] = tape.step[_LAST] = _place_of(header, mover)
            _put(tape, _DIRECTIONS, signed(move.direction))
            target = neighbour(header, mover, move.direction)
            play(header, cells, move.direction, move.fraction, True)
            _put_change(tape, header, cells, mover)  # these two first, as their gaps are small
            _put_change(tape, header, cells, target)
        for row in range(header.rows):
            first = index_of(header, row, 0)
            is_active = row == row_of(header, signed(header.active))
            if _has_changed(words, earlier, first, first + header.cols) or is_active:
                for index in range(first, first + header.cols):
                    _put_change(tape, header, cells, index)
        _put(tape, _COUNTS, tape.step[_COUNT])
        _put_total(tape, 0, signed(header.round_number))
        for player in range(2):
            _put_total(tape, 1 + 3 * player, signed(header.owned[player]))
            _put_total(tape, 2 + 3 * player, tenths(header.units[player]))
            _put_total(tape, 3 + 3 * player, signed(header.supplied[player]))
        for length in tape.lengths:
            if length >= tape.streams.shape[1]:
                return False
    return True
