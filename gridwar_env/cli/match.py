"""Play two agents against each other, on each seed from both seats."""

import dataclasses
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Annotated

import tyro

from gridwar_env.cli.output import Switch, print_json, progress_bar
from gridwar_env.core.batch import Rules
from gridwar_env.evaluation.match import MatchResult, play_match


@dataclasses.dataclass(frozen=True)
class _Arguments:
    a: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="A")]
    """The agent from whose side the results are told. `gridwar agents` lists the spellings."""
    b: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="B")]
    """Its opponent."""
    games: int = 200
    """An even number: half as many seeds, each played from both seats."""
    size: int = 8
    """The side of the board."""
    max_rounds: int = 100
    """The round limit."""
    tiebreak: str | None = None
    """'territory' gives a game at the round limit to the player with more cells."""
    seed: int = 0
    """Fixes the games, and the agents' random choices."""
    json: Switch = False
    """Print one JSON object."""


def run(arguments: Sequence[str]) -> int:
    given = tyro.cli(_Arguments, args=arguments, prog="gridwar match", description=__doc__)
    rules = Rules(given.size, given.max_rounds, given.tiebreak)
    # What a user's agent prints must not end up in the JSON.
    with progress_bar() as bar, redirect_stdout(sys.stderr):
        task = bar.add_task("Playing", total=given.games)
        result = play_match(
            given.a,
            given.b,
            given.games,
            given.seed,
            rules,
            on_progress=lambda games: bar.advance(task, games),
        )
    if given.json:
        print_json(dataclasses.asdict(result))
    else:
        print(_summary(result))
    return 0


def _summary(result: MatchResult) -> str:
    a, b = result.agents
    size = result.rules.size
    endings = (f"{count} {name.replace('_', ' ')}" for name, count in result.endings.items())
    lines = {
        "Result": f"{result.wins} wins, {result.draws} draws, {result.losses} losses",
        "Score": "{:.1%} (95% interval {:.1%} to {:.1%})".format(
            result.score, *result.score_interval
        ),
        "Contrast": "{:+.2f} (95% interval {:+.2f} to {:+.2f})".format(
            result.contrast, *result.contrast_interval
        ),
        "Endings": ", ".join(endings),
        "ms a move": "{:.2g} against {:.2g}".format(*result.ms_per_move),
    }
    title = f"{a} against {b}: {result.games} games on {size}x{size}, seed {result.seed}"
    return "\n".join([title, *(f"  {name:<10} {text}" for name, text in lines.items())])
