"""How long a new process takes to its first result, beside an earlier commit, in turns."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tyro
from against_commit import ROOT, checked_out

_README = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[0]
_MATCH = "import gridwar_env as gw; gw.match('champion-v1', 'planner', games=2)"
_UPDATE = """
import os, gridwar_env as gw
gw.train("run", method="td", callback=lambda _: os._exit(0))
"""
_HELP = "from gridwar_env.cli import main; main(['--help'])"
CASES = {  # the code, and whether it finds the cache of the case before it
    "The README's first example": (_README, False),
    "The same, cached": (_README, True),
    "A match of two games, `champion-v1` against `planner`": (_MATCH, False),
    "The first update of `td`": (_UPDATE, False),
    "`gridwar --help`": (_HELP, True),
}


def seconds(tree: Path, code: str, cache: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(tree), "NUMBA_CACHE_DIR": cache}
    with tempfile.TemporaryDirectory() as folder:
        began, command = time.perf_counter(), [sys.executable, "-c", code]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - began


def main(commit: str, /, turns: int = 3) -> None:
    """Print the median times.

    Args:
        commit: The earlier one.
        turns: How often each side runs each case. A case with a cache runs five times as often.
    """
    print(f"| Time to the end of | {commit} | Today | Ratio |\n| --- | --- | --- | --- |")
    with checked_out(commit) as earlier, tempfile.TemporaryDirectory() as caches:
        trees, cache = (earlier, ROOT), ""
        for tree in trees:  # as pip does
            subprocess.run(
                [sys.executable, "-m", "compileall", "-q", tree / "gridwar_env"], check=True
            )
        for name, (code, is_cached) in CASES.items():
            times = []
            for _ in range(5 * turns if is_cached else turns):
                cache = cache if is_cached else tempfile.mkdtemp(dir=caches)
                times.append([seconds(tree, code, cache) for tree in trees])
            then, now = map(statistics.median, zip(*times, strict=True))
            print(f"| {name} | {then:.2f} s | {now:.2f} s | {now / then:.2f} |", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
