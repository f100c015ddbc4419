"""Plain MaskablePPO through `gymnasium.make`. It needs the `train` extra.

python examples/maskable_ppo.py
gridwar leaderboard --rate examples/maskable_ppo.py:Agent
"""

import gymnasium
import torch
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import gridwar_env as gw

PATH = "runs/maskable-ppo.zip"


class Agent:
    """Loading a .zip unpickles it, so load only your own."""

    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.model = MaskablePPO.load(path, device="cpu")

    def act(self, game: gw.Game) -> gw.Move:
        observation, mask = gw.observe(game)
        action, _ = self.model.predict(observation, action_masks=mask, deterministic=True)
        return gw.to_move(game, action.item())


def main(steps: int = 400_000, games: int = 200, seed: int = 1000, path: str = PATH) -> None:
    torch.set_num_threads(1)
    # This is the usual way. `gridwar_env.sb3.GridWarVecEnv` in its place is several times as fast.
    envs = make_vec_env(
        lambda: gymnasium.make("gridwar_env:GridWarLocal-v0", opponent="greedy", strict=True), 32
    )
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=128,
        batch_size=512,
        n_epochs=3,
        learning_rate=lambda left: 1e-3 * left,
        gamma=0.98,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )
    model.learn(steps).save(path)
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
