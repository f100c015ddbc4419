"""Prioritised level replay (PLR) beside uniform sampling, scored on held-out levels.

python examples/level_replay.py --out runs/level-replay
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from numpy.typing import NDArray
from torch import nn

import gridwar_env as gw

ENVS, ROLLOUT, MINIBATCH, LEARNING_RATE, GAMMA, LAMBDA, CLIP = 256, 64, 1024, 3e-3, 0.98, 0.8, 0.2
TEMPERATURE, STALENESS = 0.3, 0.1  # of PLR
OBSERVATION = "local-v1"


def levels(split: str, count: int, seed: int) -> gw.GameBatch:
    """Each has its own map, terrain and combat rules. The two splits share no map."""
    return gw.GameBatch(
        count,
        seed,
        size=6,
        map=split,
        terrain=0.3,
        defender_strength=(0.25, 4),
        max_rounds=15,
        tiebreak="territory",
    )


class Replay:
    """Prefers the levels with the largest mean |advantage|, by rank, and those long unplayed."""

    def __init__(self, count: int, is_uniform: bool, seed: int) -> None:
        self.scores, self.drawn_at, self.draws = np.full(count, np.inf), np.zeros(count), 1
        self.is_uniform, self.random = is_uniform, np.random.default_rng(seed)

    def draw(self, count: int) -> NDArray[np.int64]:
        unseen = np.isinf(self.scores)
        if self.is_uniform:
            weights = np.ones(len(unseen))
        elif unseen.any():
            weights = 1.0 * unseen
        else:
            by_rank = (1.0 + (-self.scores).argsort().argsort()) ** (-1 / TEMPERATURE)
            by_age = self.draws - self.drawn_at
            weights = (1 - STALENESS) * by_rank / by_rank.sum() + STALENESS * by_age / by_age.sum()
        chosen = self.random.choice(len(weights), count, p=weights / weights.sum())
        self.drawn_at[chosen], self.draws = self.draws, self.draws + count
        return chosen

    def update(self, played: NDArray[np.int64], advantages: NDArray[np.float32]) -> None:
        """Both have an entry for each step."""
        steps = np.bincount(played, minlength=len(self.scores))
        sums = np.bincount(played, abs(advantages), len(self.scores))
        self.scores[steps > 0] = sums[steps > 0] / steps[steps > 0]


def train(pool: gw.GameBatch, is_uniform: bool, updates: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    envs = gymnasium.make_vec(
        "GridWar-v1", ENVS, start=pool, observation=OBSERVATION, autoreset_mode="SameStep"
    ).unwrapped
    replay = Replay(len(pool), is_uniform, seed)
    seen, info = envs.reset(seed=seed * ENVS)
    actor, critic = (
        nn.Sequential(
            nn.Linear(seen.shape[1], 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, n)
        )
        for n in (5, 1)
    )
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()])

    def log_policy(seen: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        return actor(seen).masked_fill(masks == 0, -1e9).log_softmax(1)

    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rows, has_begun = [], np.ones(ENVS, np.bool_)
        with torch.no_grad():
            for _ in range(ROLLOUT):
                envs.set_next_start(has_begun, replay.draw(has_begun.sum()))  # type: ignore[attr-defined]
                before = [*map(torch.as_tensor, (seen, info["action_mask"], info["start_index"]))]
                chances = log_policy(*before[:2])
                actions = chances.exp().multinomial(1)
                seen, reward, has_begun, _, info = envs.step(actions.numpy()[:, 0])
                after = torch.as_tensor(reward).float(), torch.as_tensor(has_begun)
                rows.append((*before, actions, chances.gather(1, actions), *after))
            views, masks, played, actions, old, rewards, ends = map(
                torch.stack, zip(*rows, strict=True)
            )
            values = critic(torch.cat([views, torch.as_tensor(seen)[None]]))[..., 0]
            advantages, ahead = torch.zeros_like(rewards), torch.zeros(ENVS)
            for step in reversed(range(ROLLOUT)):
                later = GAMMA * ~ends[step] * (values[step + 1] + LAMBDA * ahead)
                advantages[step] = ahead = rewards[step] + later - values[step]
        replay.update(played.numpy().ravel(), advantages.numpy().ravel())

        gains = (advantages - advantages.mean()) / advantages.std()
        columns = [
            x.flatten(0, 1) for x in (views, masks, actions, old, gains, advantages + values[:-1])
        ]
        for chosen in torch.randperm(ENVS * ROLLOUT).split(MINIBATCH):
            views, masks, actions, old, gains, returns = (each[chosen] for each in columns)
            ratio = (log_policy(views, masks).gather(1, actions) - old).exp()[:, 0]
            gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains)
            optimizer.zero_grad()
            ((critic(views)[:, 0] - returns).square() - gain).mean().backward()
            optimizer.step()
    return actor


def main(
    updates: int = 100, runs: int = 4, games: int = 1000, seed: int = 100, out: Path | None = None
) -> None:
    torch.set_num_threads(1)
    pool, held_out = levels("train", 200, seed=0), levels("test", games // 2, seed=10**6)
    groups = {
        name: [
            gw.policy_agent(train(pool, name == "uniform", updates, seed + run), OBSERVATION)
            for run in range(runs)
        ]
        for name in ("plr", "uniform")
    }
    found = gw.compare(groups, "greedy", start=held_out, games=games, out=out)
    for group in found.groups:
        by_run = ", ".join(f"{score:.1%}" for (score,) in group.scores)
        print(f"Against greedy, {group.name}: {group.mean:.1%} (by run {by_run})")
    print("That PLR is better:", found.improvements[0].verdict)


if __name__ == "__main__":
    tyro.cli(main)
