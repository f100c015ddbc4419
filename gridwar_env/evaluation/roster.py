"""A roster file: one agent on each line, as `spec` or `name = spec`."""

import re
from pathlib import Path
from typing import NamedTuple

from gridwar_env.agents.paths import spec_beside
from gridwar_env.agents.registry import is_built_in
from gridwar_env.checks import InputError, shown
from gridwar_env.files import check_typed_version, exists, read_text

VERSION = 1
MAX_BYTES = 2**20
MAX_AGENTS = 100
MAX_NAME = 200  # characters


class Line(NamedTuple):
    name: str
    spec: str
    number: int


def read_roster(path: Path) -> list[Line]:
    lines: list[Line] = []
    for number, raw in enumerate(read_text(path, "the roster", MAX_BYTES).splitlines(), 1):
        text = re.sub(r"\s", " ", raw).partition(" # ")[0].strip()
        if not text or text.startswith("#"):
            continue
        name, equals, spec = (part.strip() for part in text.partition(" = "))
        if not equals or (is_built_in(name.partition(":")[0]) and ":" in name):
            name = spec = text
        else:
            check_name(name, f"line {number} of {path}: ")
        if not equals and re.match(r"\w+ ?= ?", text) and not exists(path.parent / text):
            raise InputError(f"line {number} of {path}: write name = agent, with both spaces")
        if name == "version":
            check_typed_version(spec, VERSION, f"the roster {path}")
        elif len(lines) == MAX_AGENTS:
            raise InputError(f"the roster {path} has too many lines: at most {MAX_AGENTS} agents")
        else:
            lines.append(Line(name, spec_beside(path, spec), number))
    if not lines:
        raise InputError(f"the roster {path} names no agent")
    return lines


def check_name(name: object, place: str = "") -> None:
    if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME:
        raise InputError(
            f"{place}a row's name is text of 1 to {MAX_NAME} characters, not {shown(name)}"
        )
