"""One game, played from Python."""

from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit import kernel
from gridwar_env.checks import InputError, real_number, shown, whole_number
from gridwar_env.game import state
from gridwar_env.game.fog import draw_unseen, is_visible
from gridwar_env.game.games import Batch
from gridwar_env.game.maps.choice import MapLike
from gridwar_env.game.move_log import note
from gridwar_env.game.position import checked_position
from gridwar_env.game.rounds import draw_order, play
from gridwar_env.game.rules import Rules
from gridwar_env.game.setup import survey
from gridwar_env.game.state import NOBODY, Records, col_of, index_of, row_of, stays_on_board
from gridwar_env.game.streams import WORLD, checked_seed, consecutive_seeds, derive


class Direction(IntEnum):
    HOLD = state.HOLD
    UP = state.UP
    RIGHT = state.RIGHT
    DOWN = state.DOWN
    LEFT = state.LEFT


class Move(NamedTuple):
    """What an agent returns. `game.move(*move)` plays it."""

    direction: Direction
    fraction: float = 1.0


@kernel
def _play_if_on_board(
    games: Records, boards: Records, env_id: int, direction: int, fraction: float
) -> bool:
    on_board = stays_on_board(games[env_id], boards[env_id], direction)
    if on_board:
        play(games[env_id], boards[env_id], direction, fraction)
    return on_board


@kernel
def _open_position(games: Records, boards: Records) -> None:
    survey(games[0], boards[0])
    draw_order(games[0], boards[0])


@kernel
def _draw_world(games: Records, boards: Records, seed: np.uint64) -> None:
    games[0].seed = derive(seed, WORLD)  # not `seed` itself, which may well be the true one
    draw_order(games[0], boards[0])


@kernel
def _draw_unseen(games: Records, boards: Records) -> None:
    draw_unseen(games[0], boards[0], games[0].seed)


@kernel
def _mark_visible(games: Records, boards: Records, player: int, visible: NDArray[np.bool_]) -> None:
    for row in range(len(visible)):
        for col in range(len(visible)):
            visible[row, col] = is_visible(
                games[0], boards[0][index_of(games[0], row, col)], player
            )


def visible_to(batch: Batch, player: int) -> NDArray[np.bool_]:
    visible = np.ones((batch.rules.size,) * 2, np.bool_)
    if batch.rules.fog:
        _mark_visible(batch.games, batch.boards, player, visible)
    return visible


def _refuse_if_over(batch: Batch, env_id: int) -> None:
    if batch.games["over"][env_id]:
        raise InputError("the game is over, so there is no move to make")


def as_move(direction: object, fraction: object) -> Move:
    way = whole_number("direction", direction, state.HOLD, state.LEFT)
    return Move(Direction(way), real_number("fraction", fraction, 0, 1, above=True))


def given_move(move: object, demand: str) -> Move:
    """A user's `Move`, pair or bare `Direction`. `demand` begins the refusal of anything else."""
    if isinstance(move, Direction):
        return Move(move)
    if not isinstance(move, tuple | list) or len(move) != 2:
        raise InputError(f"{demand} a Move, not {shown(move)}")
    return as_move(*move)


def play_checked(batch: Batch, env_id: int, direction: object, fraction: object) -> None:
    """Play a move that comes from a user, or raise and leave the game as it was."""
    _refuse_if_over(batch, env_id)
    way, share = as_move(direction, fraction)
    if len(batch.move_log):
        note(batch.games[env_id], batch.move_log, env_id, way, share)
    if not _play_if_on_board(batch.games, batch.boards, env_id, int(way), share):
        cell = Game._of(batch.extract(env_id)).active
        raise InputError(f"{way.name} from {cell} leaves the board")


