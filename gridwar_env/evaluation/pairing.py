"""What a command asks the schedule to play, and what it gets back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.agent import Agent
from gridwar_env.evaluation.records.record import GameRecord, Key, Pair
from gridwar_env.evaluation.setup import Setup

Fixture = tuple[int, int, int]  # a game's seed, the first agent's seat, and the seed's number
Seated = list[tuple[GameRecord, int]]  # games, each with the seat of the agent in question


class Pairing(NamedTuple):
    agents: tuple[Agent, Agent]
    setup: Setup
    seed: int = 0  # the schedule sets this and the rest
    modified: str | None = None
    recorded: bool = False

    @property
    def may_fail(self) -> bool:
        return any(agent.may_fail for agent in self.agents)

    @property
    def needs_secret_seed(self) -> bool:
        return any(agent.needs_secret_seed for agent in self.agents)

    @property
    def is_batched(self) -> bool:
        return all(agent.is_batched for agent in self.agents)

    @property
    def move_timeout(self) -> float | None:
        return self.setup.move_timeout if self.may_fail else None

    def keys(self, seeds: list[int]) -> dict[Fixture, Key]:
        timeout, (first, second) = self.move_timeout, (agent.version for agent in self.agents)
        return {
            (seed, seat, number): (self.modified, timeout, versions, seed)
            for number, seed in enumerate(seeds)
            for seat, versions in enumerate(((first, second), (second, first)))
        }


class Match(NamedTuple):
    pairing: Pairing
    pairs: list[Pair]

    def points(self) -> NDArray[np.float64]:
        """The first agent's points per game on each seed."""
        return np.array([pair.points for pair in self.pairs]) / 2

    def seated(self, side: int) -> Seated:
        return [(game, seat ^ side) for pair in self.pairs for seat, game in enumerate(pair)]
