"""Watch two agents in the browser, or play one yourself."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

import tyro

from gridwar_env.cli.viewing import Serving, view


@dataclasses.dataclass(frozen=True)
class _Arguments:
    agents: Annotated[
        tyro.conf.Positional[tuple[str, ...]], tyro.conf.arg(metavar="[AGENT ...]")
    ] = ()
    """Agents to offer beside the built-in ones. The first two start as Left and Right."""
    serving: tyro.conf.OmitArgPrefixes[Serving] = dataclasses.field(default_factory=Serving)


def run(arguments: Sequence[str]) -> int:
    given = tyro.cli(_Arguments, args=arguments, prog="gridwar play", description=__doc__)
    return view(given.agents, None, given.serving)
