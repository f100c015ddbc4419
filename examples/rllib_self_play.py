"""RLlib's PPO with masks, one policy in both seats of the AEC env. It needs `ray[rllib]`.

python examples/rllib_self_play.py
gridwar leaderboard --rate examples/rllib_self_play.py:Agent

For a cluster that has GridWar and RLlib on every node, add `--address HOST:PORT --runners 32`.
"""

from pathlib import Path
from typing import Any

import torch
import tyro
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import gridwar_env as gw
from gridwar_env.ray import connected

PATH = "runs/rllib-self-play.safetensors"
ENVS, STEPS = 16, 2048  # games in each runner, and steps in each update


def network(outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(311, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


class Masked(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    def setup(self) -> None:
        self.actor, self.critic = network(5), network(1)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        seen = batch[Columns.OBS]
        logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        return self.critic(batch[Columns.OBS]["observation"])[..., 0]


class Agent:
    """Plain PyTorch: it starts no Ray."""

    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.actor = network(5).requires_grad_(False)
        self.actor.load_state_dict(load_file(path))

    def act(self, game: gw.Game) -> gw.Move:
        observation, mask = map(torch.as_tensor, gw.observe(game, "local-v1"))
        return gw.to_move(game, int(self.actor(observation).masked_fill(mask == 0, -1e9).argmax()))


def self_play(runners: int, seed: int) -> PPOConfig:
    register_env("gridwar", lambda options: PettingZooEnv(gw.env(**options)))
    options = {"observation": "local-v1", "reward": "shaped", "strict": True}
    return (
        PPOConfig()
        # RLlib's check of an env plays an unmasked action, which strict=True may refuse.
        .environment("gridwar", env_config=options, disable_env_checking=True)
        .env_runners(num_env_runners=runners, num_envs_per_env_runner=ENVS)
        .fault_tolerance(restart_failed_env_runners=False)  # or an env's error is only logged
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(Masked))
        .training(train_batch_size_per_learner=STEPS, minibatch_size=256, num_epochs=3, lr=1e-3)
        .training(gamma=0.98, lambda_=0.8, clip_param=0.2, entropy_coeff=0.01, use_kl_loss=False)
        .debugging(seed=seed)
    )


def main(
    updates: int = 20,
    games: int = 200,
    seed: int = 1,
    path: str = PATH,
    address: str = "local",
    runners: int = 1,
) -> None:
    torch.set_num_threads(1)
    # Ray comes first. Left to itself, RLlib starts one that contacts the clouds' metadata hosts.
    with connected(address, cores=runners):
        ppo = self_play(runners, seed).build_algo()
        for update in range(1, updates + 1):
            steps = int(ppo.train()["num_env_steps_sampled_lifetime"])
            if update % 5 == 0 or update == updates:
                print(f"Update {update}: trained on {steps:,} steps")
        weights = ppo.learner_group.get_weights()["shared"]
        ppo.stop()

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(
        {
            name.removeprefix("actor."): torch.as_tensor(values)
            for name, values in weights.items()
            if name.startswith("actor.")
        },
        path,
    )
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
