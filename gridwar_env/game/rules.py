"""The rules' options. Keywords, flags, config keys, files and the viewer's form come from here."""

import dataclasses
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, TypedDict

from gridwar_env.checks import InputError, one_of, whole_number
from gridwar_env.game.fog import MAX_FOG
from gridwar_env.game.maps.choice import Map, MapLike, as_map
from gridwar_env.game.state import HEADER, MAX_SIZE, MIN_SIZE
from gridwar_env.options import checked_fields, checks_of, field_names, option

DEFAULT_SIZE = 8
MAX_ROUNDS = 1_000_000
MAX_BATCH = 2**20  # on a tiny board, observations take more room than the games
MAX_BATCH_CELLS = 2**26  # a gigabyte of state


@dataclass(frozen=True)
class RuleOptions:
    """The options as a user gives them. Whatever else has these options inherits from this.

    `label` names an option in the viewer. Kernels read it from the `Header` field of its name.
    """

    size: Annotated[int | None, whole_number, MIN_SIZE, MAX_SIZE] = option(
        None, "The side of the board. By default 8, or the map's.", label="Size"
    )
    max_rounds: Annotated[int, whole_number, 1, MAX_ROUNDS] = option(
        100, "The round limit.", label="Rounds"
    )
    tiebreak: Annotated[str | None, one_of, (None, "territory")] = option(
        None,
        "'territory' gives a game at the round limit to the player with more cells.",
        label="At the round limit, more cells win",
    )
    fog: Annotated[int | None, whole_number, 1, MAX_FOG] = option(
        None, "A player sees enemy stacks only within this many steps of its cells.", label="Fog"
    )
    map: str | None = option(
        None, "A shipped map's name, a map file, or 'train' or 'test' for generated maps."
    )

    def rule_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RULE_NAMES}

    @property
    def rules(self) -> "Rules":
        return Rules(**self.rule_options())


class RuleKeywords(TypedDict, total=False):
    """The same for editors, which cannot read keywords from a dataclass. A test compares them."""

    size: int | None
    max_rounds: int
    tiebreak: str | None
    fog: int | None
    map: MapLike | None


RULE_NAMES = field_names(RuleOptions)
CHOICES = {name: rest[0] for name, (c, rest, _) in checks_of(RuleOptions).items() if c is one_of}
IN_HEADER = tuple(name for name in RULE_NAMES if name in (HEADER.names or ()))


@dataclass(frozen=True, kw_only=True)
class Rules(RuleOptions):
    """The options of a game, checked."""

    size: int = None  # type: ignore[assignment]
    map: Map | None = None

    def __post_init__(self) -> None:
        chosen = None if self.map is None else as_map(self.map)
        own_size = chosen.layout.size if chosen and chosen.layout else None
        size = (own_size or DEFAULT_SIZE) if self.size is None else self.size
        vars(self).update(checked_fields(RuleOptions, vars(self) | {"size": size}), map=chosen)
        if own_size not in (None, self.size):
            raise InputError(f"the map is {own_size}x{own_size}, so size cannot be {self.size}")

    def __str__(self) -> str:
        extras = {
            f"{self.max_rounds} rounds": self.max_rounds != Rules.max_rounds,
            f"the {self.tiebreak} tiebreak": self.tiebreak,
            f"fog {self.fog}": self.fog,
            f"the map {self.map}": self.map,
        }
        listed = " and ".join(text for text, applies in extras.items() if applies)
        return f"{self.size}x{self.size}" + (f" with {listed}" if listed else "")


def largest_batch(rules: Rules) -> int:
    return min(MAX_BATCH, MAX_BATCH_CELLS // (rules.size + 2) ** 2)


def write_rules(rules: Rules, headers: Any) -> None:
    """A header holds a choice as its place among the choices, and `None` as 0."""
    for name in IN_HEADER:
        value, choices = getattr(rules, name), CHOICES.get(name)
        headers[name] = choices.index(value) if choices else value or 0


@lru_cache(maxsize=256)
def read_rules(others: Rules, *stored: int) -> Rules:
    """Undoes `write_rules`. `others` has the options that a header does not hold."""
    values: dict[str, Any] = {}
    for name, value in zip(IN_HEADER, map(int, stored), strict=True):
        choices = CHOICES.get(name)
        values[name] = choices[value] if choices else value or None
    return dataclasses.replace(others, **values)
