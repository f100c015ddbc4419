"""A round robin over a roster, with ratings."""

import dataclasses
import itertools
import math
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import AgentLike, load, reloaded
from gridwar_env.checks import InputError, as_list, prefixed, shown, text
from gridwar_env.evaluation.pairing import Match, Pairing
from gridwar_env.evaluation.records.archive import PUBLISHED, RECORDS, read_records
from gridwar_env.evaluation.reports.leaderboard import FILES, JSON, write_leaderboard
from gridwar_env.evaluation.reports.report import earlier_result, results_folder, warn_of_forfeits
from gridwar_env.evaluation.roster import MAX_AGENTS, check_name, read_roster
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import Reported, Setup
from gridwar_env.evaluation.stats.result import VERSION
from gridwar_env.evaluation.stats.standings import ANCHOR, Leaderboard, rank
from gridwar_env.files import PathLike, as_path
from gridwar_env.game.games import Games
from gridwar_env.game.rules import Rules
from gridwar_env.options import option, takes

Agents = list[AgentLike] | Mapping[str, AgentLike | list[AgentLike]]


@dataclass(frozen=True)
class LeaderboardOptions(Reported, Setup):
    roster: PathLike | Agents | None = option(
        None,
        "A roster file, a list of agents, or a dict from names to agents. By default, the "
        "published roster, whose stored games are reused.",
    )
    _: KW_ONLY
    rate: AgentLike | Agents | None = option(None, "One or more agents to add to the roster.")


@takes(LeaderboardOptions)
def leaderboard(options: LeaderboardOptions) -> Leaderboard:
    """Play every agent against every other, and rate them. `greedy` always plays, and is rated 0.

    A name with a list of agents, such as the training seeds of one method, is one row. The earlier
    rows in `out` are kept, and a name that is rated again replaces its row.

    Returns:
        A `Leaderboard`.

    Raises:
        ValueError: For a wrong option, or an agent that cannot be loaded, before any game.

    Example:
        >>> [row.name for row in gw.leaderboard(["random", "rush"], games=20).rows]
        ['greedy', 'rush', 'random']
    """
    setup, roster, rate = Setup.of(options.given(Setup)), options.roster, options.rate
    folder = results_folder(options.out, FILES)
    specs = _load_roster(PUBLISHED / "roster.txt" if roster is None else roster, rate, setup.boards)
    setup.require_room_for(math.comb(len(specs), 2))
    with Schedule({setup: folder and folder / RECORDS}, specs, options.progress) as schedule:
        specs = {schedule.numbered(agent): spec for agent, spec in specs.items()}
        earlier = _earlier_rows(folder / JSON, list(specs), setup.boards) if folder else {}
        if len(specs := specs | earlier) > MAX_AGENTS + 1:
            raise InputError(f"with its earlier rows, the leaderboard passes {MAX_AGENTS} agents")
        setup.require_room_for(math.comb(len(specs), 2))
        archive = schedule.archives[setup.identity]
        if (roster is None or earlier) and setup.identity == Rules():
            archive.recall(read_records(PUBLISHED / RECORDS)[0])
        stored, playing, kept = archive.all_pairs(schedule.modified) if earlier else {}, [], []
        for a, b in itertools.combinations(sorted(specs, key=lambda agent: agent.version), 2):
            if a.can_play and b.can_play:
                playing.append(Pairing((a, b), setup))
            elif pairs := stored.get((a.version, b.version)):
                kept.append(Match(Pairing((a, b), setup), pairs[-setup.games // 2 :]))
            elif ANCHOR in (a.version, b.version):
                raise InputError(
                    f"the records in {folder} lack the games of {a.name} against {b.name}: rate "
                    "that row again, or choose another folder"
                )
        by_version = {agent.version: spec for agent, spec in specs.items()}
        board = rank(schedule.play(playing) + kept, by_version, schedule.new_games)
        if folder:
            write_leaderboard(board, folder)
    warn_of_forfeits(board.forfeits)
    return board


def _earlier_rows(path: Path, taken: list[Agent], rules: Rules | Games) -> dict[Agent, str]:
    """The agents of the rows that stay, with their specs.

    One plays on only if it is sure to be the same, and runs no code. Any other keeps its games.
    """
    names, versions, agents = {a.name for a in taken}, {a.version for a in taken}, {}
    with earlier_result(path, VERSION) as stored:
        for row in (row for row in stored["rows"] if row["name"] not in names):
            check_name(row["name"])
            # The first release has no `versions`, and names the members by theirs.
            for spec, version in zip(
                row["members"], row.get("versions", row["members"]), strict=False
            ):
                if text("a version", version) not in versions:
                    versions.add(version)
                    agents[reloaded(row["name"], spec, version, rules)] = spec
                elif len(row["members"]) > 1:  # a row of one only changes its name
                    raise InputError(f"{spec} is in the row {shown(row['name'])}, and cannot leave")
    return agents


def _load_roster(roster: Any, rate: Any, rules: Rules | Games) -> dict[Agent, str]:
    """The agents under the names of their rows, each with its spec."""
    listed: list[tuple[str | None, AgentLike, str]]  # with where each comes from, for messages
    if isinstance(roster, str | os.PathLike):
        lines = read_roster(as_path("the roster", roster))
        listed = [(line.name, line.spec, f"line {line.number} of {roster}: ") for line in lines]
    else:
        listed = [(name, agent, "") for name, agent in _named(roster)]
    added = _named([] if rate is None else rate)
    if clash := {name for name, _ in added if name} & {name for name, *_ in listed}:
        raise InputError(f"the roster already has a row named {shown(min(clash))}")
    listed += [(name, agent, "") for name, agent in added]
    if len(listed) > MAX_AGENTS:
        raise InputError(f"a leaderboard has at most {MAX_AGENTS} agents, not {len(listed)}")

    agents: dict[Agent, str] = {}
    for name, source, place in listed:
        with prefixed(place):
            agent = load(source, rules)
        if (name or agent.name) == "greedy" and agent.version != ANCHOR:
            raise InputError(f"{place}the name greedy is that of the built-in, which is rated 0")
        if twin := next((each for each in agents if each.version == agent.version), None):
            raise InputError(f"{place}{name or agent.name} is the same agent as {twin.name}")
        # Repeated names are numbered, or two objects of a class would share a row.
        names = itertools.chain([agent.name], (f"{agent.name} ({n})" for n in itertools.count(2)))
        free = next(each for each in names if all(each != other.name for other in agents))
        agents[dataclasses.replace(agent, name=name or free)] = agent.name
    if all(agent.version != ANCHOR for agent in agents):
        agents[load("greedy")] = "greedy"
    if len({agent.name for agent in agents}) < 2:
        raise InputError("a leaderboard needs a row beside that of greedy")
    return agents


def _named(agents: Any) -> list[tuple[str | None, AgentLike]]:
    if not isinstance(agents, Mapping):
        return [(None, agent) for agent in as_list(agents)]
    for name in agents:
        check_name(name)
    return [(name, agent) for name, members in agents.items() for agent in as_list(members)]
