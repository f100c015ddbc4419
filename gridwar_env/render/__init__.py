"""A game as people look at it."""

from gridwar_env.game.game import Game


def notebook_picture(game: Game) -> bytes:
    from gridwar_env.render.picture import png  # Pillow would slow every start

    return png(game)
