"""On 100x100: a move under fog, with memory and without, and a short run of each method."""

import subprocess
import sys
import tempfile
import time

import psutil
import tyro

import gridwar_env as gw
from gridwar_env.tables import Table

RUNS = [(method, fog) for method in ("td", "ppo", "league", "distill") for fog in ("none", "1")]
AGENTS = ("greedy", "front_goal", "scenario", "allocator", "sector", "champion", "champion-v2")
GAMES, ROUNDS, REPEATS = 16, 4, 3


def run(method: str, fog: str, out: str) -> tuple[str, ...]:
    flags = f"train --size 100 --minutes 0.5 --method {method} --fog {fog} --out {out}"
    began, peak = time.monotonic(), 0
    with psutil.Popen(
        [sys.executable, "-m", "gridwar_env", *flags.split()], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    seconds = time.monotonic() - began
    if process.returncode:
        raise RuntimeError(f"gridwar {flags} failed")
    gw.make_agent(out).act(gw.Game(size=100))
    return method, fog, f"{seconds:.0f}", f"{peak / 1e9:.2f}"


def seconds_a_move(start: gw.GameBatch, agent: str, moves: int) -> float:
    """The agent's move with the engine's, and under fog with both players' trackers."""
    seconds = []
    for _ in range(REPEATS):
        games, began = start.copy(), time.process_time()
        games.play_out(agent, moves=moves)
        seconds.append(time.process_time() - began)
    return min(seconds) / moves / len(start)


def fog_costs() -> Table:
    clear = gw.GameBatch(GAMES, 0, size=100)
    clear.play_out("greedy", moves=20 * 100**2)  # so that the front is ragged
    rows = []
    for name in AGENTS:
        moves = 2000 if name.startswith("champion") else ROUNDS * 100**2
        few = moves if name == "greedy" else 200  # the others guess the whole board for each move
        usual = seconds_a_move(clear, name, moves)
        ratios = [
            seconds_a_move(clear.replace(fog=fog), f"{name}:memory={memory}", count) / usual
            for fog, memory, count in (
                ("blind", True, moves),
                (1, True, moves),
                ("blind", False, few),
            )
        ]
        rows.append((name, f"{1e6 * usual:.2g}", *(f"{ratio:.1f}×" for ratio in ratios)))
    columns = "Agent", "µs without fog", "Blind, memory", "fog=1, memory", "Blind, no memory"
    return Table(columns, rows)


def main(training: bool = True) -> None:
    print(fog_costs().markdown(), flush=True)
    if training:
        with tempfile.TemporaryDirectory() as folder:
            rows = [run(method, fog, f"{folder}/{method}-{fog}") for method, fog in RUNS]
        print(Table(("Method", "Fog", "Seconds in all", "GB at the peak"), rows).markdown())


if __name__ == "__main__":
    tyro.cli(main)
