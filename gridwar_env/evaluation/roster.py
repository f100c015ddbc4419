"""A roster file: one agent on each line, as `spelling` or `name = spelling`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gridwar_env.bots.registry import is_built_in
from gridwar_env.checks import InputError
from gridwar_env.files import check_version, read_text

VERSION = 1
MAX_BYTES = 2**20


class Line(NamedTuple):
    name: str
    spelling: str
    number: int


def read_roster(path: Path) -> list[Line]:
    lines = []
    for number, raw in enumerate(read_text(path, "the roster", MAX_BYTES).splitlines(), 1):
        text = " ".join(raw.split()).partition(" # ")[0]
        if not text or text.startswith("#"):
            continue
        name, equals, spelling = text.partition(" = ")
        if not equals or (is_built_in(name.partition(":")[0]) and ":" in name):
            name = spelling = text
        if not equals and re.match(r"\w+ ?= ?", text) and not (path.parent / text).exists():
            raise InputError(f"line {number} of {path}: write name = agent, with both spaces")
        if name == "version":
            found = int(spelling) if spelling.isdecimal() and len(spelling) < 10 else None
            check_version(found, VERSION, f"the roster {path}")
        else:
            lines.append(Line(name, _beside(path.parent, spelling), number))
    if not lines:
        raise InputError(f"the roster {path} names no agent")
    return lines


def _beside(folder: Path, spelling: str) -> str:
    """A relative path starts at the roster's folder, if it is there."""
    first = spelling.partition(":")[0]
    is_there = not is_built_in(first) and os.path.exists(folder / first)  # noqa: PTH110
    return os.path.join(folder, spelling) if is_there else spelling  # noqa: PTH118 (it keeps "./")
