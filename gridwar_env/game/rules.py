"""The options of a game, checked."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

from gridwar_env.checks import InputError, one_of, whole_number
from gridwar_env.game.fog import MAX_FOG
from gridwar_env.game.maps.choice import Map, MapLike, as_map
from gridwar_env.game.state import MAX_SIZE, MIN_SIZE

MAX_ROUNDS = 1_000_000
MAX_BATCH = 2**20  # on a tiny board, observations take more room than the games
MAX_BATCH_CELLS = 2**26  # a gigabyte of state


@dataclass(frozen=True)
class Rules:
    size: int = 8
    max_rounds: int = 100
    tiebreak: str | None = None
    fog: int | None = None
    map: Map | None = None

    def __post_init__(self) -> None:
        limits = [("size", MIN_SIZE, MAX_SIZE), ("max_rounds", 1, MAX_ROUNDS)]
        for name, low, high in limits + ([] if self.fog is None else [("fog", 1, MAX_FOG)]):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))
        one_of("tiebreak", self.tiebreak, (None, "territory"))

    @classmethod
    def of(cls, size: int | None = None, map: MapLike | None = None, **others: Any) -> Self:
        """From a user's options. Without a size, a typed map has its own, and any other 8."""
        chosen = None if map is None else as_map(map)
        own_size = chosen.layout.size if chosen and chosen.layout else None
        rules = cls((own_size or cls.size) if size is None else size, map=chosen, **others)
        if own_size not in (None, rules.size):
            raise InputError(f"the map is {own_size}x{own_size}, so size cannot be {rules.size}")
        return rules

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RULE_NAMES}

    def __str__(self) -> str:
        extras = {
            f"{self.max_rounds} rounds": self.max_rounds != Rules.max_rounds,
            f"the {self.tiebreak} tiebreak": self.tiebreak,
            f"fog {self.fog}": self.fog,
            f"the map {self.map}": self.map,
        }
        listed = " and ".join(text for text, applies in extras.items() if applies)
        return f"{self.size}x{self.size}" + (f" with {listed}" if listed else "")

    @property
    def largest_batch(self) -> int:
        return min(MAX_BATCH, MAX_BATCH_CELLS // (self.size + 2) ** 2)


RULE_NAMES = tuple(field.name for field in dataclasses.fields(Rules))
