"""What a built-in agent remembers within one game: its seed, and how much of it is used."""

from typing import Annotated, Protocol

import numpy as np

from gridwar_env.core.jit import inlined
from gridwar_env.core.state import Records, Slots, record_dtype
from gridwar_env.core.streams import Seeds, checked_seed, derive


class Mind(Protocol):
    seed: Annotated[np.uint64, np.uint64]
    draws: Annotated[int, np.int64]


MIND = record_dtype(Mind)


@inlined
def draw(mind: Mind) -> np.uint64:
    """The next 64 random bits."""
    mind.draws += 1
    return derive(mind.seed, mind.draws)


def single_mind(seed: int | None) -> Records:
    return np.array([(checked_seed(seed), 0)], MIND)


def reseed(minds: Records, slots: Slots, seeds: Seeds) -> None:
    minds["seed"][slots] = seeds
    minds["draws"][slots] = 0
