"""Results go to standard output, and progress to standard error. Users' text is never markup."""

import itertools
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import tyro
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from gridwar_env.evaluation.reports.tables import Table, one_line
from gridwar_env.evaluation.schedule import OnProgress

INTERRUPTED = 130
_LOG_SECONDS = 30  # between lines of progress, where there is no terminal for a bar

Switch = Annotated[bool, tyro.conf.FlagCreatePairsOff]


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def progress_bar() -> Progress:
    """A bar that shows on a terminal only, and is gone when the work is done."""
    errors = console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )


@contextmanager
def playing(saved_in: Path | None) -> Iterator[OnProgress]:
    """Shows the games' progress. What a user's agent prints must not end up among the results."""
    with progress_bar() as bar, _output_to_errors():
        task = bar.add_task("Starting", total=None)
        logged = time.monotonic()

        def show(played: int, total: int) -> None:
            nonlocal logged
            text = f"{played:,} of {total:,} games"
            bar.update(task, completed=played, total=total, description=text)
            if bar.disable and time.monotonic() > logged + _LOG_SECONDS:
                logged = time.monotonic()
                print(text, file=sys.stderr)

        try:
            yield show
        except KeyboardInterrupt:
            if saved_in and saved_in.exists():
                print(f"The finished games are in {saved_in}. Name it again to go on from them.")
            raise


@contextmanager
def _output_to_errors() -> Iterator[None]:
    """Also for what native code and other programs write."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def new_folder(prefix: str = "") -> Path:
    stem = f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := Path("runs") / name).exists())


def print_table(title: str, table: Table) -> None:
    lines = [[one_line(str(cell)) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(one_line(title))
    for line in lines:
        print("  " + "  ".join(map(str.ljust, line, widths)).rstrip())


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))
