"""Open a replay or a folder of them in the browser, or export one as a page or a GIF."""

import dataclasses
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.checks import InputError, one_line
from gridwar_env.cli.parsing import parse, refuse_flags, refuse_repeats
from gridwar_env.cli.viewing import Serving, view
from gridwar_env.files import as_path
from gridwar_env.replays.listing import listing_of
from gridwar_env.replays.replay import DEFAULT_FRAMES, DEFAULT_SECONDS, Replay

_SUFFIXES = {"html": (".html", ".htm"), "gif": (".gif",)}
_FAULTS_SHOWN = 5


@dataclasses.dataclass(frozen=True)
class _Arguments(Serving):
    file: Annotated[tyro.conf.Positional[Path], tyro.conf.arg(metavar="FILE_OR_FOLDER")]
    """A replay, or a folder of them from `gridwar match --replays` or an env with `replays=`."""
    agents: tuple[str, ...] = ()
    """Agents to offer beside the built-in ones, to take over from any step."""
    html: Path | None = None
    """Write this page, which plays the game with no server, and open no viewer."""
    gif: Path | None = None
    """Write this GIF, and open no viewer."""
    frames: int = DEFAULT_FRAMES
    """The most positions in the GIF, evenly spaced."""
    seconds: float = DEFAULT_SECONDS
    """About how long the GIF runs."""


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "replay", __doc__)
    refuse_repeats(arguments, "agents")
    path = as_path("a replay", given.file)
    if not given.gif:
        refuse_flags(arguments, ("frames", "seconds"), "without --gif")
    outputs = {kind: file for kind in _SUFFIXES if (file := getattr(given, kind))}
    if not outputs:
        return _view(path, given)
    for kind, file in outputs.items():
        refuse_flags(arguments, ("agents", "port"), f"with --{kind}, which opens no viewer")
        if file.suffix.lower() not in _SUFFIXES[kind]:
            raise InputError(f"--{kind} needs a name that ends in .{kind}, not {file}")
        if os.path.isdir(path):  # noqa: PTH112 (Path raises for a name that is too long)
            raise InputError(f"--{kind} takes one replay, and {path} is a folder")
    replay = Replay.load(path)
    if given.html:
        replay.save_html(given.html)
        print(f"Wrote {given.html}")
    if given.gif:
        replay.save_gif(given.gif, frames=given.frames, seconds=given.seconds)
        print(f"Wrote {given.gif}")
    return 0


def _view(path: Path, given: _Arguments) -> int:
    listing = listing_of(path)
    for fault in listing.faults[:_FAULTS_SHOWN]:
        print(f"Left out: {one_line(fault)}", file=sys.stderr)
    if (more := len(listing.faults) - _FAULTS_SHOWN) > 0:
        print(f"Left out: {more:,} more", file=sys.stderr)
    return view(given.agents, (), listing, given)