class Game:
    """A game of GridWar, which always waits at a decision until it is over.

    The arrays are `(size, size)` copies, indexed `[row, col]`. Once the game is over, `active` and
    `player` stay those of the last decision.
    """

    def __init__(
        self,
        size: int | None = None,
        seed: int | None = None,
        max_rounds: int = 100,
        tiebreak: str | None = None,
        fog: int | None = None,
        map: MapLike | None = None,
    ) -> None:
        """`size` is by default 8, or that of the map."""
        self._batch = Batch(
            1, Rules.of(size, map, max_rounds=max_rounds, tiebreak=tiebreak, fog=fog)
        )
        self._batch.start(self._batch.env_ids, consecutive_seeds(seed, 1))

    @classmethod
    def from_position(
        cls,
        owner: ArrayLike,
        units: ArrayLike,
        active: tuple[int, int],
        pending: ArrayLike | None = None,
        round: int = 1,
        seed: int | None = 0,
        *,
        max_rounds: int = 100,
        tiebreak: str | None = None,
        fog: int | None = None,
    ) -> Self:
        """A game in mid-round, at the decision of `active`.

        `pending` is a grid that marks the cells still to activate: by default, all the others.
        """
        position = checked_position(owner, units, active, pending)
        batch = Batch(1, Rules(len(position.owner), max_rounds, tiebreak, fog))
        header = batch.games[0]
        header.round_number = whole_number("round", round, 1, batch.rules.max_rounds)
        header.seed = checked_seed(seed)
        header.active = index_of(header, *position.active)
        header.player = position.owner[position.active]
        for field in ("owner", "units", "pending"):
            batch.grid(0, field)[:] = getattr(position, field)
        _open_position(batch.games, batch.boards)
        return cls._of(batch)

    @classmethod
    def _of(cls, batch: Batch) -> Self:
        game = object.__new__(cls)
        game._batch = batch
        return game

    @property
    def owner(self) -> NDArray[np.int8]:
        return self._grid("owner")

    @property
    def units(self) -> NDArray[np.float64]:
        return self._grid("units")

    @property
    def supplied(self) -> NDArray[np.bool_]:
        return self._grid("supplied")

    @property
    def pending(self) -> NDArray[np.bool_]:
        """The cells that are still to activate in this round."""
        return self._grid("pending")

    @property
    def visible(self) -> NDArray[np.bool_]:
        """The cells whose units `player` may know."""
        return visible_to(self._batch, self.player)

    @property
    def size(self) -> int:
        return self._batch.rules.size

    @property
    def max_rounds(self) -> int:
        return self._batch.rules.max_rounds

    @property
    def tiebreak(self) -> str | None:
        return self._batch.rules.tiebreak

    @property
    def fog(self) -> int | None:
        return self._batch.rules.fog

    @property
    def round(self) -> int:
        """Counts from 1, and never passes `max_rounds`."""
        return self._batch.games["round_number"].item()

    @property
    def active(self) -> tuple[int, int]:
        """The `(row, col)` of the cell to act."""
        header = self._batch.games[0]
        return int(row_of(header, header.active)), int(col_of(header, header.active))

    @property
    def player(self) -> int:
        return self._batch.games["player"].item()

    @property
    def over(self) -> bool:
        return self._batch.games["over"].item()

    @property
    def winner(self) -> int | None:
        """`None` for a draw, and until the game is over."""
        winner = self._batch.games["winner"].item()
        return None if winner == NOBODY else winner

    def legal_directions(self) -> list[Direction]:
        """`HOLD`, and each direction that stays on the board. Empty once the game is over."""
        if self.over:
            return []
        header, cells = self._batch.games[0], self._batch.boards[0]
        return [way for way in Direction if stays_on_board(header, cells, way)]

    def move(self, direction: Direction | int, fraction: float = 1.0) -> None:
        """Send `fraction` of the active cell's units, and run on to the next decision.

        Raises `ValueError`, and changes nothing, for a move off the board, a fraction outside
        (0, 1] or a finished game.
        """
        play_checked(self._batch, 0, direction, fraction)

    def copy(self) -> Self:
        """An exact and independent copy, the order of the activations to come included."""
        return self._of(self._batch.extract(0))

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.copy())  # without the tape of an env that records it

    def determinize(self, seed: int | None) -> Self:
        """A copy in which everything hidden from `player` is drawn anew from `seed`."""
        world = self.copy()
        _draw_world(world._batch.games, world._batch.boards, np.uint64(checked_seed(seed)))
        if self.fog:
            _draw_unseen(world._batch.games, world._batch.boards)
        return world

    def __repr__(self) -> str:
        if not self.over:
            status = f"player {self.player} to move {self.active}"
        else:
            status = "drawn" if self.winner is None else f"won by player {self.winner}"
        return f"<Game {self.size}x{self.size}, round {self.round}, {status}>"

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        from gridwar_env.render.picture import png

        return png(self)

    def _grid(self, field: str) -> NDArray[Any]:
        return self._batch.grid(0, field).copy()


def batch_of(game: Game) -> Batch:
    """The state behind a game that a user passed in."""
    if not isinstance(game, Game):
        raise InputError(f"expected a gridwar_env.Game, not {shown(game)}")
    return game._batch


def batch_in_play(game: Game) -> Batch:
    batch = batch_of(game)
    _refuse_if_over(batch, 0)
    return batch
