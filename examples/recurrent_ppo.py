"""PPO with a GRU in blind play, where no enemy stack is ever seen, on the native vector env.

python examples/recurrent_ppo.py
gridwar match examples/recurrent_ppo.py:Agent front_goal --fog blind

With --no-memory, the same network begins every move from an empty state.
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import gridwar_env as gw

PATH = "runs/recurrent.safetensors"
ENVS, ROLLOUT, ENVS_IN_MINIBATCH = 512, 32, 64
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 2e-3, 0.98, 0.8, 0.2, 0.005
INPUTS, HIDDEN, MEMORY, ACTIONS = 232, 128, 32, 5


class Network(nn.Module):
    has_memory: Tensor

    def __init__(self, has_memory: bool = True) -> None:
        super().__init__()
        self.register_buffer("has_memory", torch.tensor(has_memory))  # saved with the weights
        self.encoder = nn.Sequential(nn.Linear(INPUTS, HIDDEN), nn.ReLU())
        self.gru = nn.GRUCell(HIDDEN, MEMORY)
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(HIDDEN + MEMORY, 64), nn.ReLU(), nn.Linear(64, outputs))
            for outputs in (ACTIONS, 1)
        )

    def forward(
        self, observations: Tensor, masks: Tensor, starts: Tensor, state: Tensor
    ) -> tuple[torch.distributions.Categorical, Tensor, Tensor]:
        """The policy, the values and the last state. All but `state` are by step and env."""
        features, states = self.encoder(observations), []
        for now, is_start in zip(features, starts, strict=True):
            state = self.gru(now, state * (self.has_memory & ~is_start)[:, None])
            states.append(state)
        both = torch.cat([features, torch.stack(states)], dim=-1)
        logits = self.actor(both).masked_fill(masks == 0, -1e9)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        return policy, self.critic(both)[..., 0], state


class Agent:
    """Keeps a hidden state for each env id, and clears it when a new game begins in that env."""

    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.network = Network().requires_grad_(False)
        self.network.load_state_dict(load_file(path))
        self.states = torch.zeros(0, MEMORY)

    def reset_batch(self, env_ids: NDArray[np.intp], seeds: NDArray[np.int64]) -> None:
        missing = max(int(env_ids.max()) + 1 - len(self.states), 0)
        self.states = torch.cat([self.states, torch.zeros(missing, MEMORY)])
        self.states[env_ids] = 0

    def act_batch(self, games: gw.GameBatch, env_ids: NDArray[np.intp]) -> Tensor:
        observations, masks = (torch.as_tensor(each)[None] for each in games.observe("local"))
        starts = torch.zeros(1, len(games), dtype=torch.bool)
        policy, _, self.states[env_ids] = self.network(
            observations, masks, starts, self.states[env_ids]
        )
        return policy.logits[0].argmax(dim=1)


def advantages_of(rewards: Tensor, ends: Tensor, values: Tensor) -> Tensor:
    """`values` has one more row than the others, for the observations after the last step."""
    advantages, ahead = torch.zeros_like(rewards), torch.zeros(ENVS)
    for step in reversed(range(ROLLOUT)):
        discount = GAMMA * ~ends[step]
        surprise = rewards[step] + discount * values[step + 1] - values[step]
        advantages[step] = ahead = surprise + discount * LAMBDA * ahead
    return advantages


def train(updates: int, seed: int, memory: bool) -> Network:
    torch.manual_seed(seed)
    network = Network(memory)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    envs = gymnasium.make_vec(
        "GridWar-v1",
        ENVS,
        observation="local",
        fog="blind",
        opponent="greedy",
        strict=True,
        autoreset_mode="SameStep",
    )
    observations, info = envs.reset(seed=seed * ENVS)  # env i plays seed + i
    inputs = [
        torch.as_tensor(each)[None] for each in (observations, info["action_mask"], [True] * ENVS)
    ]
    state = torch.zeros(ENVS, MEMORY)

    for update in range(1, updates + 1):
        rows, first_state = [], state
        with torch.no_grad():
            for _ in range(ROLLOUT):
                policy, value, state = network(*inputs, state)
                action = policy.sample()
                observations, reward, ended, _, info = envs.step(action[0].numpy())
                after = [
                    torch.as_tensor(each)[None]
                    for each in (observations, info["action_mask"], ended)
                ]
                rows.append(
                    (
                        *inputs,
                        action,
                        policy.log_prob(action),
                        value,
                        torch.as_tensor(reward)[None].float(),
                        after[2],
                    )
                )
                inputs = after
            *columns, values, rewards, ends = map(torch.cat, zip(*rows, strict=True))
            advantages = advantages_of(
                rewards, ends, torch.cat([values, network(*inputs, state)[1]])
            )
        columns += [advantages, advantages + values]

        # A minibatch holds whole rollouts, so that the gradient flows back through their states.
        for chosen in torch.randperm(ENVS).split(ENVS_IN_MINIBATCH):
            *seen, actions, before, gains, returns = (each[:, chosen] for each in columns)
            policy, value, _ = network(*seen, first_state[chosen])
            gains = (gains - gains.mean()) / gains.std()
            ratio = (policy.log_prob(actions) - before).exp()
            gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains)
            optimizer.zero_grad()
            (0.5 * (value - returns).square() - gain - ENTROPY * policy.entropy()).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
        schedule.step()
        if update % 50 == 0:
            print(f"Update {update}: a mean reward of {rewards.mean():+.4f}", flush=True)
    return network


def main(
    updates: int = 250, games: int = 400, seed: int = 1, memory: bool = True, path: str = PATH
) -> None:
    if Path(path).exists():
        raise SystemExit(f"{path} exists: choose another --path")
    torch.set_num_threads(1)
    network = train(updates, seed, memory)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(network.state_dict(), path)
    result = gw.match(Agent(path), "greedy", games=games, fog="blind")
    print("Against greedy: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
