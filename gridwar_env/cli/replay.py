"""Open a replay in the browser, or export it as a GIF."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.checks import InputError
from gridwar_env.cli.parsing import parse, refuse_flags, refuse_repeats
from gridwar_env.cli.viewing import Serving, view
from gridwar_env.replays.replay import DEFAULT_FRAMES, DEFAULT_SECONDS, Replay


@dataclasses.dataclass(frozen=True)
class _Arguments(Serving):
    file: Annotated[tyro.conf.Positional[Path], tyro.conf.arg(metavar="FILE")]
    """A replay file from the viewer, `gridwar match --replays`, or an env with `replays=`."""
    agents: tuple[str, ...] = ()
    """Agents to offer beside the built-in ones, to take over from any step."""
    gif: Path | None = None
    """Write this GIF, and open no viewer."""
    frames: int = DEFAULT_FRAMES
    """The most positions in the GIF, evenly spaced."""
    seconds: float = DEFAULT_SECONDS
    """About how long the GIF runs."""


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "replay", __doc__)
    refuse_repeats(arguments, "agents")
    if given.gif:
        refuse_flags(arguments, ("agents", "port"), "with --gif, which opens no viewer")
    else:
        refuse_flags(arguments, ("frames", "seconds"), "without --gif")
    if given.gif and given.gif.suffix.lower() != ".gif":
        raise InputError(f"--gif needs a name that ends in .gif, not {given.gif}")
    replay = Replay.load(given.file)
    if not given.gif:
        return view(given.agents, (), replay._recording, given)
    replay.save_gif(given.gif, frames=given.frames, seconds=given.seconds)
    print(f"Wrote {given.gif}")
    return 0
