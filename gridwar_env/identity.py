"""Tells the released game from a modified one, whose results must never pass for the real ones.

`python -m tests.pin_game` pins the digest anew, if the source still plays the stored games.
"""

import glob
import hashlib
import operator
import secrets
import sys
import time
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = Path(__file__).parent
PIN = PACKAGE / "identity.txt"
_DECIDING = ("_jit", "game", "encoding", "agents", "tasks.py", "evaluation/referee.py")
_BOTS = ("agents.scripted", "agents.search", "agents.value")
_WATCHED = tuple(f"gridwar_env.{each}" for each in ("game", "tasks", "encoding", *_BOTS))


def source_digest() -> str:
    """A digest of the files that decide games: the rules, the maps, the bots and the tasks."""
    digest = hashlib.sha256()
    for part in _DECIDING:
        files = glob.glob(f"{part}/**", root_dir=PACKAGE, recursive=True)  # noqa: PTH207 (faster)
        for name in sorted(each.replace("\\", "/") for each in files or [part]):
            if name.endswith((".py", ".txt", ".safetensors")):
                content, is_text = (PACKAGE / name).read_bytes(), not name.endswith(".safetensors")
                digest.update(content.replace(b"\r\n", b"\n") if is_text else content)
    return digest.hexdigest()[:16]


_globals: list[tuple[dict[str, Any], dict[str, Any]]] = []  # of each module: now, and at its import
_patch: str | None = None


@cache
def _first_seen() -> tuple[str | None, int]:
    """The source's digest unless it is the pinned one, and when it was read."""
    now, digest = time.time_ns(), source_digest()
    return None if digest == PIN.read_text().strip() else digest, now


class _Watcher(SourceFileLoader):
    """Notes what a module holds as its import ends, before anyone can patch it."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        is_watched = name.startswith(_WATCHED)
        if (spec := PathFinder.find_spec(name, path) if is_watched else None) and spec.origin:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        _, seen = _first_seen()
        super().exec_module(module)
        then = {key: value for key, value in vars(module).items() if key[:2] != "__"}
        if seen < Path(self.path).stat().st_mtime_ns <= time.time_ns():
            then["__file__"] = None  # it was edited after the digest, which counts as a patch
        _globals.append((vars(module), then))


def watch_imports() -> None:
    sys.meta_path.insert(0, _Watcher)


def modification() -> str | None:
    """`None` for the released game, and otherwise a name for the game that this process plays."""
    global _patch
    for now, then in list(_globals):
        if not all(map(operator.is_, map(now.get, then), then.values())):
            # What a patch does cannot be known, and compiled code keeps it after it is undone.
            _patch = f"patched-{secrets.token_hex(4)}"
            then.update({key: now.get(key) for key in then})
    return _patch or _first_seen()[0]
