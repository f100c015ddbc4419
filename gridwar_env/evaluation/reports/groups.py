"""The reports of groups of runs: a comparison's, and a benchmark's."""

from collections.abc import Sequence
from pathlib import Path

from gridwar_env.evaluation.reports.report import (
    Report,
    cautions,
    game_of,
    modified_game,
    write_reports,
)
from gridwar_env.evaluation.stats.benchmark import Benchmark, TaskScore
from gridwar_env.evaluation.stats.comparison import ENOUGH_RUNS, Comparison, Group
from gridwar_env.evaluation.stats.intervals import Interval
from gridwar_env.tables import Table
from gridwar_env.tasks import TASKS

_CAPTIONS = {"scores.png": "Each group's scores", "curves.png": "The learning curves"}
COMPARISON_FILES = ("COMPARISON.md", "comparison.csv", "runs.csv", "comparison.json", *_CAPTIONS)
BENCHMARK_FILES = ("BENCHMARK.md", "benchmark.tex", "benchmark.csv", "runs.csv", "benchmark.json")
_INTERVALS = (
    "The brackets hold 95% intervals. For several runs they are the method's, and are wide unless "
    "there are enough runs to rule out that some fail."
)
_GREEDY = "In parentheses is the score against greedy, which is no part of a task's score."
_VERDICTS = {
    "better": "The first is better",
    "worse": "The second is better",
    "unproven": "These runs do not tell",
    "too_few_runs": "Too few runs to tell",
    "forfeits": "None, as games were forfeited",
}


def comparison_report(found: Comparison) -> Report:
    columns: dict[str, list[object]] = {
        "Group": [group.name for group in found.groups],
        "Runs": [len(group.runs) for group in found.groups],
        "Mean score in %": [_cell(group.mean, group.mean_interval) for group in found.groups],
        "Interquartile mean": [_cell(group.iqm, group.iqm_interval) for group in found.groups],
        "Worst to best run": list(map(_span, found.groups)),
    }
    chances = [
        (*each.groups, _cell(each.probability, each.interval), _VERDICTS[each.verdict])
        for each in found.improvements
    ]
    header = ("First", "Second", "Probability that the first scores more", "Verdict")
    tables = Table.of_columns(columns), Table(header, chances)
    remarks = [_INTERVALS]
    if few := ", ".join(group.name for group in found.groups if len(group.runs) < ENOUGH_RUNS):
        remarks.append(f"Too few runs in {few}: a verdict needs {ENOUGH_RUNS} in each group.")
    if len(panels := {curve.against for group in found.groups for curve in group.curves}) > 1:
        remarks.append("The curves are drawn apart, as the runs differ in their opponent or rules.")
    by_run = [
        (group.name, run, *map(_cell, scores))
        for group in found.groups
        for run, scores in zip(group.runs, group.scores, strict=True)
    ]
    return Report(
        "Comparison",
        f"Each run against {', '.join(found.opponents)}: {found.games} games each {game_of(found)}",
        tables[: 1 + bool(chances)],
        remarks + cautions(found.warnings, found),
        dict(list(_CAPTIONS.items())[: 1 + bool(panels)]),
        [Table(("Group", "Run", *found.opponents), by_run)],
    )


def write_comparison(found: Comparison, folder: Path) -> None:
    from gridwar_env.evaluation.reports.plots import curves_plot, scores_plot

    header = ("group", "runs", "mean", "mean_low", "mean_high", "iqm", "iqm_low", "iqm_high")
    groups = [
        (g.name, len(g.runs), g.mean, *_ends(g.mean_interval), g.iqm, *_ends(g.iqm_interval))
        for g in found.groups
    ]
    runs = [(g.name, *cells) for g in found.groups for cells in _by_run(g, found.opponents)]
    tables = Table(header, groups).csv(), Table(("group", "run", "opponent", "score"), runs).csv()
    curves = curves_plot(found.groups) if any(group.curves for group in found.groups) else None
    page, scores = comparison_report(found).markdown(), scores_plot(found.groups)
    write_reports(folder, COMPARISON_FILES, (page, *tables, found.to_dict(), scores, curves))


def benchmark_report(result: Benchmark) -> Report:
    rows, remarks, spans = [], [_INTERVALS, _GREEDY], []
    for name, scores in _named_rows(result):
        counts = sorted({len(each.runs) for each in scores.values()})
        own = [scores.get(task) for task in result.tasks]
        cells = (_task_cell(each) if each else "not run" for each in own)
        rows.append((name, " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]]))), *cells))
        spans += [(name, *(_span(each) if each else "" for each in own))] * (counts[-1] > 1)
        for note in dict.fromkeys(note for each in scores.values() for note in _notes(each)):
            tasks = ", ".join(task for task, each in scores.items() if note in _notes(each))
            remarks.append(f"{name} on {tasks}: {note}.")
    title = f"Score in % on the GridWar tasks{modified_game(result.modified)}"
    if not result.baselines:
        title += ". These are not the tasks' test games"
    labels = [_label(result, task) for task in result.tasks]
    tables = Table(("Agent", "Runs", *labels), rows), Table(("Worst to best run", *labels), spans)
    return Report("Benchmark", title, tables[: 1 + bool(spans)], remarks + cautions([], result))


def write_benchmark(result: Benchmark, folder: Path) -> None:
    scores, runs = [], []
    for name, own in _named_rows(result):
        for task, each in own.items():
            label, notes = _label(result, task), "; ".join(_notes(each))
            scores.append(
                (name, label, len(each.runs), each.score, *each.interval, notes, each.greedy)
            )
            runs += [(name, label, *cells) for cells in _by_run(each, TASKS[task].opponents)]
    tables = (
        Table(("agent", "task", "runs", "score", "low", "high", "notes", "greedy"), scores).csv(),
        Table(("agent", "task", "run", "opponent", "score"), runs).csv(),
    )
    report = benchmark_report(result)
    pages = report.markdown(), report.latex()
    write_reports(folder, BENCHMARK_FILES, (*pages, *tables, result.to_dict()))


def _named_rows(result: Benchmark) -> list[tuple[str, dict[str, TaskScore]]]:
    own = [(row.name, row.tasks) for row in result.rows]
    return own + [(f"{row.name} (baseline)", row.tasks) for row in result.baselines]


def _label(result: Benchmark, task: str) -> str:
    return f"{task}, modified" if result.modified else task


def _notes(score: TaskScore) -> list[str]:
    games = [] if score.games is None else [f"played {score.games} games against each opponent"]
    seed = [] if score.seed is None else [f"played the seed {score.seed}"]
    return games + seed + score.notes


def _by_run(group: Group | TaskScore, opponents: Sequence[str]) -> list[tuple[str, str, float]]:
    runs = zip(group.runs, group.scores, strict=True)
    return [(run, *cell) for run, own in runs for cell in zip(opponents, own, strict=True)]


def _span(group: Group | TaskScore) -> str:
    means = [sum(own) / len(own) for own in group.scores]
    return f"{_cell(min(means))} to {_cell(max(means))}"


def _ends(interval: Interval | None) -> tuple[float | None, float | None]:
    return interval or (None, None)


def _task_cell(own: TaskScore) -> str:
    return _cell(own.score, own.interval) + (
        "" if own.greedy is None else f" ({_cell(own.greedy)})"
    )


def _cell(value: float, interval: Interval | None = None) -> str:
    ends = f" [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]" if interval else ""
    return f"{100 * value:.1f}{ends}"
