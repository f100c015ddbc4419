"""Reads a map as people type it: a row for each line, and cells such as `x`, `o3` or `X2.5`."""

import re
from typing import NamedTuple

import numpy as np

from gridwar_env.checks import InputError, prefixed, shown
from gridwar_env.files import check_typed_version
from gridwar_env.game.state import MAX_SIZE, MAX_UNITS, MIN_SIZE

VERSION = 1
MAX_BYTES = 2**20

_AMOUNT = r"[-+−]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_CELL = re.compile(rf"([xo])(?:\.|({_AMOUNT}))?|({_AMOUNT})([xo])", re.IGNORECASE)
# A tab ends a cell as a comma does, so two in a row leave a blank one.
_GAP = re.compile(r"\s*[,;]\s*|[^\S\t]*\t[^\S\t]*|\s+")
_VERSION_LINE = re.compile(r'"?version\s*=(.*)', re.IGNORECASE)
_LONGEST_CELL = 40  # characters


class Layout(NamedTuple):
    """Row by row. As bytes, it can be neither changed nor shared by mistake."""

    size: int
    owner: bytes  # int8
    units: bytes  # float64


def parse_map(text: str, what: str) -> Layout:
    if len(text) > MAX_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_BYTES:,} characters")
    rows: list[list[tuple[int, float]]] = []
    last = 0
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        content = line.partition("#")[0].strip().rstrip(",; \t")
        if not content:
            continue
        if stated := _VERSION_LINE.fullmatch(content):
            check_typed_version(stated[1].strip(' \t"'), VERSION, what)
            continue
        with prefixed(f"{what}, line {number}: "):
            rows.append(_row(content, len(rows), len(rows[0]) if rows else None))
        last = number
    if not rows:
        raise InputError(f"{what} has no rows")
    if len(rows) < len(rows[0]):
        raise InputError(
            f"{what}, line {last}: a map is square, and this one ends after {len(rows)} of its "
            f"{len(rows[0])} rows"
        )
    owner, units = np.array(rows).transpose(2, 0, 1)
    if owner.min() == owner.max():
        raise InputError(f"{what} gives every cell to {'xo'[int(owner[0, 0])]}")
    if not (units.any() or (owner[:, 0] == 0).any() or (owner[:, -1] == 1).any()):
        raise InputError(
            f"{what} has no units and no supply: x needs the left edge, or o the right"
        )
    return Layout(len(rows), owner.astype(np.int8).tobytes(), units.tobytes())


def as_text(layout: Layout) -> str:
    units = np.frombuffer(layout.units).tolist()
    cells = [
        "xo"[owner] + (repr(stack).removesuffix(".0") if stack else "")
        for owner, stack in zip(layout.owner, units, strict=True)
    ]
    starts = range(0, len(cells), layout.size)
    return "\n".join(" ".join(cells[start : start + layout.size]) for start in starts)


def _row(content: str, earlier_rows: int, width: int | None) -> list[tuple[int, float]]:
    words = _GAP.split(content, MAX_SIZE)
    if len(words) > MAX_SIZE:
        raise InputError(f"it has more than {MAX_SIZE} cells, which is the limit")
    cells = [_cell(word.strip('"')) for word in words]  # a spreadsheet may quote them
    if width is None and len(cells) < MIN_SIZE:
        raise InputError(f"a row needs at least {MIN_SIZE} cells")
    if width is not None and len(cells) != width:
        raise InputError(f"it has {len(cells)} cells, and the first row has {width}")
    if earlier_rows == width:
        raise InputError(f"a map is square, and with {width} columns this is one row too many")
    return cells


def _cell(word: str) -> tuple[int, float]:
    if len(word) > _LONGEST_CELL or not (cell := _CELL.fullmatch(word)):
        raise InputError(_flaw(word))
    units = float((cell[2] or cell[3] or "0").replace("−", "-"))
    if units < 0:
        raise InputError(f"{shown(word)} has a negative number of units")
    if units > MAX_UNITS:
        raise InputError(f"{shown(word)} has more than {MAX_UNITS:g} units, which is the limit")
    return "xo".index((cell[1] or cell[4]).lower()), abs(units)  # −0 is 0


def _flaw(word: str) -> str:
    if not word:
        return "a cell is missing before a comma or a tab. Write x or o for one without units"
    if word == "0":
        return "the number '0' has no owner, so it is ambiguous. Did you mean the letter o?"
    if len(word) <= _LONGEST_CELL and re.fullmatch(_AMOUNT, word):
        return (
            f"the number {shown(word)} has no owner, so it is ambiguous. Write it right after "
            "x or the letter o, with a point for decimals, as in x1.5"
        )
    if len(re.findall("[xoXO]", word[:_LONGEST_CELL])) > 1:
        return f"{shown(word)} is ambiguous: put a space between each cell and the next"
    return f"{shown(word)} is not a cell. Write x or o, and then any units, as in x3"
