"""The result of a benchmark, and the published baselines in the same form."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from gridwar_env.checks import InputError, known_keys, listed, real_number, text, whole_number
from gridwar_env.evaluation.reports.report import earlier_result
from gridwar_env.evaluation.stats.intervals import Interval
from gridwar_env.game.streams import MAX_SEED
from gridwar_env.identity import modification
from gridwar_env.options import Share, checked_fields
from gridwar_env.tasks import TASKS

VERSION = 2
_MOST = 1000  # runs, opponents or notes in a stored score


@dataclass(frozen=True)
class TaskScore:
    """One row's score on one task.

    Attributes:
        score: The mean over the runs and the task's opponents, from 0 to 1.
        interval: The 95% interval: over the runs if there are several, and else over the seeds.
        runs: The names of the row's agents.
        scores: Each run's score against each opponent, in the shape (runs, opponents).
        notes: What a reader must know, such as that the runs were trained on other rules.
        games: The number of games against each opponent, or `None` for the task's own.
        seed: The match seed, or `None` for the task's own.
        versions: The agents' versions, or none if they cannot cover how the agents play.
        greedy: The mean score against `greedy` on the same games, which tells weak agents apart.
            It is no part of `score`. `None` in a row from an earlier release.
    """

    score: Share
    interval: Annotated[Interval, listed, 2, 2, real_number, 0, 1]
    runs: Annotated[list[str], listed, 1, _MOST, text]
    scores: Annotated[list[list[float]], listed, 1, _MOST, listed, 1, _MOST, real_number, 0, 1]
    notes: Annotated[list[str], listed, 0, _MOST, text]
    games: Annotated[int | None, whole_number, 2, MAX_SEED]
    seed: Annotated[int | None, whole_number, 0, MAX_SEED]
    versions: Annotated[list[str], listed, 0, _MOST, text]
    greedy: Annotated[float | None, real_number, 0, 1] = None


@dataclass(frozen=True)
class BenchmarkRow:
    """One agent, or the runs of one method.

    Attributes:
        name: The row's name.
        tasks: A score for each task that the row played, by the task's name.
    """

    name: str
    tasks: dict[str, TaskScore]


@dataclass(frozen=True)
class Benchmark:
    """What `gw.benchmark` returns.

    Attributes:
        tasks: The names of the tasks, with their versions.
        rows: A row for each of your agents or groups, after the earlier rows of `out`.
        baselines: The published rows. Empty if these are not the test games.
        games: The number of games that replaced the tasks' own number, or `None`.
        seed: The seed that was given, or that was drawn for a class, or `None`.
        modified: `None`, or a name for the game if it is not the released one.
        new_games: The number of games that no record held.
        forfeits: The number of forfeited games, by cause.
        warnings: What the scores do not show, such as masked actions.

    Example:
        >>> result = gw.benchmark("greedy", "standard", games=2)
        >>> result.tasks, result.rows[0].tasks["standard-v0"].runs
        (['standard-v0'], ['greedy'])
    """

    tasks: list[str]
    rows: list[BenchmarkRow]
    baselines: list[BenchmarkRow]
    games: int | None
    seed: int | None
    modified: str | None
    new_games: int
    forfeits: dict[str, int]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """The object that `gridwar benchmark --json` prints."""
        return {"version": VERSION} | dataclasses.asdict(self)


def read_rows(path: Path | None) -> dict[str, dict[str, TaskScore]]:
    """The rows of a `benchmark.json`, if there is one."""
    if not (path and path.exists()):
        return {}
    with earlier_result(path, VERSION) as stored:
        if stored.get("modified") != modification():
            raise InputError("they are from another version of the game. Choose another folder")
        return {
            text("a name", row["name"]): {k: _score(stored, k, v) for k, v in row["tasks"].items()}
            for row in stored["rows"]
            if row["tasks"]
        }


def _score(stored: dict[str, Any], task: str, cell: dict[str, Any]) -> TaskScore:
    known_keys("task", [task], TASKS)
    if stored["version"] == 1:
        cell["notes"] += ["its interval is from an earlier release, and may be too narrow"]
        cell.update(versions=[], games=stored["games"], seed=stored["seed"])
    cell.setdefault("greedy", None)
    interval = checked_fields(TaskScore, cell)["interval"]
    if [*map(len, cell["scores"])] != [len(TASKS[task].opponents)] * len(cell["runs"]):
        raise InputError("a row needs a score for each run and opponent")
    return TaskScore(**cell | {"interval": interval})
