"""Whom PPO's learner meets: a mix of agents, with or without a curriculum, or a league."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import torch

from gridwar_env.bots.factory import AgentLike, make_agent
from gridwar_env.bots.policy import PolicyAgent
from gridwar_env.bots.policy_file import PolicyData
from gridwar_env.bots.protocol import BatchAgent
from gridwar_env.learn.checkpoint import Tensors, part_of, within
from gridwar_env.learn.config import TrainConfig

MEMORY = 200  # a running score is about that of this many games
GAMES_TO_PROMOTE = 100
LEAST_WEIGHT = 0.02  # in a league, so that a beaten rival is not forgotten


@dataclass
class Rival:
    name: str
    agent: AgentLike
    share: int = 1
    score: float = 0.5  # the learner's
    games: int = 0

    def count(self, points: float) -> None:
        self.games += 1
        self.score += (points - self.score) / min(self.games + 1, MEMORY)


class Mix:
    """The agents of `mix`, each as often. With `promote_at`, they join one after the other."""

    def __init__(self, config: TrainConfig) -> None:
        self._config = config
        shares = Counter(spelling.strip() for spelling in config.mix or (config.opponent,))
        self.rivals = [_rival(spelling, share) for spelling, share in shares.items()]

    def count(self, name: str, outcome: int) -> None:
        for rival in self.rivals:
            if rival.name == name:
                rival.count((outcome + 1) / 2)

    def advance(self, steps: int, export: Callable[[], PolicyData]) -> None:
        """Called before each update."""

    def weights(self) -> dict[AgentLike, float]:
        weights: dict[AgentLike, float] = {}
        for place, rival in enumerate(self.rivals):
            weights[rival.agent] = rival.share
            is_beaten = rival.games >= GAMES_TO_PROMOTE and rival.score >= self._config.promote_at
            next_has_joined = any(later.games for later in self.rivals[place + 1 :])
            if self._config.promote_at and not is_beaten and not next_has_joined:
                break
        return weights

    def metrics(self) -> dict[str, float]:
        return {f"score/{rival.name}": rival.score for rival in self.rivals if rival.games}

    def state(self) -> Tensors:
        rows = [(rival.score, rival.games) for rival in self.rivals]
        return {"scores": torch.tensor(rows, dtype=torch.float64)}

    def restore(self, tensors: Tensors, like: PolicyData) -> None:
        for rival, (score, games) in zip(self.rivals, tensors["scores"].tolist(), strict=True):
            rival.score, rival.games = score, int(games)


class League(Mix):
    """The mix and the learner's snapshots, the more often the more that they beat it."""

    def __init__(self, config: TrainConfig) -> None:
        super().__init__(config)
        self._bots = len(self.rivals)
        self._snapshots: dict[int, PolicyData] = {}  # by step, in the order of `rivals`

    def advance(self, steps: int, export: Callable[[], PolicyData]) -> None:
        every = self._config.snapshot_every
        if steps // every > max(self._snapshots, default=-1) // every:
            if len(self._snapshots) == self._config.pool_size:
                pool = self.rivals[self._bots :]
                easiest = max(range(len(pool)), key=lambda place: pool[place].score)
                del self._snapshots[list(self._snapshots)[easiest]]
                del self.rivals[self._bots + easiest]
            self._add(steps, export())

    def weights(self) -> dict[AgentLike, float]:
        return {
            each.agent: each.share * (LEAST_WEIGHT + (1 - each.score) ** 2) for each in self.rivals
        }

    def metrics(self) -> dict[str, float]:
        bots, pool = self.rivals[: self._bots], self.rivals[self._bots :]
        scores = {f"score/{rival.name}": rival.score for rival in bots if rival.games}
        return scores | {"score/snapshots": sum(rival.score for rival in pool) / len(pool)}

    def state(self) -> Tensors:
        tensors = super().state() | {"snapshots": torch.tensor(list(self._snapshots))}
        for steps, policy in self._snapshots.items():
            arrays = {name: torch.tensor(array) for name, array in policy.arrays().items()}
            tensors |= within(f"snapshot-{steps}", arrays)
        return tensors

    def restore(self, tensors: Tensors, like: PolicyData) -> None:
        for steps in tensors["snapshots"].tolist():
            arrays = part_of(tensors, f"snapshot-{steps}")
            self._add(steps, like.with_arrays({key: each.numpy() for key, each in arrays.items()}))
        super().restore(tensors, like)

    def _add(self, steps: int, policy: PolicyData) -> None:
        self._snapshots[steps] = policy
        name = f"the snapshot of step {steps}"
        self.rivals.append(Rival(name, PolicyAgent(name, policy, sample=True, seed=0)))


def _rival(spelling: str, share: int) -> Rival:
    """A user's class stays a spelling, so that each game can build its own."""
    agent = make_agent(spelling)
    return Rival(spelling, agent if isinstance(agent, BatchAgent) else spelling, share)
