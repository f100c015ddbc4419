"""Self-play on the parallel env, vectorised by SuperSuit. It needs `supersuit` and `sb3-contrib`.

python examples/supersuit_ppo.py
gridwar leaderboard --rate examples/supersuit_ppo.py:Agent
"""

from pathlib import Path
from typing import Any

import supersuit
import torch
import tyro
from safetensors.torch import load_file, save_file
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecExtractDictObs
from supersuit.vector.sb3_vector_wrapper import SB3VecEnvWrapper
from torch import Tensor, nn

import gridwar_env as gw

PATH = "runs/supersuit-ppo.safetensors"
SIZE, GAMES, ROLLOUT = 8, 64, 8
PENDING, ACTIVE, CAPTURES = 4, 5, 12  # planes


class Orders(nn.Sequential):
    """From flat boards to five logits for each cell. All cells share the weights."""

    def __init__(self, width: int = 16) -> None:
        first, second = (nn.Conv2d(inputs, width, 3, padding=1) for inputs in (17, width))
        super().__init__(first, nn.ReLU(), second, nn.ReLU(), nn.Conv2d(width, 5, 1))

    def forward(self, boards: Tensor) -> Tensor:
        return super().forward(boards.view(-1, 17, SIZE, SIZE)).permute(0, 2, 3, 1).flatten(1)


class Policy(MaskableActorCriticPolicy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["net_arch"] = {"pi": [], "vf": [64]}  # the flat board goes straight to `Orders`
        super().__init__(*args, **kwargs)
        self.action_net = Orders()
        self.optimizer = torch.optim.Adam(self.parameters())  # PPO sets the learning rate


class Agent:
    """In a match the cells act one by one, so each asks for its own order at its turn."""

    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.orders = Orders().requires_grad_(False)
        self.orders.load_state_dict(load_file(path))

    def act(self, game: gw.Game) -> gw.Move:
        board, mask = gw.observe(game)
        cell = int(board[ACTIVE].argmax())
        board[PENDING], board[[ACTIVE, CAPTURES]] = 1, 0  # as at the start of a round
        logits = self.orders(torch.as_tensor(board)).view(-1, 5)[cell]
        return gw.to_move(game, int(logits.masked_fill(torch.as_tensor(mask) == 0, -1e9).argmax()))


class Masked(SB3VecEnvWrapper):  # type: ignore[misc]
    """SuperSuit's adapter passes on neither seeds nor method calls, and so no masks."""

    def __init__(self, envs: Any, seed: int) -> None:
        super().__init__(envs)
        seen, _ = envs.reset(seed=seed)  # game i gets seed + i, and its later games follow from it
        self.masks = list(seen["action_mask"].reshape(envs.num_envs, -1))  # they never change

    def has_attr(self, name: str) -> bool:
        return name == "action_masks"

    def get_attr(self, name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.venv, name)] * self.num_envs

    def env_method(self, name: str, indices: Any = None) -> list[Any]:
        assert self.has_attr(name)
        return self.masks


def main(updates: int = 50, games: int = 200, seed: int = 1, path: str = PATH) -> None:
    torch.set_num_threads(1)
    env = gw.parallel_env(size=SIZE, reward="shaped", strict=True)
    # Each seat of each game becomes one env, so one policy plays itself.
    envs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), GAMES)
    set_random_seed(seed)  # MaskablePPO(seed=) would call a `seed` that SuperSuit lacks
    model = MaskablePPO(
        Policy,
        VecExtractDictObs(Masked(envs, seed * GAMES), "observation"),
        n_steps=ROLLOUT,
        batch_size=256,
        n_epochs=1,
        learning_rate=3e-3,
        gamma=0.9,
        gae_lambda=0.7,
        clip_range=0.5,  # wide, as the ratio is a product over all cells
        device="cpu",
    )
    model.learn(updates * ROLLOUT * envs.num_envs)

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(model.policy.action_net.state_dict(), path)
    print(f"Trained on {model.num_timesteps:,} steps, each one seat's round")
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
