"""The finished games, and the file to which new games are appended."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from gridwar_env.checks import InputError, prefixed
from gridwar_env.evaluation.records.record import (
    GameRecord,
    Key,
    Pair,
    from_line,
    is_unfinished,
    to_line,
)
from gridwar_env.files import (
    append,
    as_folder,
    check_file,
    check_version,
    json_object,
    locked,
    locked_inode,
    read_bytes,
    write_atomically,
    writing,
)
from gridwar_env.game.rules import Rules
from gridwar_env.game.streams import checked_seed

RECORDS = "records.jsonl"  # its name in a folder of results
PUBLISHED = Path(__file__).parent / "published"
MARKS_VERSION = 1
MAX_BYTES = 2**30
MAX_LINE_BYTES = 2**18


class Archive:
    def __init__(self, path: Path | None = None) -> None:
        self.games: dict[Key, GameRecord] = {}
        self._path, self._marks = path, path and path.with_name(f".{path.name}.commands")

    def commands(self) -> set[tuple[str, int | None]]:
        """The versions that commands have begun to play here, each with any secret seed."""
        played = {(each, game.match_seed) for game in self.games.values() for each in game.versions}
        return played | self._marked().items()

    def mark(self, versions: set[str], seed: int | None) -> None:
        """Note a command before its first game, or a resume might go on with an earlier one."""
        if self._marks and versions:
            seeds = self._marked() | dict.fromkeys(versions, seed)
            write_atomically(self._marks, json.dumps({"version": MARKS_VERSION, "seeds": seeds}))

    def _marked(self) -> dict[str, int | None]:
        if not (self._marks and self._marks.exists()):
            return {}
        with prefixed(f"cannot use {self._marks}: "):
            marks = json_object(read_bytes(self._marks, "it", MAX_BYTES), "it")
            check_version(marks.get("version"), MARKS_VERSION, "it")
            if not isinstance(marks["seeds"], dict):
                raise InputError("it lists no seeds")
            return {key: seed and checked_seed(seed) for key, seed in marks["seeds"].items()}

    def recall(self, games: list[GameRecord]) -> None:
        for game in games:
            self.games.setdefault(game.key, game)

    def pairs(self, keys: list[Key]) -> list[Pair]:
        games = [self.games[key] for key in keys]
        return list(map(Pair, games[0::2], games[1::2]))

    def all_pairs(self, modified: str | None) -> dict[tuple[str, str], list[Pair]]:
        """By two versions, the seeds that they have played from both seats."""
        games = {(g.versions, g.seed): g for g in self.games.values() if g.modified == modified}
        pairs: dict[tuple[str, str], list[Pair]] = {}
        for (versions, seed), game in games.items():
            if other := games.get((versions[::-1], seed)):
                pairs.setdefault(versions, []).append(Pair(game, other))
        return pairs

    def add(self, games: list[GameRecord]) -> None:
        if self._path and games:
            append(self._path, b"".join(map(to_line, games)))
        self.recall(games)


def read_records(path: Path) -> tuple[list[GameRecord], int]:
    """The file's games, and their length in bytes. What a kill or a power cut left is left out."""
    check_file(path, "the records file", MAX_BYTES)
    games, length, number = [], 0, 0
    with path.open("rb") as file:
        while line := file.readline(MAX_LINE_BYTES):
            number += 1
            try:
                if b"\0" in line and _has_only_zeros_left(file):
                    line = line.rstrip(b"\0")
                if line.strip():
                    games.append(from_line(line))
            except InputError as error:
                is_last = not line.endswith(b"\n") and not file.read(1)
                if is_last and is_unfinished(line):
                    break
                raise InputError(f"cannot use line {number} of {path}: {error}") from None
            length += len(line)
    return games, length


def _has_only_zeros_left(file: BinaryIO) -> bool:
    return not any(part.strip(b"\0") for part in iter(partial(file.read, MAX_LINE_BYTES), b""))


@contextmanager
def open_archive(path: Path | None, rules: Rules) -> Iterator[Archive]:
    """Open an archive. With a path, lock the file, load its games, and append new games to it."""
    if path is None:
        yield Archive()
        return
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "no plain file"
        raise InputError(f"{path} is {kind}, and the records need a file")
    as_folder(f"the place of {path}", path.parent).mkdir(parents=True, exist_ok=True)
    path = path.resolve() if path.is_symlink() else path
    refusal = f"another process is writing to {path}"
    with locked(path.with_name(f".{path.name}.lock"), refusal), locked_inode(path, refusal):
        games, length = read_records(path)
        for game in games:
            if game.rules != rules:
                raise InputError(
                    f"{path} holds games on {game.rules}. Those on {rules} need another place"
                )
        with writing(path), path.open("a+b") as file:
            file.truncate(length)
            file.seek(max(length - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")
        archive = Archive(path)
        archive.recall(games)
        yield archive
