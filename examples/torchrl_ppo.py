"""TorchRL's PPO with masks, on the native vector env. It needs `torchrl`.

python examples/torchrl_ppo.py
gridwar leaderboard --rate examples/torchrl_ppo.py:Agent
"""

from pathlib import Path

import gymnasium
import torch
import tyro
from safetensors.torch import load_file, save_file
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.data import Binary
from torchrl.envs import DTypeCastTransform, GymWrapper, default_info_dict_reader
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import gridwar_env as gw

PATH = "runs/torchrl-ppo.safetensors"
ENVS, ROLLOUT, MINIBATCH, EPOCHS = 512, 32, 2048, 2


def network(outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(311, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


class Agent:
    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.actor = network(5).requires_grad_(False)
        self.actor.load_state_dict(load_file(path))

    def act(self, game: gw.Game) -> gw.Move:
        observation, mask = map(torch.as_tensor, gw.observe(game, "local-v1"))
        return gw.to_move(game, int(self.actor(observation).masked_fill(mask == 0, -1e9).argmax()))


def main(updates: int = 60, games: int = 200, seed: int = 1, path: str = PATH) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    envs = gymnasium.make_vec(
        "GridWarLocal-v1", ENVS, opponent="greedy", strict=True, autoreset_mode="Disabled"
    )
    env = GymWrapper(envs, categorical_action_encoding=True)
    mask = Binary(shape=(ENVS, 5), dtype=torch.int8)
    env.set_info_dict_reader(default_info_dict_reader(["action_mask"], [mask]))
    env = env.append_transform(DTypeCastTransform(torch.int8, torch.bool, ["action_mask"]))
    env.set_seed(seed * ENVS)  # env i plays seed + i

    actor = network(5)
    policy = ProbabilisticActor(
        TensorDictModule(actor, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(network(1))
    advantages = GAE(gamma=0.98, lmbda=0.8, value_network=critic, average_gae=True)
    losses = ClipPPOLoss(policy, critic, entropy_coeff=0.01, critic_coeff=0.5)
    optimizer = torch.optim.Adam(losses.parameters(), 1e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    steps = ENVS * ROLLOUT
    collector = Collector(
        env,
        policy,
        frames_per_batch=steps,
        total_frames=updates * steps,
        auto_register_policy_transforms=True,
    )

    for update, rollout in enumerate(collector, 1):
        with torch.no_grad():
            rows = advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for chosen in torch.randperm(steps).split(MINIBATCH):
                loss = losses(rows[chosen])
                optimizer.zero_grad()
                (loss["loss_objective"] + loss["loss_critic"] + loss["loss_entropy"]).backward()
                nn.utils.clip_grad_norm_(losses.parameters(), 0.5)
                optimizer.step()
        schedule.step()
        if update % 10 == 0:
            print(f"Update {update}: a mean reward of {rows['next', 'reward'].mean():+.4f}")
    collector.shutdown()

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(actor.state_dict(), path)
    print(f"Trained on {updates * steps:,} steps")
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
