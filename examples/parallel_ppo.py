"""PPO on the parallel env against random orders, with one batched categorical over the cells.

python examples/parallel_ppo.py
gridwar leaderboard --rate examples/parallel_ppo.py:Agent
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import tyro
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import gridwar_env as gw

PATH = "runs/parallel-ppo.safetensors"
ENVS, ROLLOUT, MINIBATCH, EPOCHS = 64, 8, 128, 2
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 2e-3, 0.9, 0.7, 0.2, 0.003
PLAYERS = ("player_0", "player_1")
PENDING, ACTIVE, CAPTURES = 4, 5, 12  # planes


class Network(nn.Module):
    def __init__(self, width: int = 24) -> None:
        super().__init__()
        first, *rest = (nn.Conv2d(inputs, width, 3, padding=1) for inputs in (17, width, width))
        self.layers = nn.Sequential(
            first, nn.ReLU(), rest[0], nn.ReLU(), rest[1], nn.ReLU(), nn.Conv2d(width, 6, 1)
        )

    def forward(self, boards: Tensor, masks: Any) -> tuple[torch.distributions.Categorical, Tensor]:
        """An order for each cell, in shape (boards, cells), and a value for each board."""
        outputs = self.layers(boards).flatten(2).transpose(1, 2)
        logits = outputs[..., :5].masked_fill(torch.as_tensor(masks) == 0, -1e9)
        orders = torch.distributions.Categorical(logits=logits, validate_args=False)
        return orders, 8 * outputs[..., 5].mean(1)


class Agent:
    """In a match the cells act one by one, so each asks for its own order at its turn."""

    def __init__(self, path: str = PATH) -> None:
        torch.set_num_threads(1)
        self.network = Network().requires_grad_(False)
        self.network.load_state_dict(load_file(path))

    def act(self, game: gw.Game) -> gw.Move:
        board, mask = gw.observe(game)
        cell = int(board[ACTIVE].argmax())
        board[PENDING], board[[ACTIVE, CAPTURES]] = 1, 0  # as at the start of a round
        orders, _ = self.network(torch.as_tensor(board)[None], mask)
        return gw.to_move(game, int(orders.logits[0, cell].argmax()))


class AgainstRandom:
    """One seat of a parallel env, in which the other gives random legal orders."""

    def __init__(self, seed: int, seat: int, **options: Any) -> None:
        self.env = gw.parallel_env(strict=True, **options)
        self.own, self.other = PLAYERS[seat], PLAYERS[1 - seat]
        self.env.action_space(self.other).seed(seed)
        self.seen, _ = self.env.reset(seed)

    def board(self) -> Tensor:
        return torch.as_tensor(self.seen[self.own]["observation"])

    def step(self, orders: Tensor) -> tuple[float, bool]:
        replies = self.env.action_space(self.other).sample(self.seen[self.other]["action_mask"])
        self.seen, rewards, ended, *_ = self.env.step(
            {self.own: orders.numpy(), self.other: replies}
        )
        if ended[self.own]:
            self.seen, _ = self.env.reset()
        return rewards[self.own], ended[self.own]


@torch.no_grad()
def score(network: Network, games: int) -> float:
    """Each seed from both seats. Training's seeds start far above these."""
    points = 0.0
    for number in range(games):
        game, ended = AgainstRandom(*divmod(number, 2)), False
        while not ended:
            orders, _ = network(game.board()[None], game.seen[game.own]["action_mask"])
            outcome, ended = game.step(orders.logits[0].argmax(1))
        points += (outcome + 1) / 2
    return points / games


def main(updates: int = 300, games: int = 200, seed: int = 1, path: str = PATH) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    envs = [AgainstRandom((seed + 1 << 32) + n, n % 2, reward="shaped") for n in range(ENVS)]
    mask = envs[0].seen["player_0"]["action_mask"]  # it is the same in every round

    for update in range(1, updates + 1):
        rows = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                boards = torch.stack([env.board() for env in envs])
                policy, values = network(boards, mask)
                orders = policy.sample()
                results = np.array(list(map(AgainstRandom.step, envs, orders)), np.float32)
                rows.append(
                    (boards, orders, policy.log_prob(orders), values, torch.tensor(results))
                )
            *columns, values, outcomes = map(torch.stack, zip(*rows, strict=True))
            _, later = network(torch.stack([env.board() for env in envs]), mask)
        advantages, ahead = torch.zeros_like(values), torch.zeros(ENVS)
        for step in reversed(range(ROLLOUT)):
            reward, discount = outcomes[step, :, 0], GAMMA * (1 - outcomes[step, :, 1])
            surprise, later = reward + discount * later - values[step], values[step]
            advantages[step] = ahead = surprise + discount * LAMBDA * ahead
        columns = [each.flatten(0, 1) for each in (*columns, advantages, advantages + values)]

        for _ in range(EPOCHS):
            for chosen in torch.randperm(ENVS * ROLLOUT).split(MINIBATCH):
                boards, orders, before, gains, returns = (each[chosen] for each in columns)
                policy, values = network(boards, mask)
                # Each cell is clipped on its own: the product of 64 ratios would be clipped always.
                ratio = (policy.log_prob(orders) - before).exp()
                gains = ((gains - gains.mean()) / gains.std())[:, None]
                gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains)
                error = (values - returns).square().mean()
                optimizer.zero_grad()
                (0.02 * error - (gain + ENTROPY * policy.entropy()).mean()).backward()
                optimizer.step()
        schedule.step()
        if update % 30 == 0:
            print(f"Update {update}: a mean reward of {outcomes[..., 0].mean():+.3f} a round")

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    save_file(network.state_dict(), path)
    print(f"Against random orders: {score(network, games):.1%} of {games} games")


if __name__ == "__main__":
    tyro.cli(main)
