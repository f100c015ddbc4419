"""The colours, which the pictures and the viewer's page share.

The sides are blue and orange, which every common kind of colour blindness tells apart.
"""

import numpy as np
from numpy.typing import NDArray

from gridwar_env.game.rules import Rules
from gridwar_env.game.terrain import Terrain

SHADES = 16
BACKGROUND, TEXT, FAINT_TEXT, DOT, ACTIVE = "#11151c", "#f2f5f9", "#9aa5b4", "#e8edf4", "#ffffff"
SIDES = ("#6cc4ff", "#ffb454")  # for text and lines
OUTLINES = ("#b5e3ff", "#ffe0a8")

# The outline of each kind of terrain's sign, in a square of side 10.
SIGNS = {
    Terrain.MOUNTAIN: ((1, 8), (4, 2), (5.7, 5.4), (6.8, 3.8), (9, 8)),
    Terrain.FORT: (  # battlements
        *((1, 9), (1, 1), (3, 1), (3, 3), (4, 3), (4, 1), (6, 1), (6, 3), (7, 3), (7, 1), (9, 1)),
        *((9, 9), (6.2, 9), (6.2, 6), (3.8, 6), (3.8, 9)),
    ),
    Terrain.CITY: ((1.5, 9), (1.5, 5), (0, 5), (5, 0.5), (10, 5), (8.5, 5), (8.5, 9)),  # a house
}
SIGN_COLOURS = {Terrain.MOUNTAIN: "#8d97a5", Terrain.FORT: "#f2f5f9", Terrain.CITY: "#b9f27c"}
SIGN_CORNER = (0.62, 0.09, 0.3)  # left, top and side, in a cell with room for its number too

# By player, and last for a mountain: the colours of an empty cell, and of the largest stack.
_ROCK = ((52, 57, 66),) * 2
_SUPPLIED = (((24, 72, 132), (96, 190, 255)), ((134, 70, 14), (255, 184, 72)), _ROCK)
_CUT_OFF = (((26, 42, 74), (104, 150, 196)), ((74, 50, 22), (196, 152, 88)), _ROCK)

# Indexed by [owner, supplied, shade].
COLOURS: NDArray[np.uint8] = np.array(
    [[np.linspace(*ends[player], SHADES) for ends in (_CUT_OFF, _SUPPLIED)] for player in range(3)]
).astype(np.uint8)
NEEDS_DARK_TEXT = COLOURS @ (0.21, 0.72, 0.07) > 128


def shade_limits(rules: Rules) -> NDArray[np.float64]:
    """The largest stack of each shade but the last. They grow with the board, as stacks do."""
    levels = np.arange(SHADES - 1) / (SHADES - 1)
    return 2 * rules.reinforcement * np.expm1(levels * np.log1p(sum(rules.shape)))


def as_json() -> dict[str, object]:
    return {
        "cells": COLOURS.tolist(),
        "needs_dark_text": NEEDS_DARK_TEXT.tolist(),
        "outlines": OUTLINES,
        "signs": {"shapes": SIGNS, "colours": SIGN_COLOURS, "corner": SIGN_CORNER},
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
