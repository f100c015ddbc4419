"""A recorded game."""

import os
from collections.abc import Iterable
from typing import Self

import numpy as np

from gridwar_env._jit import Records
from gridwar_env.checks import InputError, real_number, shown, whole_number
from gridwar_env.files import as_path, write_atomically
from gridwar_env.game.game import Game, at_decision
from gridwar_env.game.move_log import MOVE, longest_game
from gridwar_env.game.moves import Direction, Move, given_move
from gridwar_env.game.playback import play_back
from gridwar_env.options import checked_fields
from gridwar_env.replays import replay_file
from gridwar_env.replays.page import framed, page_of
from gridwar_env.replays.replay_file import Recording

DEFAULT_FRAMES, DEFAULT_SECONDS = 200, 16.0
MAX_FRAMES = 2000
MAX_SECONDS = 600


class Replay:
    """A recorded game. `len(replay)` is its number of moves. A notebook shows it as a player.

    Args:
        start: The game before the first move.
        moves: The moves that were played from there.
        names: The names of player 0 and player 1.
        note: Any remark. A match puts the cause of a forfeit here.

    Raises:
        ValueError: For an illegal move.

    Example:
        >>> replay = gw.Replay(gw.Game(size=4, seed=0), [gw.Move(gw.Direction.HOLD)] * 20)
        >>> replay.save("game.json")
        >>> gw.Replay.load("game.json").game().round
        2
    """

    def __init__(
        self,
        start: Game,
        moves: Iterable[Move],
        names: tuple[str, str] = ("player 0", "player 1"),
        note: str = "",
    ) -> None:
        rules = at_decision(start).rules
        first, logged = replay_file.as_start(start), _logged(moves, longest_game(rules))
        texts = checked_fields(
            Recording, Recording._field_defaults | {"names": names, "note": note}
        )
        self._recording = Recording(first, logged, **texts)
        self._recording.end()  # refuses an illegal move

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a replay's file, and check that its moves lead to the end that it states.

        Args:
            path: The file.

        Raises:
            ValueError: For a file that is damaged, too large, or of a newer version.
        """
        return cls._of(replay_file.read(as_path("a replay", path)))

    @classmethod
    def _of(cls, recording: Recording) -> Self:
        replay = object.__new__(cls)
        replay._recording = recording
        return replay

    @property
    def names(self) -> tuple[str, str]:
        """The names of player 0 and player 1."""
        return self._recording.names

    @property
    def note(self) -> str:
        """The remark that was stored with the game."""
        return self._recording.note

    @property
    def moves(self) -> list[Move]:
        """The moves, in the board's frame."""
        return [Move(Direction(way), share) for share, way in self._recording.moves.tolist()]

    def __len__(self) -> int:
        return len(self._recording.moves)

    def game(self, step: int | None = None) -> Game:
        """Return a new `Game` at a step of the replay. Its luck to come is the replay's.

        Args:
            step: The number of moves made. By default, all.

        Raises:
            ValueError: For a step beyond the end.
        """
        step = len(self) if step is None else whole_number("step", step, 0, len(self))
        return self._recording.game(step)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the replay as one JSON file.

        Args:
            path: The file, which is replaced if it exists.
        """
        write_atomically(as_path("a replay", path), replay_file.encode(self._recording))

    def save_gif(
        self,
        path: str | os.PathLike[str],
        *,
        frames: int = DEFAULT_FRAMES,
        seconds: float = DEFAULT_SECONDS,
    ) -> None:
        """Write an animation of evenly spaced positions, from the first to the last.

        Args:
            path: The file, which is replaced if it exists.
            frames: The most positions to show.
            seconds: About how long the animation runs.
        """
        from gridwar_env.render.animation import gif_of  # Pillow would slow every start
        from gridwar_env.render.picture import picture

        file, frames = as_path("a GIF", path), whole_number("frames", frames, 2, MAX_FRAMES)
        seconds = real_number("seconds", seconds, 0, MAX_SECONDS, above=True)
        steps = np.unique(np.linspace(0, len(self), frames).round().astype(int))
        game, (_, moves, names, _, forfeit, _) = self.game(0), self._recording
        pictures = (
            picture(play_back(game, moves[:step]), names, forfeit if step == len(self) else None)
            for step in steps
        )
        write_atomically(file, gif_of(pictures, seconds / len(steps)))

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that plays the game in a browser, with no server and no network.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            ValueError: For a game of more than 2,000,000 moves.
        """
        write_atomically(as_path("a page", path), page_of(self._recording))

    def __repr__(self) -> str:
        return f"<Replay of {' against '.join(self.names)}, {len(self):,} moves>"

    def _repr_html_(self) -> str:
        try:
            return framed(page_of(self._recording))
        except InputError as error:
            return f"<p>This replay cannot be shown here: {error}.</p>"


def _logged(moves: Iterable[Move], most: int) -> Records:
    if not isinstance(moves, Iterable):
        raise InputError(f"moves must be a list of Moves, not {shown(moves)}")
    logged: list[tuple[float, int]] = []
    for move in moves:
        direction, fraction = given_move(move, "each of moves must be")
        if len(logged) == most:
            raise InputError(f"no game under these rules has more than {most:,} moves")
        logged.append((fraction, direction))
    return np.array(logged, MOVE)
