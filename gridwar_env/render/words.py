"""How amounts and agents' names are written in pictures and pages."""

import itertools
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from gridwar_env._jit import inlined
from gridwar_env.game.game import Game
from gridwar_env.game.games import headers_of
from gridwar_env.game.playback import step_of

AND = " + "  # between the names of all who moved for one side
LONGEST_LABEL = 22
_PART = re.compile(r"[^/\\:,_-]{1,10}|.", re.DOTALL)


class Totals(NamedTuple):
    """A position's totals. `cells`, `units` and `supply` have a value for each player."""

    step: int
    round: int
    cells: list[int]
    units: list[float]
    supply: list[int]


def totals_of(game: Game) -> Totals:
    header = headers_of(game)[0]
    units = [tenths(each) / 10 for each in header.units.tolist()]
    return Totals(step_of(game), game.round, header.owned.tolist(), units, header.supplied.tolist())


@inlined
def tenths(units: float) -> int:
    """Rounded down, so that it later rounds to the same whole number as `units` would."""
    return int(10 * max(units, 0.0) + 1e-6)  # a running sum may fall just short


def whole(number: float) -> str:
    return f"{math.floor(number + 0.5):,}"


def amount(units: float) -> str:
    """A stack in two or three digits. A test holds `amount` in `page/words.js` to this."""
    for suffix, unit in (("T", 1e12), ("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if units >= 0.9995 * unit:
            return amount(units / unit) + suffix
    scale = 1 if units >= 9.95 else 10 if units >= 0.095 else 100
    return f"{max(math.floor(units * scale + 0.5), units > 0) / scale:g}"


def labels_for(names: Iterable[str]) -> dict[str, str]:
    """A short label for each name, which may be a long path. No two names get the same label."""
    parts = {name: _PART.findall(name) for name in names}
    long = [own for name, own in parts.items() if len(name) > LONGEST_LABEL]
    names_of = {name: name for name in parts if len(name) <= LONGEST_LABEL}
    for name in (name for name in parts if len(name) > LONGEST_LABEL):
        short = _shortened(parts[name], long)
        numbered = (f"{short} ({number})" for number in itertools.count(2))
        names_of[next(x for x in itertools.chain([short], numbered) if x not in names_of)] = name
    return {name: label for label, name in names_of.items()}


def _shortened(parts: list[str], others: list[list[str]]) -> str:
    """Drop leading parts until the rest fit, but keep those that tell it from the others."""
    kept = {len(parts) - 1}
    for other in others:
        pairs = enumerate(zip(parts, other, strict=False))
        kept.add(next((place for place, (own, theirs) in pairs if own != theirs), -1))
    for cut in range(max(len(parts) - LONGEST_LABEL, 0), len(parts)):
        shown = (part if place > cut or place in kept else "…" for place, part in enumerate(parts))
        if len(short := re.sub("…+", "…", "".join(shown))) <= LONGEST_LABEL:
            break
    return short
