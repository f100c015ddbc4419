"""The colours, which the pictures and the viewer's page share.

The sides are blue and orange, which every common kind of colour blindness tells apart.
"""

import numpy as np
from numpy.typing import NDArray

from gridwar_env.render.drawable import Drawable

SHADES = 16
BACKGROUND, TEXT, FAINT_TEXT, DOT, ACTIVE = "#11151c", "#f2f5f9", "#9aa5b4", "#e8edf4", "#ffffff"
SIDES = ("#6cc4ff", "#ffb454")  # for text and lines
OUTLINES = ("#b5e3ff", "#ffe0a8")

# By player: the colours of an empty cell, and of the largest stack.
_SUPPLIED = (((24, 72, 132), (96, 190, 255)), ((134, 70, 14), (255, 184, 72)))
_CUT_OFF = (((26, 42, 74), (104, 150, 196)), ((74, 50, 22), (196, 152, 88)))

# Indexed by [player, supplied, shade].
COLOURS: NDArray[np.uint8] = np.array(
    [[np.linspace(*ends[player], SHADES) for ends in (_CUT_OFF, _SUPPLIED)] for player in (0, 1)]
).astype(np.uint8)
NEEDS_DARK_TEXT = COLOURS @ (0.21, 0.72, 0.07) > 128


def shades(game: Drawable) -> NDArray[np.uint8]:
    """Stacks grow with the board, and so does the one that gets the brightest shade."""
    level = np.log1p(game.units / 2) / np.log1p(2 * game.size)
    return np.ceil(np.minimum(level, 1) * (SHADES - 1)).astype(np.uint8)


def as_json() -> dict[str, object]:
    return {
        "cells": COLOURS.tolist(),
        "needs_dark_text": NEEDS_DARK_TEXT.tolist(),
        "outlines": OUTLINES,
        "colours": {
            "background": BACKGROUND,
            "text": TEXT,
            "faint": FAINT_TEXT,
            "dot": DOT,
            "active": ACTIVE,
            "left": SIDES[0],
            "right": SIDES[1],
        },
    }
