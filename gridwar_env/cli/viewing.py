"""What `gridwar play` and `gridwar replay` share: running the viewer until Ctrl-C."""

import dataclasses
import shlex
import sys
import threading
import webbrowser
from collections.abc import Sequence

import platformdirs

from gridwar_env.checks import needs_extra
from gridwar_env.options import Declared
from gridwar_env.replays.listing import Listing
from gridwar_env.replays.recorder import ReplayFolder
from gridwar_env.replays.replay_file import Recording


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
    try:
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
    except KeyboardInterrupt:
        return 0
    finally:
        for session in sessions.unsaved():
            _rescue(session.recording())


def _rescue(recording: Recording) -> None:
    """Keep a human's unsaved game, which would end with the server."""
    folder = platformdirs.user_data_path("gridwar") / "unsaved"
    ReplayFolder(folder).add(recording, "unsaved")
    print(f"An unsaved game is kept. To open it: gridwar replay {shlex.quote(str(folder))}")
