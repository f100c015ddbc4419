"""PPO from chosen start positions, with an observation of one's own. It needs the `train` extra.

python examples/start_positions.py
gridwar leaderboard --rate examples/start_positions.py:Agent
"""

import gymnasium
import numpy as np
import torch
import tyro
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv, as_agent

PATH = "runs/start-positions.zip"
REACH = 2
SIDE = 2 * REACH + 1


def window(games: gw.GameBatch, players: NDArray[np.int8]) -> NDArray[np.float32]:
    """Six planes round the active cell, turned so that the enemy's home is on the right."""
    own, units = games.owner == players[:, None, None], np.sqrt(games.units) / 2
    planes = np.stack([own, ~own, own * units, ~own * units, games.supplied, games.pending], -1)
    padded = np.pad(planes.astype(np.float32), [(0, 0), (REACH, REACH), (REACH, REACH), (0, 0)])
    rows, cols = games.active.T[:, :, None] + np.arange(SIDE)
    cols = np.where(players[:, None] == 1, cols[:, ::-1], cols)  # as player 1's actions are
    return padded[np.arange(len(games))[:, None, None], rows[:, :, None], cols[:, None, :]]


ENCODER = gw.Encoder(window, gymnasium.spaces.Box(0, np.inf, (SIDE, SIDE, 6)))


def positions(moves: int, seed: int) -> gw.GameBatch:
    """Games that `greedy` has played against itself for a while."""
    games = gw.GameBatch(1024, seed=seed)
    games.play_out("greedy", seed, moves)
    return games[~games.over]


def Agent(path: str = PATH) -> gw.BatchAgent:
    """Loading a .zip unpickles it, so load only your own."""
    torch.set_num_threads(1)
    return as_agent(MaskablePPO.load(path, device="cpu"), ENCODER)


def main(steps: int = 600_000, games: int = 200, seed: int = 10_000, path: str = PATH) -> None:
    """Train for `steps` on each of three stages, the last of which is the usual start."""
    torch.set_num_threads(1)
    envs = GridWarVecEnv(128, "random", observation=ENCODER, strict=True)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=1024,
        n_epochs=2,
        learning_rate=1e-3,
        gamma=0.98,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )
    # A reverse curriculum: first the middle game, where the fights are, then ever earlier.
    for start in (positions(400, seed), positions(150, seed), None):
        envs.set_start(start)
        model.learn(steps)  # it resets the envs
    model.save(path)
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
