"""What `gridwar play` and `gridwar replay` share: running the viewer until Ctrl-C."""

import contextlib
import dataclasses
import sys
import threading
import webbrowser
from collections.abc import Sequence

from gridwar_env.checks import needs_extra
from gridwar_env.options import Declared
from gridwar_env.replays.replay_file import Recording


@dataclasses.dataclass(frozen=True, kw_only=True)
class Serving(Declared):
    port: int = 8377
    """The port to serve on, at 127.0.0.1. With 0, any free port is used."""
    no_browser: bool = False
    """Only print the page's address."""


def view(
    agents: Sequence[str], maps: Sequence[str], replay: Recording | None, serving: Serving
) -> int:
    with needs_extra("viewer", "the viewer"):
        from gridwar_env.viewer.app import make_app
        from gridwar_env.viewer.lineup import Lineup
        from gridwar_env.viewer.server import address_of, listen, server_for

    server = server_for(make_app(Lineup(agents, maps), replay))
    listener = listen(serving.port)
    # As a daemon, so that Ctrl-C need not wait for an agent that is thinking.
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with contextlib.suppress(KeyboardInterrupt):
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
