"""The events of games under fog, as a user gets them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records
from gridwar_env.checks import InputError
from gridwar_env.game.games import Games, headers_of, memories_of, minds_of, observers_of
from gridwar_env.game.memory import TURN, board_bytes
from gridwar_env.game.state import NOBODY, Flags, Seats


class Event(NamedTuple):
    """One cell's turn, as a player witnessed it. Cells are in the board's frame.

    Attributes:
        cell: The `(row, col)` whose turn it was.
        player: Its owner at that turn.
        skipped: Whether it was empty, and so made no move.
        target: The cell that it attacked, or `None` if there was no fight.
        captured: Whether that cell fell.
        before: The witness's own force in the fight, as the attacker or the defender.
        after: The survivors of that force, wherever they went.

    Example:
        >>> game = gw.Game.from_position([[0, 1], [0, 1]], [[5, 3], [1, 0]], (0, 0), fog="blind")
        >>> game.move(gw.Direction.RIGHT, advance=False)
        >>> fight = game.events[0]
        >>> fight.target, fight.captured, fight.before, round(fight.after, 2)
        ((0, 1), True, 5.0, 4.39)
    """

    cell: tuple[int, int]
    player: int
    skipped: bool
    target: tuple[int, int] | None
    captured: bool
    before: float
    after: float


class Events(NamedTuple):
    """The fields of each `Event` of a batch's `n` games, padded to the longest list, of `k` events.

    Attributes:
        cell: Shape `(n, k, 2)`, with -1 as padding.
        player: Shape `(n, k)`, with -1 as padding.
        skipped: Shape `(n, k)`.
        target: Shape `(n, k, 2)`, with -1 where there was no fight.
        captured: Shape `(n, k)`.
        before: Shape `(n, k)`, as float32.
        after: Shape `(n, k)`, as float32.
        length: Each game's number of events. Shape `(n,)`.

    Example:
        >>> games = gw.GameBatch(3, seed=0, fog="blind")
        >>> games.play_out("greedy", moves=10)
        >>> bool(((games.events.player >= 0).sum(axis=1) == games.events.length).all())
        True
    """

    cell: NDArray[np.int64]
    player: Seats
    skipped: Flags
    target: NDArray[np.int64]
    captured: Flags
    before: NDArray[np.float32]
    after: NDArray[np.float32]
    length: NDArray[np.int64]


def rings_of(games: Games) -> Records:
    """A view of the recorded events, in shape (games, players, events)."""
    return memories_of(games)[:, :, board_bytes(*games.shape) :].view(TURN)


def events_of(games: Games, player: int = NOBODY) -> Events:
    """The events of `player`, by default each game's observer. A game without fog has none."""
    if not games._rules.fog:
        raise InputError("only a game under fog records events: make it with fog=")
    rings, (ids, players) = rings_of(games), observers_of(games, player)
    counts = minds_of(games)["event_count"][ids, players].astype(np.int64)
    counts *= headers_of(games)["has_memory"]
    lengths = np.minimum(counts, rings.shape[2])
    numbers = np.arange(lengths.max(initial=0))
    places = ((counts - lengths)[:, None] + numbers) % rings.shape[2]
    turns, is_padding = rings[ids[:, None], players[:, None], places], numbers >= lengths[:, None]
    turns[is_padding] = np.zeros((), TURN)
    turns["player"][is_padding] = NOBODY
    fields = {name: turns[name].copy() for name in Event._fields}
    for name in ("cell", "target"):
        fields[name] = np.stack(np.divmod(turns[name].astype(np.int64), games.shape[1] + 2), -1) - 1
    return Events(**fields, length=lengths)


def clear_events(games: Games) -> None:
    if games._rules.fog:
        minds_of(games)["event_count"] = 0


def listed_events(events: Events) -> list[Event]:
    """The events of a batch of one game."""
    rows = zip(*(field[0].tolist() for field in events[:-1]), strict=True)
    return [
        Event(tuple(cell), player, skipped, tuple(target) if target[0] >= 0 else None, *fight)
        for cell, player, skipped, target, *fight in rows
    ]
