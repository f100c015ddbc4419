"""The games that are already played, and the file to which new ones are added."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridwar_env.checks import InputError
from gridwar_env.evaluation.records.record import GameRecord, Key, from_line, is_unfinished, to_line
from gridwar_env.files import append, as_folder, as_path, check_file, locked, writing
from gridwar_env.game.rules import Rules

RECORDS = "records.jsonl"  # its name in a folder of results
MAX_BYTES = 2**30
MAX_LINE_BYTES = 2**18


class Archive:
    def __init__(self, path: Path | None = None) -> None:
        self.games: dict[Key, GameRecord] = {}
        self.added = 0
        self._path = path

    def recall(self, games: list[GameRecord]) -> None:
        for game in games:
            self.games.setdefault(game.key, game)

    def add(self, games: list[GameRecord]) -> None:
        if self._path:
            append(self._path, b"".join(map(to_line, games)))
        self.recall(games)
        self.added += len(games)


def read_records(path: Path) -> tuple[list[GameRecord], int]:
    """The games, and the bytes that they fill. A last line that was cut short is left out."""
    check_file(path, "the records file", MAX_BYTES)
    games, length, number = [], 0, 0
    with path.open("rb") as file:
        while line := file.readline(MAX_LINE_BYTES):
            number += 1
            try:
                if line.strip():
                    games.append(from_line(line))
            except InputError as error:
                is_last = not line.endswith(b"\n") and not file.read(1)
                if is_last and is_unfinished(line):
                    break
                raise InputError(f"cannot use line {number} of {path}: {error}") from None
            length += len(line)
    return games, length


@contextmanager
def open_archive(path: str | os.PathLike[str] | None, rules: Rules) -> Iterator[Archive]:
    """With a path, the file's games count as played, and each new one is saved as it ends."""
    if path is None:
        yield Archive()
        return
    path = as_path("records", path)
    if path.is_dir():
        raise InputError(f"{path} is a folder, and the records need a file")
    as_folder(f"the place of {path}", path.parent).mkdir(parents=True, exist_ok=True)
    with locked(path.with_name(f".{path.name}.lock"), f"another process is writing to {path}"):
        games, length = read_records(path) if path.exists() else ([], 0)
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
