"""What a player or the public sees of a state, as a tensor and as text."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray

from gridwar_env.encoding.observations import observer
from gridwar_env.encoding.planes import (
    ENEMY_UNITS,
    MOUNTAIN,
    OWN,
    OWN_UNITS,
    PLANES,
    VISIBLE,
    Planes,
)
from gridwar_env.game.game import Game
from gridwar_env.game.games import cells_of, headers_of, visible_to
from gridwar_env.game.grid import neighbour

Cells = NDArray[np.bool_]
UNITS = [OWN_UNITS, ENEMY_UNITS]


class Observer:
    """The observation "planes" in player 0's frame, and a last plane of 1 if player 1 is to move.

    The frame is fixed because OpenSpiel's AlphaZero learns the value for player 0. A stack that
    only its owner sees is private, and all else is public.
    """

    def __init__(self, start: Game, kind: pyspiel.IIGObservationType) -> None:
        self._planes, self._recalls = observer("planes", start.size, 5), kind.perfect_recall
        self._has_public, self._private = kind.public_info, kind.private_info
        planes = np.zeros((PLANES + 1, *start.shape), np.float32)
        self.tensor = None if self._recalls else planes.reshape(-1)
        self.dict = {} if self._recalls else {"observation": planes}

    def set_from(self, state: Any, player: int) -> None:
        if self._recalls:
            return
        planes, game = self.dict["observation"], state.position
        planes[:] = 0
        if game is None:
            return
        if self._has_public:
            is_personal = game.fog and self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER
            seer = player if is_personal else game.player or 0  # only the mover sees its captures
            planes[:PLANES], planes[PLANES] = self._view(game, seer), game.player == 1
        if game.fog:
            shown = self._shown(game, player)
            for owner, plane in enumerate(UNITS):
                planes[plane] = self._view(game, owner)[plane] * shown
            planes[VISIBLE] = shown

    def string_from(self, state: Any, player: int) -> str:
        if self._recalls and state.get_game().rules.fog:
            return "\n".join(self._recalled(state, player))
        history = f"{state.history_str()}\n" if self._recalls and self._has_public else ""
        return history + self._text(state.position, player)  # `from_game` leaves no history

    def _text(self, game: Game | None, player: int) -> str:
        if not self._has_public:
            return _stacks(game, self._shown(game, player)) if game and game.fog else ""
        return described(game, self._shown(game, player) if game else None)

    def _recalled(self, state: Any, player: int) -> Iterator[str]:
        """Every view so far, and between them the actions that it knows and any fight's cells.

        Two views show the cell whose turn it was, whether it was skipped, and a fight's result.
        """
        single = pyspiel.PrivateInfoType.SINGLE_PLAYER
        everyone = pyspiel.PrivateInfoType.ALL_PLAYERS
        known = {single: (player,), everyone: (0, 1)}.get(self._private, ())
        for earlier, step in zip_longest(state.earlier_states(), state.full_history()):
            yield self._text(game := earlier.position, player)
            if step and step.player in known:
                yield earlier.action_to_string(step.player, step.action)
            if step and step.player >= 0 and self._has_public:
                header, direction = headers_of(game)[0], earlier.move_of(step.action).direction
                if (
                    cells_of(game)["owner"][0, neighbour(header, header.active, direction)]
                    != step.player
                ):
                    yield f"A fight: {direction.name}"

    def _view(self, game: Game, seer: int) -> Planes:
        """What `seer` sees, in player 0's frame."""
        seen, _ = self._planes.one(game, seer)
        if seer == 1:
            seen = seen[:, :, ::-1]
            seen[OWN] = 1 - seen[OWN] - seen[MOUNTAIN]
            seen[UNITS] = seen[UNITS[::-1]]
        return seen

    def _shown(self, game: Game, player: int) -> Cells:
        """The cells whose stacks belong in this kind of observation."""
        public = visible_to(game, 0)[0] & visible_to(game, 1)[0]
        shown = public & self._has_public
        if self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER:
            shown |= ~public & (game.owner == player)
        elif self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            shown |= ~public
        return shown


def described(game: Game | None, shown: Cells | None = None) -> str:
    """The board as map text, with a star on each pending cell. Solvers use it as a state's key."""
    if game is None:
        return "The centre has no owner yet"
    seen = np.ones(game.shape, bool) if shown is None else shown
    grids = game.owner, game.units, game.terrain, game.pending, seen
    rows = zip(*(grid.tolist() for grid in grids), strict=True)
    lines = [" ".join(map(_cell, *row)) for row in rows]
    turn = "chance" if game.player is None else f"player {game.player} at {game.active}"
    return "\n".join([f"Round {game.round}: {'over' if game.over else turn}", *lines])


def _cell(owner: int, units: float, terrain: int, pending: bool, is_seen: bool) -> str:
    stack = f"{units:.12g}" if is_seen else "?"
    return "^" if owner < 0 else "xo"[owner] + stack + ("", "", "f", "c")[terrain] + "*" * pending


def _stacks(game: Game, shown: Cells) -> str:
    """The shown stacks alone, with a dash for each other cell."""
    cells = np.where(shown, np.char.mod("%.12g", game.units), "-")
    return "\n".join(" ".join(row) for row in cells)
