"""What `render_mode` does, in every environment."""

from typing import Any

import gymnasium

from gridwar_env.checks import one_of
from gridwar_env.game.game import Game
from gridwar_env.game.games import Batch
from gridwar_env.render.text import render_text

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 20
GAMES_IN_THE_WINDOW = 2


class Renderer:
    """Pillow and pygame are imported only where they are used, as they would slow every start."""

    def __init__(self, mode: str | None) -> None:
        self.mode = one_of("render_mode", mode, (None, *RENDER_MODES))
        self._window = None
        if mode == "human":
            from gridwar_env.render.window import Window

            self._window = Window(RENDER_FPS)

    def frames(self, batch: Batch) -> tuple[Any, ...]:
        """What `render()` gives for each game."""
        games = (Game._of(batch.extract(env_id)) for env_id in range(len(batch)))
        if self.mode == "ansi":
            return tuple(map(render_text, games))
        if self.mode == "rgb_array":
            from gridwar_env.render.picture import pixels

            return tuple(map(pixels, games))
        if self.mode is None:
            gymnasium.logger.warn("render() draws nothing, as the env has no render_mode")
        self.show(batch)
        return (None,) * len(batch)

    def show(self, batch: Batch) -> None:
        """After every reset and step."""
        if self._window:
            env_ids = batch.env_ids[:GAMES_IN_THE_WINDOW]
            self._window.show([Game._of(batch.extract(env_id)) for env_id in env_ids])

    def close(self) -> None:
        if self._window:
            self._window.close()
