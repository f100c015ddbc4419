"""Training from Python."""

import dataclasses
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridwar_env.checks import InputError, flag, shown
from gridwar_env.files import PathLike, as_path
from gridwar_env.learn.checkpoint import Progress
from gridwar_env.learn.config_file import as_setting, settled
from gridwar_env.learn.methods import AllSettings
from gridwar_env.options import Declared, option, required, takes

Callback = Callable[[dict[str, float]], bool | None]


@dataclass(frozen=True)
class Run:
    """What `gw.train` returns. Wherever an agent is taken, it stands for its best policy.

    Attributes:
        out: The run folder.
        steps: The steps trained.
        seconds: The time trained, without compiling.
        finished: Whether the budget is used up. If not, the callback stopped the run.
        curve: The rows of `curve.csv`, as dicts.
        report: The rows of `report.csv`, as dicts.

    Example:
        >>> run = gw.train("runs/tiny", size=3, steps=1, report=[])
        >>> run.finished, len(run.curve)
        (True, 1)
    """

    out: Path
    steps: int
    seconds: float
    finished: bool
    curve: list[dict[str, float]] = dataclasses.field(repr=False)
    report: list[dict[str, Any]] = dataclasses.field(repr=False)

    def __fspath__(self) -> str:
        return str(self.out)


@dataclass(frozen=True)
class RunOptions(Declared):
    out: PathLike = required("The run folder, which must be new or empty.")
    _: dataclasses.KW_ONLY
    config: PathLike | None = option(None, "A TOML file of settings. Those given here win over it.")
    callback: Callback | None = option(
        None,
        "Gets a flat dict of numbers after each update, with 'steps' and 'seconds', and "
        "'eval/score' when there is a new one. If it returns False, the run is saved and stops.",
    )
    resume: bool = option(
        False, "Go on with the run in out. steps and minutes then count its whole length."
    )


@dataclass(frozen=True)
class TrainOptions(AllSettings, RunOptions):
    pass


@takes(TrainOptions)
def train(options: TrainOptions) -> Run:
    """Train an agent, as `gridwar train` does, and leave a run folder.

    Ctrl-C, or an exception from the callback, is raised once the run is saved.

    Returns:
        The `Run`.

    Raises:
        ValueError: For a wrong setting, before anything is written.
        ImportError: If the method needs the `train` extra, which is not installed.

    Example:
        >>> run = gw.train("runs/demo", size=4, steps=10_000, report=[])
        >>> gw.match(run, "random", games=20, size=4).score > 0.5
        True
    """
    # Importing the package need not wait for protobuf and matplotlib.
    from gridwar_env.learn import report, train

    callback, resume = options.callback, flag("resume", options.resume)
    if not (callback is None or callable(callback)):
        raise InputError(f"callback must be a function of the metrics, not {shown(callback)}")
    folder = as_path("out", options.out)
    given = {key: as_setting(key, _plain(each)) for key, each in options.given(AllSettings).items()}
    chosen = settled(given, options.config, folder if resume else None)
    watcher = _Watcher(callback)
    progress = train.train(chosen, folder, resume, watcher)
    finished = train.is_finished(chosen, progress)
    if watcher.error:
        raise watcher.error
    if progress.interrupted:
        raise KeyboardInterrupt  # or a loop over runs would go on to the next
    rows = report.report(chosen, folder).dicts() if finished else []
    curve = list(map(dataclasses.asdict, progress.evaluations))
    return Run(folder, progress.steps, progress.seconds, finished, curve, rows)


def _plain(value: Any) -> Any:
    """The value in the plain types of TOML, without NumPy values, tuples or paths."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class _Watcher:
    """Calls the user's callback, and holds back its exception so that the run is saved first."""

    def __init__(self, callback: Callback | None) -> None:
        self._callback = callback
        self.error: Exception | None = None

    def __call__(self, progress: Progress, metrics: dict[str, float]) -> bool:
        if self._callback:
            totals = {"steps": progress.steps, "seconds": progress.seconds}
            try:
                answer = self._callback(
                    totals | {key: float(each) for key, each in metrics.items()}
                )
            except Exception as error:
                answer, self.error = False, error
            return isinstance(answer, bool | np.bool_) and not answer
        return False
