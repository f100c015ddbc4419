"""What `render_mode` does, in every environment."""

from typing import Any

import gymnasium

from gridwar_env.checks import one_of
from gridwar_env.game.batch import GameBatch
from gridwar_env.render.text import render_text

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 20
METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}
GAMES_IN_THE_WINDOW = 2


class Renderer:
    """Draws an env's games. It imports Pillow and pygame lazily, as they would slow every start."""

    def __init__(self, mode: str | None) -> None:
        self.mode = one_of("render_mode", mode, (None, *RENDER_MODES))
        self._window = None
        if mode == "human":
            from gridwar_env.render.window import Window

            self._window = Window(RENDER_FPS)

    def frames(self, games: GameBatch) -> tuple[Any, ...]:
        """What `render()` gives for each game."""
        if self.mode == "ansi":
            return tuple(map(render_text, games))
        if self.mode == "rgb_array":
            from gridwar_env.render.picture import pixels

            return tuple(map(pixels, games))
        if self.mode is None:
            gymnasium.logger.warn("render() draws nothing, as the env has no render_mode")
        self.show(games)
        return (None,) * len(games)

    def show(self, games: GameBatch) -> None:
        """Update the window, if there is one. It is called after every reset and step."""
        if self._window:
            self._window.show(list(games[:GAMES_IN_THE_WINDOW]))

    def close(self) -> None:
        if self._window:
            self._window.close()
