"""The games in a folder of replays, with their results."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gridwar_env.checks import InputError, flag, one_of, prefixed, whole_number
from gridwar_env.files import read_bytes
from gridwar_env.game.rules import MAX_ROUNDS
from gridwar_env.options import checked_fields
from gridwar_env.replays import replay_file
from gridwar_env.replays.replay_file import FORFEIT, Recording

MAX_LISTED = 100_000


class Listed(NamedTuple):
    file: str
    names: tuple[str, str]
    winner: int | None
    ending: str  # "over", "forfeit" or "unfinished"
    rounds: int


class Listing(NamedTuple):
    folder: Path
    games: list[Listed]
    faults: list[str]  # why each other JSON file is left out

    def recording(self, number: object) -> Recording:
        game = self.games[whole_number("the game's number", number, 0, len(self.games) - 1)]
        return replay_file.read(self.folder / game.file)


def listing_of(path: Path) -> Listing:
    """List a folder's replays by what they state. Its moves are checked when a game is opened."""
    if os.path.isdir(path):  # noqa: PTH112 (Path raises for a name that is too long)
        return _folder_listing(path)
    replay_file.read(path)
    return Listing(path.parent, [_listed(path)], [])


def _folder_listing(folder: Path) -> Listing:
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".json"]
    if len(files) > MAX_LISTED:
        raise InputError(f"{folder} has {len(files):,} JSON files, and the limit is {MAX_LISTED:,}")
    listing = Listing(folder, [], [])
    for path in sorted(files, key=_natural_order):
        try:
            listing.games.append(_listed(path))
        except (InputError, OSError) as error:
            listing.faults.append(str(error))
    if not listing.games:
        inner = next(folder.glob("*/[0-9][0-9][0-9][0-9][0-9][0-9]-*.json"), None)
        why = (
            f". Did you mean {inner.parent}?"
            if inner
            else "".join(f": {each}" for each in listing.faults[:1])
        )
        raise InputError(f"the folder {folder} has no replays{why}")
    return listing


def _natural_order(path: Path) -> list[str]:
    """So that game-2 comes before game-10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _listed(path: Path) -> Listed:
    entry = replay_file.entry_of(read_bytes(path, "the file", replay_file.MAX_BYTES), str(path))
    with prefixed(f"{path} is damaged: "):
        names, note, forfeit, _ = checked_fields(Recording, entry).values()
        if forfeit is None and note.startswith(FORFEIT):  # an older file, which does not say whose
            forfeit = replay_file.recording_in(entry).forfeit
        if not isinstance(end := entry["end"], dict):
            raise InputError("its end is not an object")
        winner = one_of("the winner", end["winner"], (None, 0, 1))
        ending = "over" if flag("over", end["over"]) else "unfinished"
        if forfeit is not None:
            winner, ending = 1 - forfeit, "forfeit"
        rounds = whole_number("the round", end["round"], 1, MAX_ROUNDS)
        return Listed(path.name, names, winner, ending, rounds)
