"""PPO's opponent pool: a mix of agents, with or without a curriculum, or a league."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import torch

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy import stored_agent
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.neural.run_policies import MAX_STEPS
from gridwar_env.checks import real_number
from gridwar_env.learn.checkpoint import part_of, within
from gridwar_env.learn.ppo.settings import LeagueSettings, OnPolicySettings
from gridwar_env.learn.tensors import Tensors, as_tensors

MEMORY = 200  # a running score is a moving average over about this many games
GAMES_TO_PROMOTE = 100
LEAST_WEIGHT = 0.02  # in a league, so that a beaten opponent is not forgotten


@dataclass
class PoolMember:
    agent: Agent
    share: int = 1
    score: float = 0.5  # the learner's running score against this opponent
    games: int = 0
    steps: int | None = None  # for a snapshot, the step at which it was taken

    def count(self, points: float) -> None:
        self.games += 1
        self.score += (points - self.score) / min(self.games + 1, MEMORY)


class Mix:
    """Samples the entries of `mix` uniformly. With `promote_at`, they join one at a time."""

    def __init__(self, config: OnPolicySettings, promote_at: float = 0.0) -> None:
        self._promote_at = promote_at
        shares = Counter(spec.strip() for spec in config.mix or (config.opponent,))
        self.members = [PoolMember(load(spec), share) for spec, share in shares.items()]

    def count(self, name: str, outcome: int) -> None:
        for member in self.members:
            if member.agent.name == name:
                member.count((outcome + 1) / 2)

    def advance(self, steps: int, export: Callable[[], PolicyData]) -> None:
        """Called before each update. A league takes its snapshots here."""

    def weights(self) -> dict[Agent, float]:
        weights: dict[Agent, float] = {}
        for place, member in enumerate(self.members):
            weights[member.agent] = member.share
            is_beaten = member.games >= GAMES_TO_PROMOTE and member.score >= self._promote_at
            next_has_joined = any(later.games for later in self.members[place + 1 :])
            if self._promote_at and not is_beaten and not next_has_joined:
                break
        return weights

    def metrics(self) -> dict[str, float]:
        met = [member for member in self.members if member.games and member.steps is None]
        return {f"score/{member.agent.name}": member.score for member in met}

    def state(self) -> Tensors:
        rows = [(member.score, member.games) for member in self.members]
        return {"scores": torch.tensor(rows, dtype=torch.float64)}

    def restore(self, tensors: Tensors, like: PolicyData) -> None:
        for member, (score, games) in zip(self.members, tensors["scores"].tolist(), strict=True):
            member.score = real_number("an opponent's score", score, 0, 1)
            member.games = int(real_number("an opponent's games", games, 0, MAX_STEPS))


class League(Mix):
    """Prioritised fictitious self-play over the mix and the learner's past snapshots.

    An opponent's weight grows with (1 − the learner's score against it)².
    """

    def __init__(self, config: LeagueSettings) -> None:
        super().__init__(config)
        self._config = config

    def advance(self, steps: int, export: Callable[[], PolicyData]) -> None:
        every, pool = self._config.snapshot_every, self._pool()
        if steps // every > max(pool, default=-1) // every:
            if len(pool) == self._config.pool_size:
                self.members.remove(max(pool.values(), key=lambda member: member.score))
            self._add(steps, export())

    def weights(self) -> dict[Agent, float]:
        return {
            each.agent: each.share * (LEAST_WEIGHT + (1 - each.score) ** 2) for each in self.members
        }

    def metrics(self) -> dict[str, float]:
        scores = [member.score for member in self._pool().values()]
        return super().metrics() | {"score/snapshots": sum(scores) / len(scores)}

    def state(self) -> Tensors:
        tensors = super().state() | {"snapshots": torch.tensor(list(self._pool()))}
        for steps, member in self._pool().items():
            assert member.agent.weights
            tensors |= within(f"snapshot-{steps}", as_tensors(member.agent.weights.arrays()))
        return tensors

    def restore(self, tensors: Tensors, like: PolicyData) -> None:
        for steps in tensors["snapshots"].tolist():
            arrays = part_of(tensors, f"snapshot-{steps}")
            self._add(steps, like.with_arrays({key: each.numpy() for key, each in arrays.items()}))
        super().restore(tensors, like)

    def _pool(self) -> dict[int, PoolMember]:
        return {member.steps: member for member in self.members if member.steps is not None}

    def _add(self, steps: int, policy: PolicyData) -> None:
        agent = stored_agent(f"the snapshot of step {steps}", policy, sample=True)
        self.members.append(PoolMember(agent, steps=steps))
