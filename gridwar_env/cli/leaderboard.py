"""Rate agents by a round robin: your own roster, or your agent against the published one."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.agents.load import AgentLike
from gridwar_env.checks import InputError
from gridwar_env.cli.output import Switch, out_folder, playing, print_result
from gridwar_env.cli.parsing import SetupFlags, given_options, parse
from gridwar_env.evaluation.leaderboard import leaderboard
from gridwar_env.evaluation.reports.leaderboard import leaderboard_report
from gridwar_env.evaluation.setup import Setup


@dataclasses.dataclass(frozen=True)
class _Arguments:
    roster: Annotated[tyro.conf.Positional[Path | None], tyro.conf.arg(metavar="ROSTER")] = None
    """A file with an agent on each line. By default the published roster, with its stored games."""
    rate: Annotated[
        tuple[tuple[str, ...], ...],
        tyro.conf.UseAppendAction,
        tyro.conf.arg(metavar="AGENT [AGENT ...]"),
    ] = ()
    """Agents to add to the roster."""
    name: str | None = None
    """Show the agents of --rate as one row of this name, such as the training seeds of a method."""
    out: Path | None = None
    """The folder for the records and reports. By default, runs/leaderboard-DATE-TIME."""
    json: Switch = False
    """Print one JSON object."""
    setup: SetupFlags = dataclasses.field(default_factory=Setup)


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "leaderboard", __doc__)
    if given.name is not None and not given.rate:
        raise InputError("--name names the agents of --rate, and there are none")
    if not all(given.rate):
        raise InputError("--rate needs an agent, as in: gridwar leaderboard --rate runs/demo")
    agents: list[AgentLike] = [agent for flag in given.rate for agent in flag]
    with out_folder(given.out, "leaderboard-", given.setup.resume) as out, playing(out) as progress:
        board = leaderboard(
            given.roster,
            rate=agents if given.name is None else {given.name: agents},
            out=out,
            progress=progress,
            **given_options(given.setup, arguments),
        )
    return print_result(board, None if given.json else leaderboard_report(board), out)
