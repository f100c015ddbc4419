"""Time GridWar and its peers in one run, and print Markdown tables."""

import platform
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, get_args

import bot_costs
import footprint
import growth
import own_code
import tyro
from loops import (
    BATCH,
    aec_loop,
    bare_copy,
    batch_loop,
    batch_steps,
    level_loop,
    started,
    vector_loop,
)
from match_speed import match_loops
from plot import Rates, plot_peers
from timing import CAN_PIN, Subject, on_cores, steps_per_second

import gridwar_env as gw
from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.checks import MissingExtraError, needs_extra

Part = Literal[
    "peers",
    "own",
    "rules",
    "copy",
    "threads",
    "growth",
    "training",
    "bots",
    "match",
    "teams",
    "levels",
    "footprint",
]
RANGES = {
    "attacker_break": (0.3, 0.95),
    "defender_break": (0.1, 0.9),
    "defender_strength": (0.25, 4),
    "reinforcement": (0.1, 10),
}
THREADED = (BATCH, 16_384)


def print_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = list(header)
    for row in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def compare(title: str, subjects: list[Subject], seconds: float, unit: str = "Steps/s") -> Rates:
    rates = list(zip(subjects, steps_per_second(subjects, seconds), strict=True))
    header = [title, unit, "First row ÷ this row"]
    rows = [[each.name, f"{rate:,.0f}", f"{rates[0][1] / rate:.2f}×"] for each, rate in rates]
    if len({each.observation_bytes for each in subjects}) > 1:
        header.append("Observation")
        for row, each in zip(rows, subjects, strict=True):
            row.append(f"{each.observation_bytes:,} B")
    print_table(header, rows)
    return rates


def report_peers(seconds: float, plot: Path | None) -> None:
    import peers

    singles = [
        aec_loop("GridWar AEC loop", gw.env()),
        peers.open_spiel_go("OpenSpiel Go 9×9, as an array", as_list=False),
        peers.open_spiel_go("OpenSpiel Go 9×9, as a list", as_list=True),
        peers.connect_four("PettingZoo connect four"),
        peers.generals_bots("generals-bots 2.5, 8×8"),
    ]
    batches = [
        batch_loop("GridWar `BatchEnv`"),
        batch_loop("GridWar `BatchEnv`, local-v1", observation="local-v1"),
        vector_loop("`GridWar-v1` against `greedy`", "greedy"),
        peers.pgx_batch("pgx Connect Four", "connect_four"),
        peers.pgx_batch("pgx Othello 8×8", "othello"),
    ]
    tables = {"One game": singles, f"{BATCH:,} games": batches}
    rates = {title: compare(title, subjects, seconds) for title, subjects in tables.items()}
    if plot:
        plot_peers(rates, plot)


def report_own_code(seconds: float) -> None:
    import peers

    envs = {"`GridWar-v1` against `greedy`": "GridWar-v1", "CartPole": "CartPole-v1"}
    tables = {
        "`gymnasium.make`": [own_code.single_env(*each) for each in envs.items()],
        "`make_vec`, 8 envs": [own_code.vector_env(*each, 8) for each in envs.items()],
        **own_code.tree_calls(peers.go_9x9()),
        **own_code.batches(),
    }
    for title, subjects in tables.items():
        compare(title, subjects, seconds, "Per second")


def report_rules(seconds: float) -> None:
    cases: dict[str, dict[str, Any]] = {
        "The defaults": {},
        "Terrain and ranges": {"terrain": 0.2, **RANGES},
        **{f"`{kind}`": {"observation": kind} for kind in ("board", "local", "local-v1")},
    }
    loops = [batch_loop(name, **options) for name, options in cases.items()]
    compare(f"`BatchEnv({BATCH})`", loops, seconds)


def report_copy(seconds: float) -> None:
    subjects = [bare_copy("A bare copy of its output"), batch_steps("`step`", started(BATCH))]
    compare(f"`BatchEnv({BATCH})`", subjects, seconds)


