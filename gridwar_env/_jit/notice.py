"""Says what is being compiled, so that the first use does not look like a hang."""

import logging
from typing import Any

from numba.core import event

THE_GAME = "the game"

_log = logging.getLogger("gridwar_env")


class _Notices(event.Listener):  # type: ignore[misc]
    """Numba tells it of each compile, and not of a load from the cache."""

    def __init__(self) -> None:
        self.topics: dict[object, str] = {}  # by kernel
        self.cache_folder: str | None = None
        self._told: set[str] = set()

    def on_start(self, started: Any) -> None:
        topic = self.topics.get(started.data["dispatcher"])
        if topic is None or topic in self._told:
            return
        if self._told:
            _log.warning("GridWar is compiling %s.", topic)
        else:
            _log.warning(
                "GridWar is compiling %s, which takes some seconds. %s.",
                topic,
                f"Later runs load it from {self.cache_folder}"
                if self.cache_folder
                else "Set NUMBA_CACHE_DIR to a writable folder, or every run has to",
            )
        self._told.add(topic)

    def on_end(self, ended: Any) -> None:
        pass


notices = _Notices()
event.register("numba:compile", notices)
