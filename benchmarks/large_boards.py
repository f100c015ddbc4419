"""On 100x100: a short run of each training method, and a move of `greedy` under fog."""

import subprocess
import sys
import tempfile
import time

import psutil

import gridwar_env as gw
from gridwar_env.tables import Table

RUNS = [(method, fog) for method in ("ppo", "league", "distill") for fog in ("none", "1")]
RUNS += [("td", "none")]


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


def greedy_costs() -> Table:
    costs = {
        fog: gw.match("greedy", "greedy", games=2, size=100, fog=fog).ms_per_move[0]
        for fog in (None, 1, "blind")
    }
    rows = [
        (fog, f"{1000 * cost:.2f}", f"{cost / costs[None]:.1f}×") for fog, cost in costs.items()
    ]
    return Table(("Fog", "µs a move of greedy", "Ratio"), rows)


if __name__ == "__main__":
    print(greedy_costs().markdown(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        rows = [run(method, fog, f"{folder}/{method}-{fog}") for method, fog in RUNS]
    print(Table(("Method", "Fog", "Seconds in all", "GB at the peak"), rows).markdown())