def report_threads(seconds: float) -> None:
    rows = []
    with on_cores(2):
        for games in THREADED:
            envs = [started(games, threads=threads) for threads in (1, 2)]
            one, two = steps_per_second([batch_steps("", env) for env in envs], seconds)
            rows.append((f"{games:,} games", f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}×"))
    print_table(("Steps/s", "One thread", "`threads=2`", "Ratio"), rows)


def report_growth(seconds: float) -> None:
    def row(name: str, small: float, large: float) -> tuple[str, ...]:
        return name, f"{small:,.0f}", f"{large:,.0f}", f"{large / small:.1f}×"

    def nanoseconds(subjects: Iterable[Subject]) -> list[float]:
        return [1e9 / rate for rate in steps_per_second(list(subjects), seconds)]

    sizes = (8, 100)
    rows = [
        row(
            f"An activation by `{name}`",
            *nanoseconds(growth.whole_games(name, choose, size) for size in sizes),
        )
        for name, choose in growth.BOTS.items()
    ]
    local = nanoseconds(growth.local_steps("", size) for size in sizes)
    print_table(
        ("ns", "8×8", "100×100", "Ratio"), [*rows, row("A step, local observation", *local)]
    )

    counts = (256, 2560)
    each = nanoseconds(batch_steps("", started(games)) for games in counts)
    rows = [
        row("µs", *(games * cost / 1000 for games, cost in zip(counts, each, strict=True))),
        row("kB at the peak", *(footprint.batch_bytes(games)[1] / 1000 for games in counts)),
    ]
    print_table(("One call of `step`", "256 games", "2,560 games", "Ratio"), rows)


def report_training(seconds: float) -> None:
    with needs_extra("train", "timing a training run"):
        import training_share

    shares, rate = training_share.shares()
    rows = [(part, f"{share:.1%}") for part, share in shares.items()]
    print_table((f"`ppo`, at {rate:,.0f} steps/s", "Share of the time"), rows)


def report_bots(seconds: float) -> None:
    rows = []
    for name in BUILT_INS:
        small, large = (bot_costs.microseconds_per_move(name, size, seconds) for size in (8, 100))
        rows.append((f"`{name}`", f"{small:,.2f}", f"{large:,.2f}", f"{large / small:.1f}×"))
    print_table(("µs a move", "8×8", "100×100", "Ratio"), rows)
    opponents = ("random", "greedy", "front_goal", "scenario", "allocator", "sector")
    loops = [vector_loop(f"`{name}`", name) for name in opponents]
    compare(f"`GridWar-v1`, {BATCH:,} games, against", loops, seconds)
    built, milliseconds = bot_costs.allocations(seconds)
    print(f"{built:,} allocations of 8 attackers on 3 targets: {milliseconds:.3f} ms\n")


def report_match(seconds: float) -> None:
    compare("`front_goal` against `greedy`, 200 games", match_loops(), seconds, "Games/s")


def report_teams(seconds: float) -> None:
    import team_speed

    subjects = [
        *(
            team_speed.team_env(f"`TeamEnv` against `{name}`", name)
            for name in ("random", "greedy")
        ),
        team_speed.magent_battle("MAgent2 battle"),
        *(team_speed.smax(f"SMAX {name}", name) for name in ("3m", "3s5z")),
    ]
    compare("Teams", subjects, seconds, "Decisions/s")


def report_levels(seconds: float) -> None:
    ways = {"Drawn by the env": None, "Chosen by index": "index", "Chosen as games": "game"}
    for title, opponent in (("`BatchEnv`", None), ("`GridWar-v1` against `greedy`", "greedy")):
        loops = [level_loop(*each, opponent) for each in ways.items()]
        compare(f"Levels in {title}, {BATCH:,} games", loops, seconds)


def report_footprint(seconds: float) -> None:
    rows = {
        "State of one 8×8 game": f"{footprint.batch_bytes(BATCH)[0] / BATCH:,.0f} B",
        "Memory gained over ten million steps": f"{footprint.growth_in_bytes(10**7):,} B",
    }
    print_table(("Footprint", "Measured"), rows.items())


def main(
    parts: tuple[Part, ...] = get_args(Part), seconds: float = 3.0, plot: Path | None = None
) -> None:
    """Run the benchmark.

    Args:
        parts: The tables to print. 'peers', 'own' and 'teams' need what `make benchmark` installs.
        seconds: How long each row is timed.
        plot: Where to save the picture of 'peers'.
    """
    if not CAN_PIN:
        print("This system cannot pin a process to one core, so JAX may use several.\n")
    versions = (f"{name} {metadata.version(name)}" for name in ("gridwar", "numba", "numpy"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {', '.join(versions)}\n")
    reports = {
        "peers": lambda seconds: report_peers(seconds, plot),
        "own": report_own_code,
        "rules": report_rules,
        "copy": report_copy,
        "threads": report_threads,
        "growth": report_growth,
        "training": report_training,
        "bots": report_bots,
        "match": report_match,
        "teams": report_teams,
        "levels": report_levels,
        "footprint": report_footprint,
    }
    with on_cores(1):
        for part in parts:
            reports[part](seconds)


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except MissingExtraError as error:
        sys.exit(str(error))
