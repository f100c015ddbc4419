"""Run an earlier commit's benchmark and today's in turns, and print today's speed as a ratio."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tyro

ROOT = Path(__file__).parent.parent
PARTS = ("peers", "copy", "threads", "growth", "training", "bots", "match", "footprint")
_NUMBER = re.compile(r"([0-9][0-9,.]*)( B| s)?")  # a ratio or a share is no measurement


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
        yield Path(folder)


def speeds(tree: Path, part: str, seconds: float) -> Iterator[tuple[str, float]]:
    """Each figure that a part prints, turned so that more is better."""
    command = [sys.executable, "benchmarks/run.py", "--parts", part, "--seconds", str(seconds)]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    for table in subprocess.check_output(command, cwd=tree, env=environment, text=True).split(
        "\n\n"
    ):
        if rate := re.search(r"(`train.py`), at ([0-9,]+)", table):
            yield rate[1], float(rate[2].replace(",", ""))
        if cost := re.search(r"(allocations) of .*: ([0-9.]+) ms", table):
            yield cost[1], 1 / float(cost[2])
        header, *rows = (line.strip("| ").split(" | ") for line in table.splitlines() or [""])
        is_rate = any(cell.endswith("/s") for cell in header)
        for name, *cells in rows:
            for column, cell in zip(header[1:], cells, strict=True):
                number = column != "Observation" and _NUMBER.fullmatch(cell)
                if number and (value := float(number[1].replace(",", ""))):
                    yield f"{header[0]}: {name}, {column}", value if is_rate else 1 / value


def main(
    commit: str, /, parts: tuple[str, ...] = PARTS, turns: int = 3, seconds: float = 1.0
) -> None:
    """Compare this checkout with a commit. Above 1, today's code is faster or smaller.

    Args:
        commit: The earlier one.
        parts: The parts of `run.py` to compare.
        turns: How often each side runs. The median of the turns' ratios counts.
        seconds: How long each row is timed in a turn.
    """
    print("| Figure | Today's speed |\n| --- | --- |")
    with checked_out(commit) as earlier:
        for part in parts:
            ratios = defaultdict(list)
            for _ in range(turns):
                then, now = (dict(speeds(tree, part, seconds)) for tree in (earlier, ROOT))
                for name in filter(now.__contains__, then):
                    ratios[name].append(now[name] / then[name])
            for name, each in ratios.items():
                print(f"| {name} | {statistics.median(each):.2f}× |", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
