"""The option `map=`."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Self

from gridwar_env.checks import InputError, shown, suggestion, whole_number
from gridwar_env.files import as_path, exists, read_bytes
from gridwar_env.game.maps.generator import MOST_LEVELS, SETS
from gridwar_env.game.maps.text import MAX_BYTES, Layout, as_text, parse_map

# Each is a file in `shipped/`.
SHIPPED = ("encirclement", "breakthrough", "last_stand", "mountain_pass", "twin_cities")
NAMES = (*SHIPPED, *SETS)

LEVELS = "levels@"  # in a result, it begins the name of the option `start`

MapLike = str | os.PathLike[str]


class Map(str):
    """A map's name, as results and records store it. A user's map is named by a content hash."""

    layout: Layout | None = None  # None for a generated map, and for a name read from a record

    @classmethod
    def typed(cls, text: str, what: str, name: str | None = None) -> Self:
        layout = parse_map(text, what)
        content, (rows, cols) = layout.owner + layout.units, layout.shape
        if rows != cols or any(layout.terrain):  # other maps keep the names in released records
            content += layout.terrain + bytes(layout.shape)
        chosen = cls(name or f"custom@{hashlib.sha256(content).hexdigest()[:16]}")
        chosen.layout = layout
        return chosen

    def spec(self) -> str:
        """The `map=` value that gives this map anywhere: its name, or its text for a user's map."""
        return as_text(self.layout) if self.layout and self not in SHIPPED else str(self)

    def generator(self) -> tuple[int, int]:
        """A generated map's set, as an index in `SETS`, and the number of maps to draw from."""
        name, _, levels = self.partition(":")
        return SETS.index(name), int(levels or MOST_LEVELS)


def _is_a_maps_text(given: str) -> bool:
    return "\n" in given or "\r" in given


def names_a_file(given: str) -> bool:
    return not _is_a_maps_text(given) and given.partition(":")[0] not in NAMES


def as_map(given: object) -> Map:
    if isinstance(given, Map):
        return given
    if isinstance(given, os.PathLike):
        return _read(Path(given))
    if not isinstance(given, str) or not given.strip():
        raise InputError(f"map must be a name, a file or a map's text, not {shown(given)}")
    if _is_a_maps_text(given):
        return Map.typed(given, "the map")
    if given in SHIPPED:
        return _read(Path(__file__).parent / "shipped" / f"{given}.txt", given)
    if given in SETS:
        return Map(given)
    if counted := re.fullmatch(rf"({'|'.join(SETS)}):(.*)", given):
        levels = int(counted[2]) if re.fullmatch("[0-9]{1,20}", counted[2]) else counted[2]
        return Map(f"{counted[1]}:{whole_number('the number of maps', levels, 1, MOST_LEVELS)}")
    if not exists(as_path("map", given)):
        raise InputError(
            f"unknown map {shown(given)}.{suggestion(given, NAMES)} It is neither an existing "
            f"file nor one of: {', '.join(NAMES)}. A map's own text needs real line breaks"
        )
    return _read(Path(given))


def _read(path: Path, name: str | None = None) -> Map:
    content = read_bytes(as_path("map", path), "the map", MAX_BYTES)
    text = content.decode(json.detect_encoding(content), "replace")  # spreadsheets save UTF-16
    return Map.typed(text, f"the map {path}", name)
