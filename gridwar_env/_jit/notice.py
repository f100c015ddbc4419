"""Says what is being compiled, so that the first use does not look like a hang."""

import logging
from typing import Any

from numba.core import event

from gridwar_env._jit.interrupts import WhileCompiling

THE_GAME = "the game"
_NO_CACHE = "Set NUMBA_CACHE_DIR to a writable folder, or every run has to"

_log = logging.getLogger("gridwar_env")


class _Notices(event.Listener):  # type: ignore[misc]
    """Logs each topic at its first compile. A load from the cache fires no Numba event."""

    def __init__(self) -> None:
        self.topics: dict[object, str] = {}  # by kernel
        self.cache_folder: str | None = None
        self._told: set[str] = set()

    def on_start(self, started: Any) -> None:
        topic = self.topics.get(started.data["dispatcher"])
        if topic is None or topic in self._told:
            return
        cached = f"Later runs load it from {self.cache_folder}"
        advice = cached if self.cache_folder else _NO_CACHE
        more = "" if self._told else f", which takes some seconds. {advice}"
        _log.warning("GridWar is compiling %s%s.", topic, more)
        self._told.add(topic)

    def on_end(self, ended: Any) -> None:
        pass


notices = _Notices()
event.register("numba:compile", notices)
event.register("numba:compiler_lock", WhileCompiling())
