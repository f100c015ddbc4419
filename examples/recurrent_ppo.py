"""PPO in blind play, on the stacks that a recurrent network estimates from the events.

python examples/recurrent_ppo.py
gridwar match examples/recurrent_ppo.py:Agent front_goal --fog blind

The memory's state is a number for each cell. It learns to predict the true stacks, which only the
loss may read. With --no-memory, the same network begins every move from an empty state.
"""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
import tyro
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

import gridwar_env as gw

PATH = "runs/recurrent.safetensors"
OPPONENTS = ["greedy", "front_goal", "front_goal:memory=true"]
ENVS, ROLLOUT, MINIBATCH, STEPS_BACK = 512, 32, 1024, 16
LEARNING_RATE, MEMORY_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 2e-3, 1e-2, 0.98, 0.8, 0.2, 0.005
INPUTS, HIDDEN, ACTIONS = 232, 128, 5
SIDE = 8 + 2  # with a border, so that every cell has four neighbours
PATCH = torch.tensor([0, -SIDE, 1, SIDE, -1])  # a cell and its neighbours


def flat(grids: NDArray[np.generic]) -> Tensor:
    return pad(torch.as_tensor(grids).float(), (1, 1, 1, 1)).flatten(1)


class Memory(nn.Module):
    """Each event rewrites the state around the enemy's cell in it: to keep, to move and to add."""

    has_memory: Tensor

    def __init__(self, has_memory: bool) -> None:
        super().__init__()
        self.register_buffer("has_memory", torch.tensor(has_memory))  # saved with the weights
        self.update = nn.Sequential(nn.Linear(5 * 8 + 7, 64), nn.Tanh(), nn.Linear(64, 4 * 5))
        self.unexplained = nn.Linear(6, 1)

    def forward(self, games: gw.GameBatch, state: Tensor) -> tuple[Tensor, Tensor]:
        """The estimate of every stack, and the next state. It reads only what the mover knows."""
        is_own = games.owner == games.player[:, None, None]
        own, enemy, units = flat(is_own), flat(~is_own), flat(games.units * is_own)
        near = own.roll(1, 1) + own.roll(-1, 1) + own.roll(SIDE, 1) + own.roll(-SIDE, 1)
        public = enemy, own, units.log1p(), flat(games.pending), flat(games.supplied), near.sign()
        board, state = torch.stack(public, dim=-1), state * self.has_memory

        events = games.events
        is_fight, is_mine = events.target[..., 0] >= 0, events.player == games.player[:, None]
        chosen = np.nonzero((events.player >= 0) & (is_fight | ~is_mine))
        facts = is_mine, is_fight, events.captured, events.skipped, events.before, events.after
        mine, *flags, before, after = (torch.as_tensor(each[chosen]).float() for each in facts)
        cell, target = (
            torch.as_tensor((chosen[0] * SIDE + rows + 1) * SIDE + cols + 1)
            for rows, cols in (events.cell[chosen].T, events.target[chosen].T)
        )
        patch = torch.where(mine > 0, target, cell)[:, None] + PATCH
        other = (patch == torch.where(mine > 0, cell, target)[:, None]) * flags[0][:, None]
        spent = (before**2 - after**2).clamp(min=0).sqrt()  # Lanchester's measure of the enemy
        stacks, around = state.flatten()[patch], board.flatten(0, 1)[patch]
        told = torch.stack([mine, *flags, before.log1p(), after.log1p(), spent.log1p()], dim=1)
        inputs = torch.cat([stacks.log1p(), other, around.flatten(1), told], dim=1)
        keep, move, per_spent, per_force = self.update(inputs).split(5, dim=1)
        moved = (move - 20 * (1 - around[..., 0]) * (PATCH != 0)).softmax(dim=1) * stacks[:, :1]
        added = softplus(per_spent - 2) * spent[:, None] + softplus(per_force - 2) * (
            before[:, None] + 1
        )
        change = stacks * (keep + 3).sigmoid() * (PATCH != 0) + moved * keep[:, :1].add(3).sigmoid()
        change = change + added - stacks
        state = state.flatten().index_add(0, patch.flatten(), change.flatten()).view_as(state)
        state = state.clamp(min=0) * enemy
        estimate = units + enemy * (state + softplus(self.unexplained(board)[..., 0]))
        return estimate.view(-1, SIDE, SIDE)[:, 1:-1, 1:-1], state


