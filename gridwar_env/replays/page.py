"""A replay as one HTML file, which draws with the viewer's own scripts."""

import html
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gridwar_env.game.game import seed_of
from gridwar_env.game.games import headers_of
from gridwar_env.render import style
from gridwar_env.render.words import AND, labels_for
from gridwar_env.replays.replay_file import Recording
from gridwar_env.replays.tape import tape_of

PAGE = Path(style.__file__).parent / "page"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


def about(recording: Recording, agents: Iterable[str] = ()) -> dict[str, Any]:
    """What a page shows of a game besides its steps. `agents` are more names to label."""
    start = recording.start
    movers = [mover for name in recording.names for mover in name.split(AND)]
    return start.rules.rule_options() | {
        "names": recording.names,
        "labels": list(labels_for([*movers, *agents]).items()),
        "note": recording.note,
        "forfeit": recording.forfeit,
        "seed": str(seed_of(start)),  # JavaScript would lose digits
        "odds": headers_of(start)["odds"][0].tolist(),
        "shade_limits": style.shade_limits(start.rules).tolist(),
    }


def page_of(recording: Recording) -> str:
    tape, end = tape_of(recording.start, recording.moves), recording.end()
    board = {"rows": end.shape[0], "cols": end.shape[1], "terrain": end.terrain.ravel().tolist()}
    data = {
        "game": about(recording),
        "style": style.as_json(),
        "tape": tape | board | {"over": end.over, "winner": end.winner},
    }
    parts = {
        "style": _text("style.css"),
        # Without a "<", no name can end the script element, or start a comment in it.
        "data": json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
        "script": _bundled("replay.js", set()),
    }
    return re.sub(r"/\* (\w+) \*/", lambda slot: parts[slot[1]], _text("replay.html"))


def framed(page: str) -> str:
    """The page as a part of another. The frame keeps their names, styles and keys apart."""
    looks = "width: 100%; max-width: 1000px; height: 620px; border: 0; border-radius: 10px"
    return (
        f'<iframe title="A game of GridWar" sandbox="allow-scripts" style="{looks}" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )


def _text(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


def _bundled(name: str, included: set[str]) -> str:
    """A module after all that it imports. They share one scope, as a lone file can import none."""
    if name in included:
        return ""
    included.add(name)
    source = re.sub(r"^export ", "", _text(name), flags=re.MULTILINE)
    return _IMPORT.sub(lambda line: _bundled(line[1], included), source)
