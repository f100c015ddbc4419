"""A match between two agents."""

from dataclasses import KW_ONLY, dataclass

from gridwar_env.agents.load import AgentLike, load
from gridwar_env.checks import InputError, flag, positive_number
from gridwar_env.evaluation.pairing import Match, Pairing
from gridwar_env.evaluation.reports.report import warn_of_forfeits
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import Setup, Watched
from gridwar_env.evaluation.stats.promotion import DEFAULT_BUDGET_MS
from gridwar_env.evaluation.stats.sequential import (
    DEFAULT_ELO,
    Sequential,
    checked_hypotheses,
    sequential_test,
)
from gridwar_env.evaluation.stats.summary import MatchResult, earned, summarise
from gridwar_env.files import PathLike, as_path
from gridwar_env.options import option, required, takes
from gridwar_env.replays.recorder import ReplayFolder

_FIRST_PAIRS = 8  # the SPRT's smallest batch. A batch is otherwise a quarter of the pairs so far.


@dataclass(frozen=True)
class MatchOptions(Watched, Setup):
    a: AgentLike = required("The challenger, from whose side the result is told.")
    b: AgentLike = required("The reference agent.")
    _: KW_ONLY
    records: PathLike | None = option(
        None, "A file of games. Its games are not played again, and new games are added to it."
    )
    replays: PathLike | None = option(None, "A folder in which to save each game that is played.")
    budget_ms: float = option(
        DEFAULT_BUDGET_MS, "The challenger is promoted only if its mean move takes at most this."
    )
    sequential: bool = option(
        False, "Stop as soon as a sequential probability ratio test (SPRT) has an answer."
    )
    elo: tuple[float, float] = option(
        DEFAULT_ELO, "The challenger's two leads, in Elo, between which that test decides."
    )


@takes(MatchOptions)
def match(options: MatchOptions) -> MatchResult:
    """Play two agents against each other, on each seed from both seats.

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
    setup, records, replays = Setup.of(options.given(Setup)), options.records, options.replays
    budget_ms = positive_number("budget_ms", options.budget_ms, 1e9)
    sequential, elo = flag("sequential", options.sequential), checked_hypotheses(options.elo)
    if elo != DEFAULT_ELO and not sequential:
        raise InputError("elo does nothing without sequential, the test that decides between them")
    if sequential and "budget_ms" in options.given():
        raise InputError("budget_ms does nothing with sequential, which promotes nobody")
    path = None if records is None else as_path("records", records)
    pairing = Pairing((load(options.a, setup.boards), load(options.b, setup.boards)), setup)
    if setup.resume and not path:
        raise InputError("resume needs the records of the stopped match")
    folder = None if replays is None else ReplayFolder(replays, resumes=records is not None)
    with Schedule({setup: path}, pairing.agents, options.progress, folder) as schedule:
        played, test = (
            _play_until_settled(schedule, pairing, elo)
            if sequential
            else (schedule.play([pairing])[0], None)
        )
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
