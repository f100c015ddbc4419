"""Plays agents on the test games of the benchmark tasks."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import AgentLike, agent_name, load
from gridwar_env.checks import InputError, as_list, shown
from gridwar_env.evaluation import groups as grouping
from gridwar_env.evaluation.pairing import Match, Pairing
from gridwar_env.evaluation.records.archive import PUBLISHED, RECORDS
from gridwar_env.evaluation.reports.groups import BENCHMARK_FILES, write_benchmark
from gridwar_env.evaluation.reports.report import results_folder, warn_of_forfeits
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import Reported, Running, Setup
from gridwar_env.evaluation.stats.benchmark import Benchmark, BenchmarkRow, TaskScore, read_rows
from gridwar_env.evaluation.stats.intervals import score_interval
from gridwar_env.evaluation.stats.over_runs import mean_interval
from gridwar_env.evaluation.stats.result import causes_of, count_forfeits, notes_of, warnings_of
from gridwar_env.game.rules import Rules
from gridwar_env.options import option, required, takes
from gridwar_env.tasks import TASKS, Task, find_task, rules_of

BASELINES = PUBLISHED / "tasks.json"  # `baselines/tasks.py` writes it

Runs = AgentLike | Sequence[AgentLike]


@dataclass(frozen=True)
class BenchmarkOptions(Reported, Running):
    agents: Runs | Mapping[str, Runs | Mapping[str, Runs]] = required(
        "An agent, a list with an agent for each row, or a dict from a row's name to the runs of "
        "one method. If the method has other runs for each task, give a dict from the task's name "
        "to those runs. The row then plays only the tasks that this dict names."
    )
    task: str | Sequence[str] | None = option(None, "One or more tasks. By default, all.")
    _: KW_ONLY
    games: int | None = option(
        None, "Replaces the tasks' number of games, for a quick look. The baselines are left out."
    )
    seed: int | None = option(
        None,
        "Replaces the tasks' test seeds, for development. The baselines are left out. A class "
        "plays a fresh seed by default. Giving that seed repeats the table, with its baselines.",
    )


@takes(BenchmarkOptions)
def benchmark(options: BenchmarkOptions) -> Benchmark:
    """Score agents on the benchmark tasks, beside the published baselines.

    The earlier rows in `out` are kept. A name that is scored again replaces its row. If its agents
    are sure to be the same, it keeps its scores on other tasks.

    Returns:
        A `Benchmark`, with a row for each agent or group.

    Raises:
        ValueError: Before any game, for an unknown task or a stored policy that cannot play a task.
            If your own code fails in a game, it forfeits that game, and the score gets a note.

    Example:
        >>> result = gw.benchmark({"mine": ["rush", "sector"]}, ["standard", "blind"], games=2)
        >>> list(result.rows[0].tasks)
        ['standard-v0', 'blind-v0']
    """
    tasks, games = chosen_tasks(options.task), options.games
    sources = _members(options.agents, tasks)
    folder = results_folder(options.out, BENCHMARK_FILES, f"*/{RECORDS}")
    given = {name: value for name, value in options.given(Setup).items() if value is not None}
    records, pairings, table = {}, {}, folder and folder / BENCHMARK_FILES[-1]
    for each in tasks:
        setup = Setup.of(given | {"task": each.name})
        others = list(map(load, (*each.opponents, "greedy")))  # the last is no part of the score
        rows = {name: own[each.name] for name, own in sources.items() if each.name in own}
        setup.require_room_for(sum(map(len, rows.values())) * len(others))
        for name, own in rows.items():
            runs = grouping.load_group(setup.rules, f"{shown(name)} on {each.name}", own)
            pairings[name, each.name] = [Pairing((a, b), setup) for a in runs for b in others]
            records[setup] = folder and folder / each.name / RECORDS
    read_rows(table)  # so that a mistake shows before any game
    everyone = [pairing.agents[0] for own in pairings.values() for pairing in own]
    with Schedule(records, everyone, options.progress) as schedule:
        played = grouping.play_groups(schedule, pairings)
        scored = read_rows(table)
        for name in sources:
            new = {each: _task_score(TASKS[each], played[name, each]) for each in sources[name]}
            same = [score.versions for score in new.values() if score.versions]
            kept = {task: old for task, old in scored.get(name, {}).items() if old.versions in same}
            scored[name] = kept | new
        order = dict.fromkeys([*(each.name for each in tasks), *TASKS])
        names = [name for name in order if any(name in row for row in scored.values())]
        is_test = games is None and not (schedule.has_one_seed or schedule.modified)
        published = read_rows(BASELINES if is_test else None).items()
        result = Benchmark(
            tasks=names,
            rows=list(itertools.starmap(BenchmarkRow, scored.items())),
            baselines=[
                BenchmarkRow(name, scores)
                for name, row in published
                if (scores := {task: row[task] for task in names if task in row})
            ],
            games=None if games is None else setup.games,
            seed=schedule.seed,
            modified=schedule.modified,
            new_games=schedule.new_games,
            forfeits=causes_of(itertools.chain(*played.values())),
            warnings=warnings_of({" on ".join(k): grouping.games_of(v) for k, v in played.items()}),
        )
        if folder:
            write_benchmark(result, folder)
    warn_of_forfeits(result.forfeits)
    return result


def chosen_tasks(given: Any) -> list[Task]:
    if not (names := list(TASKS) if given is None else as_list(given)):
        raise InputError(f"name a task: {', '.join(TASKS)}")
    if any(isinstance(name, str) and name.strip().lower().endswith("/train") for name in names):
        raise InputError(
            "a benchmark plays only the test rules. To play the training rules, use a match, as "
            "in: gridwar match runs/demo champion --task rules/train"
        )
    return list({task.name: task for task in map(find_task, names)}.values())


def _members(agents: Any, tasks: list[Task]) -> dict[str, dict[str, list[AgentLike]]]:
    """The agents by row, and then by task."""
    if not isinstance(agents, Mapping):
        names = [agent_name(agent) for agent in as_list(agents)]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"two rows are named {shown(repeated[0])}: give each a name")
        agents = dict(zip(names, as_list(agents), strict=True))
    grouping.check_groups(agents)
    members = {}
    for name, runs in agents.items():
        given = runs if isinstance(runs, Mapping) else dict.fromkeys(TASKS, runs)
        by_task = {find_task(task).name: as_list(own) for task, own in given.items()}
        members[name] = {task.name: by_task[task.name] for task in tasks if task.name in by_task}
        if not members[name]:
            raise InputError(f"the row {shown(name)} has no agent for any of the chosen tasks")
    return members


def _task_score(task: Task, matches: list[Match]) -> TaskScore:
    each_run = len(task.opponents) + 1
    runs = [match.pairing.agents[0] for match in matches[::each_run]]
    points, greedy = np.split(grouping.points_of(matches, len(runs)), [-1], axis=1)
    seated = grouping.games_of([each for n, each in enumerate(matches, 1) if n % each_run])
    counts = Counter(note for run in runs for note in _notes(task, run))
    notes = [
        note if n == len(runs) else f"{n} of {len(runs)} runs {note}" for note, n in counts.items()
    ]
    if forfeited := count_forfeits(seated):
        notes.append(f"forfeited {forfeited} of {len(seated)} games")
    games, seed = matches[0].pairing.setup.games, max(each.pairing.seed for each in matches)
    return TaskScore(
        float(points.mean()),
        mean_interval(points) if runs[1:] else score_interval(points.mean(axis=(0, 1))),
        [run.name for run in runs],
        points.mean(axis=2).tolist(),
        [*notes, *notes_of(seated)],
        None if games == task.games else games,
        None if seed == task.seed else seed,
        [run.version for run in runs] if all(run.is_known for run in runs) else [],
        float(greedy.mean()),
    )


def _notes(task: Task, run: Agent) -> Iterator[str]:
    """What would otherwise pass for transfer, or for a failure of it."""
    rules, settings = grouping.training_of(run)
    holds_out = task.test_rules != task.train_rules
    if rules and rules != rules_of(task, "train"):
        own = "the default rules" if rules == Rules() else rules
        yield f"trained on {own}, and not on the task's training rules"
    if settings.get("variety") or settings.get("sizes"):
        what = "varied rules" if settings.get("variety") else "several boards"
        yield f"trained on {what}" + ", so the test rules were not held out" * holds_out
    if start := settings.get("start_from"):
        yield f"started from {start}" + ", which may have met the test rules" * holds_out
    if settings.get("modified"):
        yield "trained in a modified game"
    if rules_of(task, "test").has_terrain and not run.sees_terrain:
        yield "played on an observation that does not show terrain"
