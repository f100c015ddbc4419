"""The window of `render_mode="human"`."""

import os
import time
import warnings
from collections.abc import Sequence

from gridwar_env.checks import needs_extra
from gridwar_env.game.game import Game
from gridwar_env.render.picture import pixels, tiled

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
with needs_extra("viewer", 'render_mode="human"'):
    import pygame


class Window:
    """The one window that a process's envs share. If a user closes it, the envs keep running."""

    def __init__(self, frames_per_second: float) -> None:
        self._interval = 1 / frames_per_second
        self._shown_at: float | None = None
        self._dismissed = False

    def show(self, games: Sequence[Game]) -> None:
        if self._dismissed:
            return
        frame = pygame.surfarray.make_surface(tiled(list(map(pixels, games))).swapaxes(0, 1))
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != frame.get_size():
            screen = _open(frame.get_size())
        if self._shown_at is not None:
            time.sleep(max(self._shown_at + self._interval - time.monotonic(), 0))
        screen.blit(frame, (0, 0))
        pygame.display.flip()
        self._shown_at = time.monotonic()
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self._dismissed = True
            self.close()

    def close(self) -> None:
        if self._shown_at is not None:
            pygame.display.quit()
            self._shown_at = None


def _open(size: tuple[int, int]) -> pygame.Surface:
    pygame.display.init()
    if (
        pygame.display.get_driver() in ("offscreen", "dummy")
        and "SDL_VIDEODRIVER" not in os.environ
    ):
        message = 'there is no display for render_mode="human" to show on: try "rgb_array"'
        warnings.warn(message, stacklevel=1)
    pygame.display.set_caption("GridWar")
    return pygame.display.set_mode(size)
