"""PPO in one file of PyTorch, on the native vector env.

python examples/single_file_ppo.py
gridwar leaderboard --rate examples/single_file_ppo.py:Agent
"""

from pathlib import Path

import gymnasium
import torch
import tyro
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import gridwar_env as gw

PATH = "runs/single-file-ppo.safetensors"
ENVS, ROLLOUT, MINIBATCH, EPOCHS = 512, 32, 2048, 2
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 1e-3, 0.98, 0.8, 0.2, 0.01


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.actor, self.critic = (
            nn.Sequential(
                nn.Linear(232, 128),
                nn.ReLU(),
                nn.Linear(128, 64),
                nn.ReLU(),
                nn.Linear(64, outputs),
            )
            for outputs in (5, 1)
        )

    def policy(self, observations: Tensor, masks: Tensor) -> torch.distributions.Categorical:
        logits = self.actor(observations).masked_fill(masks == 0, -1e9)
        return torch.distributions.Categorical(logits=logits, validate_args=False)

    def value(self, observations: Tensor) -> Tensor:
        return self.critic(observations)[..., 0]


class Agent:
    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.network = Network().requires_grad_(False)
        self.network.load_state_dict(load_file(path))

    def act(self, game: gw.Game) -> gw.Move:
        policy = self.network.policy(*map(torch.as_tensor, gw.observe(game)))
        return gw.to_move(game, int(policy.logits.argmax()))


def advantages_of(rewards: Tensor, ends: Tensor, values: Tensor) -> Tensor:
    """`values` has one more row than the others: that of the observations after the last step."""
    advantages, ahead = torch.zeros_like(rewards), torch.zeros(ENVS)
    for step in reversed(range(ROLLOUT)):
        discount = GAMMA * (1 - ends[step])
        surprise = rewards[step] + discount * values[step + 1] - values[step]
        advantages[step] = ahead = surprise + discount * LAMBDA * ahead
    return advantages


def main(updates: int = 100, games: int = 200, seed: int = 1, path: str = PATH) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    envs = gymnasium.make_vec(
        "GridWarLocal-v0", ENVS, opponent="greedy", strict=True, autoreset_mode="SameStep"
    )
    observations, info = envs.reset(seed=seed * ENVS)  # env i plays seed + i

    for update in range(1, updates + 1):
        rows = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen, masks = torch.as_tensor(observations), torch.as_tensor(info["action_mask"])
                policy = network.policy(seen, masks)
                actions = policy.sample()
                observations, reward, ended, _, info = envs.step(actions.numpy())
                results = (torch.as_tensor(each).float() for each in (reward, ended))
                rows.append((seen, masks, actions, policy.log_prob(actions), *results))
            *columns, rewards, ends = map(torch.stack, zip(*rows, strict=True))
            values = network.value(torch.cat([columns[0], torch.as_tensor(observations)[None]]))
            advantages = advantages_of(rewards, ends, values)
        columns = [each.flatten(0, 1) for each in (*columns, advantages, advantages + values[:-1])]

        for _ in range(EPOCHS):
            for chosen in torch.randperm(ENVS * ROLLOUT).split(MINIBATCH):
                seen, masks, actions, before, gains, returns = (each[chosen] for each in columns)
                policy, gains = network.policy(seen, masks), (gains - gains.mean()) / gains.std()
                ratio = (policy.log_prob(actions) - before).exp()
                gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains)
                error = (network.value(seen) - returns).square()
                optimizer.zero_grad()
                (0.5 * error - gain - ENTROPY * policy.entropy()).mean().backward()
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step()
        schedule.step()
        if update % 10 == 0:
            print(f"Update {update}: a mean reward of {rewards.mean():+.4f}")

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(network.state_dict(), path)
    result = gw.match(Agent(path), "random", games=games)
    print("Against random: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
