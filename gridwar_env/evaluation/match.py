"""A match between two agents."""

import os
from typing import Unpack

from gridwar_env.agents.load import AgentLike, load
from gridwar_env.checks import InputError, flag, real_number, warn
from gridwar_env.evaluation.pairing import Match, Pairing
from gridwar_env.evaluation.reports.report import warn_of_forfeits
from gridwar_env.evaluation.schedule import OnProgress, Schedule
from gridwar_env.evaluation.setup import Setup, SetupKeywords
from gridwar_env.evaluation.stats.promotion import DEFAULT_BUDGET_MS
from gridwar_env.evaluation.stats.sequential import (
    DEFAULT_ELO,
    Sequential,
    checked_hypotheses,
    sequential_test,
)
from gridwar_env.evaluation.stats.summary import MatchResult, earned, summarise
from gridwar_env.files import as_path
from gridwar_env.options import documents
from gridwar_env.replays.recorder import ReplayFolder

_FIRST_PAIRS = 8  # the SPRT's smallest batch. A batch is otherwise a quarter of the pairs so far.


@documents(Setup)
def match(
    a: AgentLike,
    b: AgentLike,
    *,
    records: str | os.PathLike[str] | None = None,
    replays: str | os.PathLike[str] | None = None,
    budget_ms: float = DEFAULT_BUDGET_MS,
    sequential: bool = False,
    elo: tuple[float, float] = DEFAULT_ELO,
    progress: OnProgress | None = None,
    **options: Unpack[SetupKeywords],
) -> MatchResult:
    """Play two agents against each other, on each seed from both seats.

    Args:
        a: The challenger, from whose side the result is told: an agent, or its spec.
        b: The reference.
        records: A file of games. Its games are not played again, and new games are added to it.
        replays: A folder in which to save each game that is played.
        budget_ms: `a` is promoted only if its mean move takes at most this many milliseconds.
        sequential: Stop as soon as a sequential probability ratio test has an answer.
        elo: The two leads of `a`, in Elo, between which that test decides.
        progress: A function that is called with the games played so far and their total.

    Returns:
        A `MatchResult`.

    Raises:
        ValueError: For a wrong option, or an agent that cannot be loaded, before any game. An
            agent that fails during a game forfeits that game.

    Example:
        >>> result = gw.match("greedy", "random", games=20)
        >>> result.wins, result.score
        (20, 1.0)
    """
    setup = Setup.of(options)
    budget_ms = real_number("budget_ms", budget_ms, 0, 1e9, above=True)
    sequential, elo = flag("sequential", sequential), checked_hypotheses(elo)
    if elo != DEFAULT_ELO and not sequential:
        raise InputError("elo does nothing without sequential, the test that decides between them")
    if sequential and budget_ms != DEFAULT_BUDGET_MS:
        warn("budget_ms does nothing with sequential, which promotes nobody")
    path = None if records is None else as_path("records", records)
    pairing, test = Pairing((load(a, setup.rules), load(b, setup.rules)), setup), None
    if setup.resume and not path:
        raise InputError("resume needs the records of the stopped match")
    folder = None if replays is None else ReplayFolder(replays, resumes=records is not None)
    with Schedule({setup: path}, pairing.agents, progress, folder) as schedule:
        if sequential:
            played, test = _play_until_settled(schedule, pairing, elo)
        else:
            (played,) = schedule.play([pairing])
    result = summarise(played, schedule.new_games, budget_ms, test)
    if result.endings["forfeit"] == result.games:
        warn_of_forfeits(result.forfeits)
    return result


def _play_until_settled(
    schedule: Schedule, pairing: Pairing, elo: tuple[float, float]
) -> tuple[Match, Sequential]:
    seeds, most = 0, pairing.setup.games // 2
    while True:
        seeds = min(seeds + max(_FIRST_PAIRS, seeds // 4), most)
        (played,) = schedule.play([pairing], seeds)
        test = sequential_test(2 * played.points(), elo, 2 * earned(played))
        if test.verdict != "undecided" or seeds == most:
            return played._replace(pairs=played.pairs[: test.pairs]), test
