"""What every result of an evaluation tells of its games."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gridwar_env.evaluation.pairing import Match, Seated
from gridwar_env.evaluation.stats.promotion import MOSTLY_DRAWS
from gridwar_env.game.rules import Rules

VERSION = 1


@dataclass(frozen=True)
class Result:
    """The fields that a match, a leaderboard and a comparison share.

    Attributes:
        rules: The rule options, as attributes.
        modified: `None`, or a name for the game if it is not the released one.
        seed: The match seed, which repeats the result.
        games: The number of games in each pairing.
        forfeits: The number of forfeited games, by cause.
        new_games: The number of games that no record held, or `None` in a sweep.
    """

    rules: Rules
    modified: str | None
    seed: int
    games: int
    forfeits: dict[str, int]
    new_games: int | None

    def to_dict(self) -> dict[str, Any]:
        """The object that the command prints with `--json`."""
        return {"version": VERSION} | dataclasses.asdict(self)


def shared_fields(matches: list[Match], new_games: int | None) -> dict[str, Any]:
    first, seed = matches[0].pairing, max(match.pairing.seed for match in matches)
    games = 2 * len(matches[0].pairs)
    about = {"rules": first.setup.identity, "modified": first.modified, "games": games}
    return about | {"seed": seed, "forfeits": causes_of(matches), "new_games": new_games}


def causes_of(matches: Iterable[Match]) -> dict[str, int]:
    games = (game for match in matches for pair in match.pairs for game in pair)
    return dict(Counter(game.cause for game in games if game.cause).most_common())


def count_forfeits(seated: Seated) -> int:
    return sum(game.is_forfeit_by(seat) for game, seat in seated)


def count_masked(seated: Seated) -> int:
    return sum(game.masked[seat] for game, seat in seated)


def land_in_draws(seated: Seated) -> float | None:
    drawn = ((game.cells[seat], sum(game.cells)) for game, seat in seated if game.winner is None)
    shares = [own / cells for own, cells in drawn if cells]
    return round(sum(shares) / len(shares), 6) if shares else None


def notes_of(seated: Seated) -> Iterator[str]:
    """What an agent's score does not show."""
    if masked := count_masked(seated):
        yield f"{masked:,} actions were masked, and so held"
    draws = sum(game.winner is None for game, _ in seated) / len(seated)
    if draws > MOSTLY_DRAWS and (land := land_in_draws(seated)):
        yield f"drew {draws:.0%} of its games, holding {land:.0%} of the land"


def warnings_of(rows: Mapping[str, Seated]) -> list[str]:
    return [f"{name}: {note}." for name, seated in rows.items() for note in notes_of(seated)]