class Network(nn.Module):
    def __init__(self, has_memory: bool = True) -> None:
        super().__init__()
        self.memory = Memory(has_memory)
        self.body = nn.Sequential(nn.Linear(INPUTS, HIDDEN), nn.ReLU())
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(HIDDEN, 64), nn.ReLU(), nn.Linear(64, outputs))
            for outputs in (ACTIONS, 1)
        )

    def forward(
        self, seen: Tensor, masks: Tensor
    ) -> tuple[torch.distributions.Categorical, Tensor]:
        features = self.body(seen)
        logits = self.actor(features).masked_fill(masks == 0, -1e9)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        return policy, self.critic(features)[:, 0]


def believed(games: gw.GameBatch, estimate: Tensor) -> list[Tensor]:
    """The observations and masks of the games, as they would be if the estimates were true."""
    units = np.where(games.visible, games.units, estimate.detach().numpy())
    return [torch.as_tensor(each) for each in games.replace(units=units, fog=None).observe("local")]


class Agent:
    """Keeps a state for each env id, and clears it when a new game begins in that env."""

    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.network = Network().requires_grad_(False)
        self.network.load_state_dict(load_file(path))
        self.states = torch.zeros(0, SIDE**2)

    def reset_batch(self, env_ids: NDArray[np.intp], seeds: NDArray[np.int64]) -> None:
        missing = max(int(env_ids.max()) + 1 - len(self.states), 0)
        self.states = torch.cat([self.states, torch.zeros(missing, SIDE**2)])
        self.states[env_ids] = 0

    def act_batch(self, games: gw.GameBatch, env_ids: NDArray[np.intp]) -> Tensor:
        estimate, self.states[env_ids] = self.network.memory(games, self.states[env_ids])
        return self.network(*believed(games, estimate))[0].logits.argmax(dim=1)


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
    players = [each for name, each in network.named_parameters() if "memory" not in name]
    groups: list[dict[str, Any]] = [
        {"params": players},
        {"params": network.memory.parameters(), "lr": MEMORY_RATE},
    ]
    optimizer = torch.optim.Adam(groups, LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    # The env's own observation goes unused, so it is the cheapest.
    envs: Any = gymnasium.make_vec(
        "GridWar-v1",
        ENVS,
        task="blind-v1",
        observation="board",
        opponent=OPPONENTS,
        strict=True,
        autoreset_mode="SameStep",
    )
    envs.reset(seed=seed * ENVS)
    estimate, state = network.memory(games := envs.unwrapped.games, torch.zeros(ENVS, SIDE**2))
    inputs = believed(games, estimate)

    def descend(loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimizer.step()

    for update in range(1, updates + 1):
        rows, errors = [], []
        for step in range(1, ROLLOUT + 1):
            with torch.no_grad():
                policy, value = network(*inputs)
            action = policy.sample()
            reward, ended = map(torch.as_tensor, envs.step(action.numpy())[1:3])
            rows.append((*inputs, action, policy.log_prob(action), value, reward.float(), ended))
            estimate, state = network.memory(games, state * ~ended[:, None])
            inputs, truth = believed(games, estimate), torch.as_tensor(games.units).float()
            errors.append(((estimate + 2) / (truth + 2)).log().square().mean())
            if step % STEPS_BACK == 0:
                descend(error := torch.stack(errors[-STEPS_BACK:]).mean())
                state = state.detach()

        *columns, values, rewards, ends = map(torch.stack, zip(*rows, strict=True))
        last = network(*inputs)[1].detach()
        advantages = advantages_of(rewards, ends, torch.cat([values, last[None]]))
        columns = [each.flatten(0, 1) for each in (*columns, advantages, advantages + values)]
        for chosen in torch.randperm(ROLLOUT * ENVS).split(MINIBATCH):
            *seen, actions, before, gains, returns = (each[chosen] for each in columns)
            policy, value = network(*seen)
            gains = (gains - gains.mean()) / gains.std()
            ratio = (policy.log_prob(actions) - before).exp()
            gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains)
            descend((0.5 * (value - returns).square() - gain - ENTROPY * policy.entropy()).mean())
        schedule.step()
        if update % 50 == 0:
            print(
                f"Update {update}: reward {rewards.mean():+.4f}, memory's error {error:.3f}",
                flush=True,
            )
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
