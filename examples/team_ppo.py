"""MAPPO on `TeamEnv`: all cells share one small network, and a central critic sees the board.

python examples/team_ppo.py
gridwar leaderboard --rate examples/team_ppo.py:Agent
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import gridwar_env as gw

PATH = "runs/team.safetensors"
ENVS, ROLLOUT, MINIBATCHES = 256, 16, 8
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 3e-3, 0.9, 0.6, 0.2, 0.025
NUMBERS, FIGHTS, GLOBALS, ROUND, ACTIONS, CELLS = 145, slice(130, 138), 7, -5, 5, 64


class Actor(nn.Module):
    """The control gets only the global numbers: its place, the round and the rules."""

    activations: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, activations: int, inputs: int) -> None:
        super().__init__()
        self.register_buffer("activations", torch.tensor(activations))
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.scale[FIGHTS] = 3  # they are rare, and decide the most
        self.scale[ROUND] = 4  # few games last a quarter of their limit
        hidden = nn.Linear(inputs, 96), nn.ReLU(True), nn.Linear(96, 48), nn.ReLU(True)
        self.layers = nn.Sequential(*hidden, nn.Linear(48, ACTIONS))

    def forward(self, views: Tensor) -> Tensor:
        return self.layers((views[:, -len(self.mean) :] - self.mean).mul_(self.scale))

    def log_policy(self, views: Tensor, masks: Tensor) -> Tensor:
        return self(views).masked_fill(masks == 0, -1e9).log_softmax(1)


class Critic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Conv2d(5, 24, 3, padding=1)
        self.head = nn.Sequential(nn.Linear(24, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, boards: Tensor) -> Tensor:
        found = self.filters((boards - 0.5).contiguous(memory_format=torch.channels_last)).relu_()
        return self.head(found.permute(0, 2, 3, 1).sum((1, 2)) / 8)[:, 0]


def train(steps: int, activations: int, control: bool, seed: int) -> Actor:
    torch.manual_seed(seed)
    actor, critic = Actor(activations, GLOBALS if control else NUMBERS), Critic()
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], fused=True)
    env = gw.TeamEnv(ENVS, activations)
    step = env.reset(seed=seed * ENVS)  # env i plays seed + i
    for _ in range(96 // activations):  # centred inputs learn much faster
        step = env.step(torch.randint(ACTIONS, (ENVS, CELLS)).numpy())
    actor.mean[:] = torch.from_numpy(step.observation[step.has_choice].mean(0)[-len(actor.mean) :])

    def board() -> Tensor:
        return torch.from_numpy(env.state()[:, :5].copy())  # owners, stacks, supply and turns

    for update in range(updates := max(steps // (ENVS * ROLLOUT), 1)):
        orders, boards, rewards, ends = [], [board()], [], []
        with torch.no_grad():
            for number in range(ROLLOUT):
                cells = np.flatnonzero(step.has_choice)  # the idle cells need no network
                views = torch.from_numpy(step.observation.reshape(-1, NUMBERS).take(cells, 0))
                masks = torch.from_numpy(step.action_mask.reshape(-1, ACTIONS).take(cells, 0))
                chances = actor.log_policy(views, masks)
                chosen = (chances - torch.rand_like(chances).log().neg().log()).argmax(1, True)
                (actions := np.zeros((ENVS, CELLS), np.int64)).flat[cells] = chosen.numpy()
                step = env.step(actions)
                # An order that was never carried out would add only noise to the gradient.
                acted = torch.from_numpy(np.flatnonzero(step.acted.flat[cells]))
                row = torch.from_numpy(number * ENVS + cells // CELLS)
                own = views, masks, chosen, chances.gather(1, chosen), row
                orders.append([each.index_select(0, acted) for each in own])
                boards.append(board())
                rewards.append(torch.from_numpy(step.reward).float())
                ends.append(torch.from_numpy(step.terminated))
            values = torch.stack(list(map(critic, boards)))
        advantages = torch.zeros_like(values)
        for number in reversed(range(ROLLOUT)):
            later = GAMMA * ~ends[number] * (values[number + 1] + LAMBDA * advantages[number + 1])
            advantages[number] = rewards[number] + later - values[number]
        returns, gains = (advantages + values)[:-1].flatten(), advantages[:-1].flatten()
        gains, states = (gains - gains.mean()) / gains.std(), torch.cat(boards[:-1])
        columns = list(map(torch.cat, zip(*orders, strict=True)))

        left = 1 - update / updates
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * left
        parts = torch.randperm(len(states)) % MINIBATCHES
        for part in range(MINIBATCHES):
            some = (parts[columns[-1]] == part).nonzero()[:, 0]
            views, masks, chosen, before, row = (each.index_select(0, some) for each in columns)
            chances, gain = actor.log_policy(views, masks), gains[row, None]
            ratio = (chances.gather(1, chosen) - before).exp()
            gain = torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain).mean()
            entropy = -(chances.exp() * chances).sum(1).mean()
            error = (critic(states[parts == part]) - returns[parts == part]).square().mean()
            optimizer.zero_grad()
            (error - gain - ENTROPY * left * entropy).backward()
            optimizer.step()
        if (update + 1) % 200 == 0:
            print(f"{1 - left:.0%} done, reward {torch.stack(rewards).mean():+.3f}", flush=True)
    return actor


def Agent(path: str = PATH) -> gw.BatchAgent:
    torch.set_num_threads(1)
    weights = load_file(path)
    actor = Actor(activations := int(weights["activations"]), len(weights["mean"]))
    actor.load_state_dict(weights)
    return gw.team_agent(actor, activations)


def main(
    steps: int = 6_000_000,
    activations: int = 8,
    control: bool = False,
    games: int = 400,
    seed: int = 1,
    path: str = PATH,
) -> None:
    """Train a team against greedy. With `control`, its cells cannot see the board."""
    if Path(path).exists():
        raise SystemExit(f"{path} exists: choose another --path")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    save_file(train(steps, activations, control, seed).state_dict(), path)
    result = gw.match(Agent(path), "greedy", games=games)
    print("Against greedy: {:.1%} ({:.1%} to {:.1%})".format(result.score, *result.score_interval))


if __name__ == "__main__":
    tyro.cli(main)
