"""Results go to standard output, and progress to standard error. Users' text is never markup."""

import json
from typing import Annotated, Any

import tyro
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

INTERRUPTED = 130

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


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))
