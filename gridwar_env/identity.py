"""Tells the released game from a modified one, whose results must never pass for the real ones.

`python -m tests.pin_game` pins the digest anew, if the source still plays the stored games.
"""

import hashlib
import operator
import secrets
import sys
from pathlib import Path

import gridwar_env.agents.load
import gridwar_env.tasks  # noqa: F401 (these two import every module that is watched)

PACKAGE = Path(__file__).parent
PIN = PACKAGE / "identity.txt"
_DECIDING = ("_jit", "game", "encoding", "agents", "tasks.py", "evaluation/referee.py")
_WATCHED = ("game", "tasks", "encoding", "agents.scripted", "agents.search", "agents.value")


def source_digest() -> str:
    """A digest of the files that decide games: the rules, the maps, the bots and the tasks."""
    digest = hashlib.sha256()
    for part in _DECIDING:
        files = {each.relative_to(PACKAGE).as_posix() for each in (PACKAGE / part).rglob("[!.]*")}
        for name in sorted(files or {part}):
            if name.endswith((".py", ".txt", ".safetensors")) and "/." not in name:
                digest.update((PACKAGE / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


# Both are taken at import, as a later edit of a file does not reach this process.
_source = source_digest()
_modification = None if _source == PIN.read_text().strip() else _source
_globals = [
    (vars(module), {key: value for key, value in vars(module).items() if key[:2] != "__"})
    for name, module in list(sys.modules.items())
    if name.startswith(tuple(f"gridwar_env.{each}" for each in _WATCHED))
]


def modification() -> str | None:
    """`None` for the released game, and otherwise a name for the game that this process plays."""
    global _modification
    for now, then in _globals:
        if not all(map(operator.is_, map(now.get, then), then.values())):
            # What a patch does cannot be known, and compiled code keeps it after it is undone.
            _modification = f"patched-{secrets.token_hex(4)}"
            then.update({key: now.get(key) for key in then})
    return _modification
