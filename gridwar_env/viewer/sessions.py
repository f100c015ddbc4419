"""The open games. Only the server's own thread calls this."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from gridwar_env.viewer.session import Session

MAX_GAMES = 16
IDLE_SECONDS = 600  # an open page sends a keep-alive more often than this


@dataclass
class _Entry:
    session: Session
    used_at: float
    requests: int = 0  # in progress


class Sessions:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._closing: list[_Entry] = []  # closed, but counted while an agent still thinks

    def make_room(self) -> None:
        """Close long-idle games until there is room, but none with unsaved moves, or raise."""
        self._closing = [entry for entry in self._closing if entry.requests]
        while len(self._entries) + len(self._closing) >= MAX_GAMES:
            stale = time.monotonic() - IDLE_SECONDS
            spare = {key: e for key, e in self._entries.items() if not e.session.unsaved}
            idle = {key: e.used_at for key, e in spare.items() if not e.requests}
            if not idle or min(idle.values()) > stale:
                raise HTTPException(
                    429, f"{MAX_GAMES} games are open or thinking, which is the limit: close a tab"
                )
            self.close(min(idle, key=idle.__getitem__))

    def add(self, session: Session) -> str:
        self.make_room()
        key = secrets.token_urlsafe(12)
        self._entries[key] = _Entry(session, time.monotonic())
        return key

    def close(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._closing += [entry] * bool(entry.requests)
            _dismiss(entry.session)

    def unsaved(self) -> list[Session]:
        return [each.session for each in list(self._entries.values()) if each.session.unsaved]

    @contextmanager
    def using(self, key: str) -> Iterator[Session]:
        if not (entry := self._entries.get(key)):
            raise HTTPException(404, "this game is no longer open: press Reset")
        entry.requests += 1
        try:
            yield entry.session
        finally:
            entry.requests -= 1
            entry.used_at = time.monotonic()
            if key not in self._entries:  # the request may have seated an agent since
                _dismiss(entry.session)


def _dismiss(session: Session) -> None:
    """End its agents' processes, which can take a moment."""
    threading.Thread(target=session.players.close, daemon=True).start()
