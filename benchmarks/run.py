"""Time GridWar and its peers in one run, on one core, and print Markdown tables."""

import os
import platform
import sys
from collections.abc import Iterable
from importlib import metadata
from typing import Literal, get_args

import bot_costs
import footprint
import tyro
from loops import aec_loop, batch_loop, vector_loop
from match_speed import match_loops
from timing import Subject, steps_per_second

import gridwar_env as gw
from gridwar_env.bots.registry import BUILT_INS
from gridwar_env.checks import MissingExtraError

Part = Literal["peers", "bots", "match", "footprint"]


def print_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = list(header)
    for row in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def compare(title: str, subjects: list[Subject], seconds: float) -> None:
    """The ratios are to the last subject."""
    rates = steps_per_second(subjects, seconds)
    yardstick = rates[subjects[-1].name]
    rows = [
        (name, f"{rate:,.0f}", f"{rate / yardstick:.2f}×", f"{subject.observation_bytes:,} B")
        for subject, (name, rate) in zip(subjects, rates.items(), strict=True)
    ]
    print_table((title, "Steps/s", "Ratio", "Observation"), rows)


def report_peers(seconds: float) -> None:
    import peers

    singles = [
        aec_loop("GridWar AEC loop", gw.env()),
        peers.open_spiel_go("OpenSpiel Go 9×9"),
        peers.connect_four("PettingZoo connect four"),
    ]
    compare("One game", singles, seconds)
    batches = [
        batch_loop("GridWar `BatchEnv`"),
        batch_loop("GridWar `BatchEnv`, local observation", observation="local"),
        vector_loop("`GridWarLocal-v0` vector env against `greedy`", "greedy"),
        peers.pgx_batch("pgx Connect Four", "connect_four"),
        peers.pgx_batch("pgx Othello 8×8", "othello"),
    ]
    compare("1,024 games", batches, seconds)


def report_bots(seconds: float) -> None:
    rows = []
    for name in BUILT_INS:
        small, large = (bot_costs.microseconds_per_move(name, size, seconds) for size in (8, 100))
        rows.append((f"`{name}`", f"{small:,.2f}", f"{large:,.2f}", f"{large / small:.1f}×"))
    print_table(("µs a move", "8×8", "100×100", "Ratio"), rows)
    opponents = ("greedy", "front_goal", "scenario", "allocator", "sector", "random")
    loops = [vector_loop(f"`{name}`", name, "GridWar-v0") for name in opponents]
    compare("`GridWar-v0`, 1,024 games, against", loops, seconds)
    built, milliseconds = bot_costs.allocations(seconds)
    print(f"{built:,} allocations of 8 attackers on 3 targets: {milliseconds:.3f} ms\n")


def report_match(seconds: float) -> None:
    rates = steps_per_second(match_loops(), seconds)
    bare = list(rates.values())[-1]
    rows = [(name, f"{rate:,.0f}", f"{rate / bare:.2f}×") for name, rate in rates.items()]
    print_table(("`front_goal` against `greedy`, 200 games", "Games/s", "Ratio"), rows)


def report_footprint(seconds: float) -> None:
    cold, warm = footprint.seconds_to_first_step()
    rows = {
        "State of one 8×8 game": f"{footprint.bytes_per_game():,.0f} B",
        "Memory gained over ten million steps": f"{footprint.growth_in_bytes(10**7):,} B",
        "Import to first step, compiling": f"{cold:.1f} s",
        "Import to first step, cached": f"{warm:.1f} s",
    }
    print_table(("Footprint", "Measured"), rows.items())


def main(parts: tuple[Part, ...] = get_args(Part), seconds: float = 3.0) -> None:
    """Run the benchmark.

    Args:
        parts: The tables to print. Only 'peers' needs the `peers` extra.
        seconds: How long each row is timed.
    """
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    else:
        print("This system cannot pin a process to one core, so JAX may use several.\n")
    versions = (f"{name} {metadata.version(name)}" for name in ("gridwar", "numba", "numpy"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {', '.join(versions)}\n")
    reports = {
        "peers": report_peers,
        "bots": report_bots,
        "match": report_match,
        "footprint": report_footprint,
    }
    for part in parts:
        reports[part](seconds)


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except MissingExtraError as error:
        sys.exit(str(error))
