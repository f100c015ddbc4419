"""What `gridwar play` and `gridwar replay` share: running the viewer until Ctrl-C."""

import dataclasses
import signal
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import platformdirs

from gridwar_env.checks import needs_extra
from gridwar_env.cli.output import as_command
from gridwar_env.options import Declared
from gridwar_env.replays.listing import Listing
from gridwar_env.replays.recorder import ReplayFolder
from gridwar_env.replays.replay_file import Recording

# These stop the viewer as Ctrl-C does.
_STOPS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Serving(Declared):
    port: int = 8377
    """The port to serve on, at 127.0.0.1. With 0, any free port is used."""
    no_browser: bool = False
    """Only print the page's address."""


def view(
    agents: Sequence[str], maps: Sequence[str], replays: Listing | None, serving: Serving
) -> int:
    with needs_extra("viewer", "the viewer"):
        from gridwar_env.viewer.app import make_app
        from gridwar_env.viewer.lineup import Lineup
        from gridwar_env.viewer.server import address_of, listen, server_for
        from gridwar_env.viewer.sessions import Sessions

    sessions = Sessions()
    server = server_for(make_app(Lineup(agents, maps), replays, sessions))
    listener = listen(serving.port)
    # As a daemon, so that Ctrl-C need not wait for an agent that is thinking.
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with ExitStack() as end, suppress(KeyboardInterrupt):
        end.callback(lambda: _rescue([each.recording() for each in sessions.unsaved()]))
        for stop in _STOPS:
            if signal.getsignal(stop) == signal.SIG_DFL:  # and not ignored, as under nohup
                end.callback(signal.signal, stop, signal.signal(stop, signal.default_int_handler))
        thread.start()
        print(f"The viewer is at {address_of(listener)}  (Ctrl-C stops it)", flush=True)
        if not serving.no_browser:
            threading.Thread(
                target=webbrowser.open, args=(address_of(listener),), daemon=True
            ).start()
        while thread.is_alive():
            thread.join(0.5)
        print("gridwar: the viewer's server failed", file=sys.stderr)
        return 1
    return 0


def _rescue(unsaved: list[Recording]) -> None:
    """Keep the humans' unsaved games, which would end with the server."""
    folder = platformdirs.user_data_path("gridwar") / "unsaved"
    for recording in unsaved:
        ReplayFolder(folder).add(recording, "unsaved")
    if unsaved:
        print(f"Unsaved games are kept. To open them: {as_command('replay', folder)}")
