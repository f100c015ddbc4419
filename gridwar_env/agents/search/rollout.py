"""`rollout`: flat Monte Carlo with random playouts, as a baseline for the other searches."""

from dataclasses import dataclass

from gridwar_env.agents.compiled import Bot, Choose
from gridwar_env.agents.scripted import random
from gridwar_env.agents.search.playouts import (
    PlayoutWorkspace,
    choose,
    choose_by_playouts,
    playout_workspace,
)
from gridwar_env.agents.search.worlds import SearchOptions
from gridwar_env.checks import whole_number

MAX_ROUNDS = 100


@dataclass(frozen=True)
class RolloutOptions(SearchOptions):
    rounds: int = 5  # the present one counts

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("rounds", self.rounds, 1, MAX_ROUNDS)

    def workspace(self, size: int) -> PlayoutWorkspace:
        return playout_workspace(
            size, self.budget(), self.rounds, random.BOT.options().workspace(size)
        )

    def variant(self, choose: Choose) -> Choose:
        return choose_by_playouts(random.BOT)


BOT = Bot(
    "rollout",
    "Plays on at random after each move, and takes the best mean.",
    choose,
    RolloutOptions,
)
