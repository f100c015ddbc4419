"""Plays on at random after each move, and takes the best mean.

That is flat Monte Carlo search, a baseline for the other searches.
"""

from dataclasses import dataclass
from types import ModuleType
from typing import Annotated

from gridwar_env.agents.scripted import SCRIPTED
from gridwar_env.agents.search.playouts import PlayoutOptions
from gridwar_env.checks import whole_number

MAX_ROUNDS = 100


@dataclass(frozen=True)
class BotOptions(PlayoutOptions):
    rounds: Annotated[int, whole_number, 1, MAX_ROUNDS] = 5  # the present one counts

    def playouts(self) -> tuple[ModuleType, int]:
        return SCRIPTED["random"], self.rounds
