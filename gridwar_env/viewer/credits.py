"""Who made each move of a game."""

import bisect
from collections.abc import Iterable

from gridwar_env.game.game import Game
from gridwar_env.game.games import headers_of
from gridwar_env.render.words import AND

HUMAN = "human"
UNNAMED = "unnamed"

Spell = tuple[int, str]  # a side's move count when a mover took over, and that mover's name


def moves_by(game: Game, seat: int) -> int:
    return int(headers_of(game)["moves"][0, seat])


class Credits:
    """Who made each move. Each side's moves are numbered separately, from 0."""

    def __init__(self, spells: Iterable[list[Spell]] = ([], [])) -> None:
        self._spells = [list(each) for each in spells]

    @classmethod
    def of_replay(cls, names: tuple[str, str]) -> "Credits":
        """Credits for a replay file, which has one name for all of a side's moves."""
        return cls([(0, name or UNNAMED)] for name in names)

    def add(self, game: Game, seat: int, count: int, name: str) -> None:
        """Record that `name` has just made the side's last `count` moves."""
        spells = self._spells[seat]
        if not spells or spells[-1][1] != name:
            spells.append((moves_by(game, seat) - count, name))

    def next_mover(self, game: Game) -> str | None:
        """Who made the move in this earlier position, if that is known."""
        begun = self._begun(game.player, moves_by(game, game.player) + 1)
        return self._spells[game.player][begun - 1][1] if begun else None

    def names(self, seat: int, count: int) -> list[str]:
        """The names of all who made any of the side's first `count` moves."""
        spells = self._spells[seat][: self._begun(seat, count)]
        return list(dict.fromkeys(name for _, name in spells))

    def all_names(self) -> list[str]:
        return [each for spells in self._spells for _, name in spells for each in name.split(AND)]

    def joined(self, seat: int, count: int) -> str:
        """`names` joined by " + ", without repeats. A name from a replay may already be joined."""
        parts = AND.join(self.names(seat, count)).split(AND)
        return AND.join(dict.fromkeys(parts))

    def until(self, game: Game) -> "Credits":
        return Credits(
            spells[: self._begun(seat, moves_by(game, seat))]
            for seat, spells in enumerate(self._spells)
        )

    def _begun(self, seat: int, count: int) -> int:
        return bisect.bisect_left(self._spells[seat], count, key=lambda spell: spell[0])
