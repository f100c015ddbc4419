"""Rate agents by a round robin: your own roster, or your agent against the published one."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.agents.load import AgentLike
from gridwar_env.checks import InputError
from gridwar_env.cli.groups import expanded
from gridwar_env.cli.output import Playing, play_and_report
from gridwar_env.cli.parsing import parse
from gridwar_env.evaluation.leaderboard import LeaderboardOptions, leaderboard
from gridwar_env.evaluation.reports.leaderboard import leaderboard_report
from gridwar_env.options import option, option_of


@dataclass(frozen=True)
class _Arguments(Playing, LeaderboardOptions):
    roster: Annotated[tyro.conf.Positional[Path | None], tyro.conf.arg(metavar="ROSTER")] = option(
        None, "A file with an agent on each line. By default the published roster."
    )
    _: KW_ONLY
    rate: Annotated[
        tuple[tuple[str, ...], ...],
        tyro.conf.UseAppendAction,
        tyro.conf.arg(metavar="AGENT [AGENT ...]"),
    ] = option_of(LeaderboardOptions, "rate", default=())  # type: ignore[assignment]
    name: str | None = option(None, "Show the agents of --rate as one row of this name.")


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "leaderboard", __doc__)
    if given.name is not None and not given.rate:
        raise InputError("--name names the agents of --rate, and there are none")
    if not all(given.rate):
        raise InputError("--rate needs an agent, as in: gridwar leaderboard --rate runs/demo")
    agents: list[AgentLike] = [agent for flag in given.rate for agent in expanded(flag)]
    rate = agents if given.name is None else {given.name: agents}
    return play_and_report(leaderboard, leaderboard_report, given, roster=given.roster, rate=rate)
