"""Plays groups of runs against the same opponents, on the same seeds."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import AgentLike, load_without_code
from gridwar_env.checks import InputError, as_list, shown
from gridwar_env.evaluation import groups as grouping
from gridwar_env.evaluation.curves import curves_of
from gridwar_env.evaluation.pairing import Match, Pairing
from gridwar_env.evaluation.records.archive import RECORDS
from gridwar_env.evaluation.reports.groups import COMPARISON_FILES, write_comparison
from gridwar_env.evaluation.reports.report import results_folder
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import Reported, Setup
from gridwar_env.evaluation.stats import over_runs
from gridwar_env.evaluation.stats.comparison import ENOUGH_RUNS, Comparison, Group, Improvement
from gridwar_env.evaluation.stats.intervals import Array, Interval
from gridwar_env.evaluation.stats.result import causes_of, shared_fields, warnings_of
from gridwar_env.game.rules import RULE_NAMES, as_flag
from gridwar_env.options import option, required, takes
from gridwar_env.tasks import with_task_rules

MAX_OPPONENTS = 20


@dataclass(frozen=True)
class CompareOptions(Reported, Setup):
    groups: Mapping[str, AgentLike | Sequence[AgentLike]] = required(
        "For each name, the run folders or other agents of one method."
    )
    opponents: AgentLike | Sequence[AgentLike] = option(
        ("greedy", "front_goal"), "Every run plays a match against each of these agents."
    )


@takes(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Compare methods over their training seeds, with intervals over the runs.

    A rule that you do not give is taken from the levels, or else from the run folders.

    Returns:
        A `Comparison`.

    Raises:
        ValueError: If an agent cannot play, or the runs differ in a rule that is not given.

    Example:
        >>> found = gw.compare({"idle": ["hold", "random"], "busy": ["rush", "sector"]}, games=2)
        >>> found.improvements[0].verdict
        'too_few_runs'
    """
    grouping.check_groups(options.groups)
    given = with_task_rules(options.given(Setup), "test")
    sources = {name: as_list(own) for name, own in options.groups.items()}
    setup = Setup.of(_trained_rules(sources.values(), given) | given)
    folder = results_folder(options.out, COMPARISON_FILES)
    load, records = partial(grouping.load_group, setup.boards), {setup: folder and folder / RECORDS}
    others = load("the opponents", as_list(options.opponents), MAX_OPPONENTS)
    runs = {name: load(f"the group {shown(name)}", own) for name, own in sources.items()}
    curves, everyone = list(map(curves_of, runs.values())), [*itertools.chain(*runs.values())]
    setup.require_room_for(len(everyone) * len(others))
    pairings = {k: [Pairing((a, b), setup) for a in own for b in others] for k, own in runs.items()}
    with Schedule(records, everyone + others, options.progress) as schedule:
        played = grouping.play_groups(schedule, pairings)
        points = {name: grouping.points_of(played[name], len(own)) for name, own in runs.items()}
        twos = itertools.combinations(runs, 2)
        result = Comparison(
            **shared_fields([*itertools.chain(*played.values())], schedule.new_games),
            groups=list(map(_group, runs, runs.values(), points.values(), curves)),
            improvements=[_improvement(two, points, played) for two in twos],
            opponents=[each.name for each in others],
            warnings=warnings_of({name: grouping.games_of(own) for name, own in played.items()}),
        )
        if folder:
            write_comparison(result, folder)
    return result


def _trained_rules(groups: Iterable[list[Any]], given: dict[str, Any]) -> dict[str, Any]:
    """For each rule option that was not given, its value in the run folders, which must agree."""
    trained, rules = list[Any](), {}
    for source in (source for group in groups for source in group[: grouping.MAX_RUNS]):
        with suppress(InputError):  # loading it in earnest says what is wrong
            if (agent := load_without_code(source)).folder:
                trained += filter(None, grouping.training_of(agent)[:1])
    for name in RULE_NAMES if trained and given.get("start") is None else ():
        if name not in given and not (name in ("size", "map", "terrain") and given.get("map")):
            rules[name], *others = values = dict.fromkeys(getattr(each, name) for each in trained)
            if others:
                raise InputError(
                    f"the runs were trained with different values of {name} "
                    f"({', '.join(map(as_flag, values))}): give the one to compare them on"
                )
    return rules


def _group(name: str, runs: list[Agent], points: Array, curves: Any) -> Group:
    def estimate(trim: float) -> tuple[float, Interval | None]:
        interval = over_runs.mean_interval(points, trim) if len(runs) > 1 else None
        return over_runs.trimmed_mean(points.mean(axis=2), trim), interval

    names, scores = [run.name for run in runs], points.mean(axis=2).tolist()
    return Group(name, names, scores, *estimate(0), *estimate(over_runs.INTERQUARTILE), curves)


def _improvement(
    two: tuple[str, str], points: dict[str, Array], played: dict[str, list[Match]]
) -> Improvement:
    chance, (low, high) = over_runs.improvement(points[two[0]], points[two[1]])
    verdict = "better" if low > 0.5 else "worse" if high < 0.5 else "unproven"
    if causes_of(played[two[0]] + played[two[1]]):
        verdict = "forfeits"
    if min(len(points[name]) for name in two) < ENOUGH_RUNS:
        verdict = "too_few_runs"
    return Improvement(two, chance, (low, high), verdict)
