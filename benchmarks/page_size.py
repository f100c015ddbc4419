"""The size of a replay's page, and the time to write it: `python -m benchmarks.page_size`."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import gridwar_env as gw


class Splitter:
    """Random moves with random shares, which leave the least to compress."""

    fractions = (0.3, 0.55, 0.8, 1.0)

    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)

    def act_batch(self, games: gw.GameBatch, env_ids: Any) -> Any:
        return self.rng.integers(1 + 4 * len(self.fractions), size=len(games))


GAMES: dict[str, tuple[Any, Any, dict[str, Any]]] = {
    "champion against expectimax": ("champion", "expectimax", {}),
    "random moves": ("random", "random", {}),
    "greedy against front_goal": ("greedy", "front_goal", {"size": 100}),
    "random shares, fog and terrain": (
        Splitter(),
        Splitter(),
        {"size": 100, "fog": 2, "terrain": 0.1, "reinforcement": 100},
    ),
}


def main() -> None:
    for name, (one, other, rules) in GAMES.items():
        with tempfile.TemporaryDirectory() as folder:
            gw.match(one, other, games=2, seed=0, replays=folder, **rules)
            replay, page = gw.Replay.load(min(Path(folder).iterdir())), Path(folder, "game.html")
            gw.Replay(replay.game(0), []).save_html(page)  # compiles
            began = time.perf_counter()
            replay.save_html(page)
            seconds, size = time.perf_counter() - began, page.stat().st_size
        print(f"{name}: {len(replay):,} moves, {size / 1000:,.0f} kB, in {seconds:.2f} s")


if __name__ == "__main__":
    main()
