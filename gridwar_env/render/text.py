"""A game as text."""

from gridwar_env.game.game import Game
from gridwar_env.game.rules import ends_of

_SYMBOLS = "xo"
_LEGEND = "x: player 0, o: player 1, capitals: supplied, [ ]: active, *: pending"
_TERRAIN_LETTERS = " ^fc"
_TERRAIN_LEGEND = ", ^: mountain, f: fort, c: city"


def render_text(game: Game) -> str:
    owner, units, supplied, pending = game.owner, game.units, game.supplied, game.pending
    active = None if game.over else game.active
    terrain, decimals = game.terrain, 1 if ends_of(game.rules.reinforcement)[0] >= 0.1 else 2
    width, has_terrain = len(f"{units.max():.{decimals}f}"), bool(terrain.any())

    def cell(row: int, col: int) -> str:
        symbol = _SYMBOLS[owner[row, col]]
        amount = f"{units[row, col]:.{decimals}f}" if units[row, col] else "."
        text = f"{symbol.upper() if supplied[row, col] else symbol} {amount:>{width}}"
        if owner[row, col] < 0:
            text = "^".ljust(len(text) + 1)
        elif has_terrain:
            text += _TERRAIN_LETTERS[terrain[row, col]]
        mark = "*" if pending[row, col] else " "
        return f"[{text}]" if (row, col) == active else f" {text}{mark}"

    down, across = map(range, game.shape)
    rows = [" ".join(cell(row, col) for col in across).rstrip() for row in down]
    return "\n".join([_status(game), *rows, _LEGEND + _TERRAIN_LEGEND * has_terrain]) + "\n"


def _status(game: Game) -> str:
    state = f"player {game.player} to move {game.active}" if game.active else "an afterstate"
    if game.over:
        state = "a draw" if game.winner is None else f"player {game.winner} has won"
    return f"Round {game.round} of {game.max_rounds}: {state}"
