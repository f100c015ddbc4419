"""Watch two agents in the browser, or play one yourself."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

import tyro

from gridwar_env.cli.groups import expanded
from gridwar_env.cli.parsing import parse, refuse_repeats
from gridwar_env.cli.viewing import Serving, view


@dataclasses.dataclass(frozen=True)
class _Arguments(Serving):
    agents: Annotated[
        tyro.conf.Positional[tuple[str, ...]], tyro.conf.arg(metavar="[AGENT ...]")
    ] = ()
    """Agents to offer beside the built-in ones. The first two start as Left and Right."""
    map: tuple[str, ...] = ()
    """Map files to offer beside the shipped maps. The page starts with the first."""


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "play", __doc__)
    refuse_repeats(arguments, "map")
    return view(expanded(given.agents), given.map, None, given)
