"""MaskablePPO with its default settings on `GridWar-v1` with its own. It needs the `train` extra.

python examples/maskable_ppo.py
gridwar leaderboard --rate examples/maskable_ppo.py:Agent
"""

import time

import gymnasium
import torch
import tyro
from sb3_contrib import MaskablePPO

import gridwar_env as gw
from gridwar_env.sb3 import ActiveCellExtractor, as_agent

PATH = "runs/maskable-ppo.zip"


def Agent(path: str = PATH) -> gw.BatchAgent:
    """Loading a .zip unpickles it, so load only your own."""
    torch.set_num_threads(1)
    return as_agent(MaskablePPO.load(path, device="cpu"))


def main(minutes: float = 5, games: int = 200, seed: int = 1000, path: str = PATH) -> None:
    torch.set_num_threads(1)
    deadline = time.monotonic() + 60 * minutes
    env = gymnasium.make("gridwar_env:GridWar-v1")
    extractor = {"features_extractor_class": ActiveCellExtractor}
    model = MaskablePPO("MlpPolicy", env, policy_kwargs=extractor, seed=seed, device="cpu")
    model.learn(10**9, lambda *_: time.monotonic() < deadline).save(path)
    result = gw.match(as_agent(model), "greedy", games=games)
    print(f"After {model.num_timesteps:,} steps")
    print("Against greedy: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
