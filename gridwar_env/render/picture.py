"""A game as a picture. It needs no display."""

import io
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from gridwar_env.checks import one_line
from gridwar_env.game.game import Game
from gridwar_env.game.terrain import Terrain
from gridwar_env.render import style
from gridwar_env.render.words import amount, labels_for, totals_of, whole

Pixels = NDArray[np.uint8]
Names = tuple[str, str]

BOARD, MARGIN, HEADER = 512, 16, 64
WIDTH, HEIGHT = BOARD + 2 * MARGIN, HEADER + BOARD + MARGIN  # video codecs want multiples of 16
SIDE_NAMES = ("Left", "Right")
_SMALLEST_FOR_NUMBERS, _SMALLEST_FOR_GRID = 20, 10  # a cell's side, in pixels
_SMOOTHING = 4


def picture(game: Game, names: Names = SIDE_NAMES, forfeit: int | None = None) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), style.BACKGROUND)
    board = _board(game, BOARD // max(game.shape))
    image.paste(board, (MARGIN + (BOARD - board.width) // 2, HEADER + (BOARD - board.height) // 2))
    _write_header(image, game, names, forfeit)
    return image


def pixels(game: Game) -> Pixels:
    return np.array(picture(game))


def png(game: Game) -> bytes:
    picture(game).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def tiled(frames: Sequence[Pixels]) -> Pixels:
    columns = math.ceil(math.sqrt(len(frames)))
    rows = math.ceil(len(frames) / columns)
    sheet = Image.new("RGB", (columns * WIDTH, rows * HEIGHT), style.BACKGROUND)
    for number, frame in enumerate(frames):
        row, col = divmod(number, columns)
        sheet.paste(Image.fromarray(frame), (col * WIDTH, row * HEIGHT))
    return np.array(sheet)


def _board(game: Game, side: int) -> Image.Image:
    owner, supplied = game.owner, game.supplied
    shades = np.searchsorted(style.shade_limits(game.rules), game.units)
    looks = owner, supplied.astype(np.intp), shades
    cells = Image.fromarray(style.COLOURS[looks])
    board = cells.resize((side * cells.width, side * cells.height), Image.Resampling.NEAREST)
    draw = ImageDraw.Draw(board)
    if side >= _SMALLEST_FOR_GRID:
        for at in range(side, max(board.size), side):
            draw.line([(at, 0), (at, board.height)], style.BACKGROUND)
            draw.line([(0, at), (board.width, at)], style.BACKGROUND)
    dots = np.kron(supplied.view(np.uint8), _dot(side))
    board.paste(style.DOT, mask=Image.fromarray(dots))
    terrain = game.terrain
    for kind in set(np.unique(terrain).tolist()) & style.SIGNS.keys():
        for colour, spread in ((style.BACKGROUND, side / 40), (style.SIGN_COLOURS[kind], 0)):
            signs = np.kron((terrain == kind).view(np.uint8), _sign(kind, side, spread))
            board.paste(colour, mask=Image.fromarray(signs))
    for player, colour in enumerate(style.OUTLINES):
        _outline(draw, supplied & (owner == player), side, colour)
    if side >= _SMALLEST_FOR_NUMBERS:
        units, dark = game.units, style.NEEDS_DARK_TEXT[looks]
        for row, col in np.argwhere(units > 0).tolist():
            colour = style.BACKGROUND if dark[row, col] else style.TEXT
            board.paste(colour, (col * side, row * side), _number(amount(units[row, col]), side))
    if game.active and not game.over:
        top, left = (side * each for each in game.active)
        inset = side // 10
        box = (left + inset, top + inset, left + side - inset, top + side - inset)
        draw.rounded_rectangle(box, inset, outline=style.ACTIVE, width=max(1, side // 24))
    return board


def _outline(draw: ImageDraw.ImageDraw, land: NDArray[np.bool_], side: int, colour: str) -> None:
    """Outline the land from the inside, so that two fronts that touch both show."""
    width, last = min(max(1, side // 16), 4), side - 1
    around = np.pad(land, 1)
    strips = (
        (around[:-2, 1:-1], (0, 0, last, width - 1)),
        (around[2:, 1:-1], (0, side - width, last, last)),
        (around[1:-1, :-2], (0, 0, width - 1, last)),
        (around[1:-1, 2:], (side - width, 0, last, last)),
    )
    for beside, (left, top, right, bottom) in strips:
        for y, x in (np.argwhere(land & ~beside) * side).tolist():
            draw.rectangle((x + left, y + top, x + right, y + bottom), colour)


@cache
def _dot(side: int) -> Pixels:
    """The opacity mask of a cell's supply dot. It is in a corner if cells show their numbers."""
    has_room = side >= _SMALLEST_FOR_NUMBERS
    centre, radius = (0.22 if has_room else 0.5) * side, max(0.7, min(0.05 * side, 6))
    steps = (np.arange(side * _SMOOTHING) + 0.5) / _SMOOTHING - centre
    inside = np.hypot(steps[:, None], steps) <= radius
    cover = inside.reshape(side, _SMOOTHING, side, _SMOOTHING).mean(axis=(1, 3))
    return (cover * (190 if has_room else 110)).astype(np.uint8)


@cache
def _sign(kind: Terrain, side: int, spread: float) -> Pixels:
    """The opacity of a terrain's sign in a cell, widened by `spread` pixels."""
    in_corner = kind != Terrain.MOUNTAIN and side >= _SMALLEST_FOR_NUMBERS
    *corner, share = style.SIGN_CORNER if in_corner else (0, 0, 1)
    points = (np.array(style.SIGNS[kind]) * share / 10 + corner) * side * _SMOOTHING
    draw = ImageDraw.Draw(mask := Image.new("L", (side * _SMOOTHING,) * 2))
    draw.polygon(outline := points.ravel().tolist(), 255)
    if spread and in_corner:
        draw.line(outline + outline[:4], 255, round(2 * spread * _SMOOTHING), "curve")
    return np.array(mask.reduce(_SMOOTHING))


@lru_cache(maxsize=2048)
def _number(text: str, side: int) -> Image.Image:
    mask = Image.new("L", (side, side))
    size = min(0.2 * side + 5, 0.3 * side + 3, 1.6 * side / len(text))
    font = _font(round(size), bold=side >= 40)
    ImageDraw.Draw(mask).text((side / 2, side * 0.53), text, 255, font, "mm")
    return mask


@cache
def _font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Matplotlib's DejaVu Sans, which is the same on every system and covers many alphabets."""
    from matplotlib import get_data_path

    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(str(Path(get_data_path(), "fonts", "ttf", name)), size)


def _write_header(image: Image.Image, game: Game, names: Names, forfeit: int | None) -> None:
    draw, totals = ImageDraw.Draw(image), totals_of(game)
    labels, font = _fitted(names, 0.4 * BOARD)
    for player, (x, anchor) in enumerate(((MARGIN, "ls"), (WIDTH - MARGIN, "rs"))):
        draw.text((x, 30), labels[player], style.SIDES[player], font, anchor)
        held = f"{totals.cells[player]:,} cells, {whole(totals.units[player])} units"
        draw.text((x, 52), held, style.FAINT_TEXT, _font(13), anchor)
    draw.text((WIDTH / 2, 30), f"Round {game.round}", style.TEXT, _font(16), "ms")
    if forfeit is not None:
        result, colour = f"{SIDE_NAMES[forfeit]} forfeits", style.SIDES[forfeit]
    elif game.winner is not None:
        result, colour = f"{SIDE_NAMES[game.winner]} wins", style.SIDES[game.winner]
    else:
        result, colour = "Draw" * game.over, style.TEXT
    draw.text((WIDTH / 2, 52), result, colour, _font(15, bold=True), "ms")


@lru_cache(maxsize=16)
def _fitted(names: Names, width: float) -> tuple[list[str], ImageFont.FreeTypeFont]:
    """The names' labels, and the largest font in which both fit."""
    labels = [one_line(labels_for(names)[name]) for name in names]
    for size in range(18, 0, -1):
        if max(map((font := _font(size, bold=True)).getlength, labels)) <= width:
            break
    return labels, font
