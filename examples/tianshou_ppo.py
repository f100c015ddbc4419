"""Tianshou's PPO with masks, on the Gymnasium env. It needs `tianshou`.

python examples/tianshou_ppo.py
gridwar leaderboard --rate examples/tianshou_ppo.py:Agent
"""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
import tyro
from safetensors.torch import load_file, save_file
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from torch import Tensor, nn

import gridwar_env as gw

PATH = "runs/tianshou-ppo.safetensors"
ENVS, ROLLOUT = 64, 64


class Network(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(311, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)
        )


class Actor(Network):
    """Tianshou's PPO knows nothing of masks, so the actor applies them."""

    def forward(self, seen: Batch, state: None = None, info: Any = None) -> tuple[Tensor, None]:
        logits = self.layers(torch.as_tensor(seen.obs))
        return logits.masked_fill(torch.as_tensor(seen.mask) == 0, -1e9), state


class Critic(Network):
    def forward(self, seen: Batch) -> Tensor:
        return self.layers(torch.as_tensor(seen.obs))


class Agent:
    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.actor = Actor(5).requires_grad_(False)
        self.actor.load_state_dict(load_file(path))

    def act(self, game: gw.Game) -> gw.Move:
        observation, mask = gw.observe(game, "local-v1")
        logits, _ = self.actor(Batch(obs=observation, mask=mask))
        return gw.to_move(game, int(logits.argmax()))


def make_env() -> gymnasium.Env[Any, Any]:
    """Adds the mask to the observation, because Tianshou stores the `info` of the next step."""
    env = gymnasium.make("GridWarLocal-v1", opponent="greedy", strict=True)
    mask = env.get_wrapper_attr("action_masks")
    space = gymnasium.spaces.Dict(obs=env.observation_space, mask=gymnasium.spaces.MultiBinary(5))
    return gymnasium.wrappers.TransformObservation(
        env, lambda observation: {"obs": observation, "mask": mask()}, space
    )


def main(updates: int = 50, games: int = 200, seed: int = 1, path: str = PATH) -> None:
    np.random.seed(seed)  # noqa: NPY002 (Tianshou draws its minibatches from this generator)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(seed * ENVS)  # env i plays seed + i
    policy = ProbabilisticActorPolicy(
        actor=Actor(5),
        dist_fn=lambda logits: torch.distributions.Categorical(logits=logits),
        action_space=envs.action_space[0],
        action_scaling=False,
    )
    ppo = PPO(
        policy=policy,
        critic=Critic(1),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=0.98,
        gae_lambda=0.8,
        max_grad_norm=0.5,
    )
    steps = ENVS * ROLLOUT
    training = OnPolicyTrainerParams(
        training_collector=Collector(ppo, envs, VectorReplayBuffer(steps, ENVS)),
        max_epochs=1,
        epoch_num_steps=updates * steps,
        collection_step_num_env_steps=steps,
        batch_size=512,
        update_step_num_repetitions=3,
        show_progress=False,
    )
    report = ppo.run_training(training)

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(policy.actor.state_dict(), path)
    print(f"Trained on {report.train_step:,} steps")
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
