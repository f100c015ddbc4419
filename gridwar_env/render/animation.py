"""Positions as a GIF."""

import io
from collections.abc import Iterable
from functools import cache

import numpy as np
from PIL import Image, ImageColor

from gridwar_env.game.terrain import Terrain
from gridwar_env.render import style

_SHORTEST_MS, _LAST_MS = 20, 2500  # browsers slow a shorter frame down


def gif_of(pictures: Iterable[Image.Image], seconds_each: float) -> bytes:
    first, *rest = (
        each.quantize(palette=_palette(), dither=Image.Dither.NONE) for each in pictures
    )
    each = max(_SHORTEST_MS, 10 * round(100 * seconds_each))
    durations = [each] * len(rest) + [max(each, _LAST_MS)]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


@cache
def _palette() -> Image.Image:
    """One palette for all frames, so colours do not flicker and a frame stores only its changes."""
    city = style.SIGN_COLOURS[Terrain.CITY]  # the other signs are in greys that the text has too
    inks = (style.TEXT, style.FAINT_TEXT, style.ACTIVE, *style.SIDES, *style.OUTLINES, city)
    dark, text = (ImageColor.getrgb(each) for each in (style.BACKGROUND, style.TEXT))
    cells, rock = style.COLOURS[:2].reshape(-1, 3), style.COLOURS[2, 0, :1]
    edges = [np.linspace(dark, ImageColor.getrgb(ink), 6) for ink in inks]
    edges += [np.linspace(cell, text, 5)[1:-1] for cell in cells[::2]]
    edges += [np.linspace(cell, dark, 5)[1:-1] for cell in style.COLOURS[:2, :, -1].reshape(-1, 3)]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.concatenate([cells, rock, *edges]).astype(np.uint8).tobytes())
    return palette
