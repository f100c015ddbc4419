"""Results go to standard output, and progress to standard error. Users' text is never markup."""

import inspect
import itertools
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import tyro
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from gridwar_env.checks import InputError
from gridwar_env.evaluation.records.archive import RECORDS
from gridwar_env.evaluation.reports.report import Report
from gridwar_env.evaluation.setup import OnProgress
from gridwar_env.files import PathLike, as_path
from gridwar_env.options import Declared, option

_RUNS = Path("runs")
_LOG_SECONDS = 15  # between lines of progress, where there is no terminal for a bar

Switch = Annotated[bool, tyro.conf.FlagCreatePairsOff]


@dataclass(frozen=True, kw_only=True)
class Printing(Declared):
    json: Switch = option(False, "Print one JSON object.")


@dataclass(frozen=True, kw_only=True)
class Playing(Printing):
    progress: tyro.conf.Suppress[Any] = None  # a command shows a bar
    start: tyro.conf.Suppress[Any] = None  # levels have no file


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that shows on a terminal only, and is gone when the work is done."""
    errors = console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )
    with nullcontext() if bar.disable else bar:  # an older rich would leave a blank line
        yield bar


class Ticker:
    """Shows progress on the bar, or without a terminal as a line now and then."""

    def __init__(self, bar: Progress) -> None:
        self._bar, self._task = bar, bar.add_task("Starting", total=None)
        self._logged = time.monotonic()

    def show(self, text: str, done: float | None = None, total: float | None = None) -> None:
        self._bar.update(self._task, completed=done, total=total, description=text)
        if self._bar.disable and time.monotonic() > self._logged + _LOG_SECONDS:
            self._logged = time.monotonic()
            print(text, file=sys.stderr)


@contextmanager
def playing(saved_in: Path | None) -> Iterator[OnProgress]:
    """Show the games' progress, and send what users' agents print to standard error."""
    with progress_bar() as bar, _output_to_errors():
        ticker, begun = Ticker(bar), list[bool]()

        def show(played: int, total: int) -> None:
            begun[:] = [True]
            ticker.show(f"{played:,} of {total:,} games", played, total)

        try:
            yield show
        except KeyboardInterrupt:
            if begun and saved_in and _holds_games(saved_in):
                print(f"The finished games are in {saved_in}. To go on, name it and add --resume.")
            raise


def _holds_games(place: Path) -> bool:
    """Whether a records file, a results folder or a benchmark's folder holds any games."""
    files = (place, place / RECORDS, *place.glob(f"*/{RECORDS}"))
    return any(file.is_file() and file.stat().st_size for file in files)


@contextmanager
def _output_to_errors() -> Iterator[None]:
    """Redirect standard output to standard error, also for native code and subprocesses."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def out_folder(given: PathLike | None, prefix: str = "", resume: bool = False) -> Iterator[Path]:
    """Yield the given folder, or else a new folder in `runs/`, which is removed if it stays empty.

    The new folder is created at once, so that commands that start together get different names.
    """
    if given is not None:
        yield as_path("out", given)
        return
    if resume:
        raise InputError("--resume needs --out, the folder of the stopped command")
    made = [] if _RUNS.exists() else [_RUNS]
    stem = f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}"
    for number in itertools.count(1):
        folder = _RUNS / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            if not _RUNS.is_dir():
                raise
    try:
        yield folder
    finally:
        with suppress(OSError):  # only a folder that stayed empty can be removed
            for each in (folder, *made):
                each.rmdir()


def play_and_report(
    command: Callable[..., Any], report: Callable[[Any], Report], given: Any, **own: Any
) -> int:
    """Call a command that fills a folder, with the typed flags and `own`, and print its result."""
    names, prefix = inspect.signature(command).parameters, f"{command.__name__}-"
    flags = {name: value for name, value in given.given().items() if name in names}
    with out_folder(given.out, prefix, given.resume) as out, playing(out) as progress:
        result = command(**flags | own | {"out": out, "progress": progress})
    if given.json:
        print_json(result.to_dict())
    else:
        played = f"Played {result.new_games:,} new games. " if hasattr(result, "new_games") else ""
        print(f"{report(result).text()}\n{played}Saved in {out}.")
    return 0


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def as_command(*words: object) -> str:
    """A command as this system's shell reads it."""
    join: Any = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["gridwar", *map(str, words)])
