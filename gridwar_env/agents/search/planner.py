"""Plays each move out to the round's end with a fast bot, in sampled worlds."""

from dataclasses import dataclass
from types import ModuleType
from typing import Annotated

from gridwar_env.agents.scripted import SCRIPTED
from gridwar_env.agents.search.playouts import PlayoutOptions
from gridwar_env.checks import one_of

FAST_BOTS = ("greedy", "front_goal", "scenario", "allocator")


@dataclass(frozen=True)
class BotOptions(PlayoutOptions):
    policy: Annotated[str, one_of, FAST_BOTS] = "front_goal"  # the strongest fast bot

    def playouts(self) -> tuple[ModuleType, int]:
        return SCRIPTED[self.policy], 1
