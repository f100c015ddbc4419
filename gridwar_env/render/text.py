"""A game as text."""

from gridwar_env.render.drawable import Drawable

_SYMBOLS = "xo"
_LEGEND = "x: player 0, o: player 1, capitals: supplied, [ ]: active, *: pending"


def render_text(game: Drawable) -> str:
    owner, units, supplied, pending = game.owner, game.units, game.supplied, game.pending
    active = None if game.over else game.active
    width = len(f"{units.max():.1f}")

    def cell(row: int, col: int) -> str:
        symbol = _SYMBOLS[owner[row, col]]
        amount = f"{units[row, col]:.1f}" if units[row, col] else "."
        text = f"{symbol.upper() if supplied[row, col] else symbol} {amount:>{width}}"
        mark = "*" if pending[row, col] else " "
        return f"[{text}]" if (row, col) == active else f" {text}{mark}"

    span = range(game.size)
    rows = [" ".join(cell(row, col) for col in span).rstrip() for row in span]
    return "\n".join([_status(game), *rows, _LEGEND]) + "\n"


def _status(game: Drawable) -> str:
    state = f"player {game.player} to move {game.active}" if game.active else "an afterstate"
    if game.over:
        state = "a draw" if game.winner is None else f"player {game.winner} has won"
    return f"Round {game.round} of {game.max_rounds}: {state}"
