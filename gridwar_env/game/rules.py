"""The rules' options. Keywords, flags, config keys, files and the viewer's form come from here."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Any

from gridwar_env.checks import InputError, one_of, real_number, whole_number
from gridwar_env.game.fog import BLIND, MAX_FOG
from gridwar_env.game.maps.choice import LEVELS, Map, MapLike, as_map
from gridwar_env.game.maps.landscape import MAX_SHARE
from gridwar_env.game.rule_checks import (
    BLIND_NAME,
    Fog,
    Ranged,
    Size,
    board_size,
    break_point,
    fog_radius,
    number_or_range,
    shape_of,
)
from gridwar_env.game.state import HEADER, MAX_SIZE, MIN_SIZE
from gridwar_env.options import Declared, checked_fields, checks_of, field_names, option

DEFAULT_SIZE = 8
MAX_ROUNDS = 1_000_000
MAX_BATCH = 2**20  # on a tiny board, observations take more room than the games
MAX_BATCH_CELLS = 2**26  # a gigabyte of state


@dataclass(frozen=True, kw_only=True)
class RuleOptions(Declared):
    """The options as a user gives them. Every class with rule options inherits from this.

    `label` names an option in the viewer. Kernels read the `Header` field of the same name.
    """

    size: Annotated[Size | None, board_size, MIN_SIZE, MAX_SIZE] = option(
        None,
        "The side of the board, or its rows and columns. By default 8, or the map's.",
        label="Size",
    )
    max_rounds: Annotated[int, whole_number, 1, MAX_ROUNDS] = option(
        100, "The round limit.", label="Rounds"
    )
    tiebreak: Annotated[str | None, one_of, (None, "territory")] = option(
        None,
        "'territory' gives a game at the round limit to the player with more cells.",
        label="At the round limit, more cells win",
    )
    fog: Annotated[Fog | None, fog_radius, 1, MAX_FOG] = option(
        None,
        "A player sees enemy stacks within this many steps of its cells, or with 'blind' none.",
        label="Fog",
    )
    map: MapLike | None = option(
        None, "A shipped map's name, a map file, or 'train' or 'test' for generated maps."
    )
    terrain: Annotated[float, real_number, 0, MAX_SHARE] = option(
        0.0,
        "About this share of the cells are random mountains, forts and cities.",
        label="Terrain",
    )
    attacker_break: Annotated[Ranged, break_point, 0, 1] = option(
        0.8,
        "The attacker breaks off at this share of its force. A number or a range.",
        label="Attacker break",
    )
    defender_break: Annotated[Ranged, break_point, 0, 1] = option(
        0.6,
        "The defender retreats at this share of its force. A number or a range.",
        label="Defender break",
    )
    defender_strength: Annotated[Ranged, number_or_range, 0.01, 100] = option(
        1.0,
        "A defender's firepower, where an attacker's is 1. A number or a range.",
        label="Defender strength",
    )
    reinforcement: Annotated[Ranged, number_or_range, 0.01, 100] = option(
        1.0,
        "The units that a supplied cell gains each round. A number or a range.",
        label="Reinforcement",
    )

    def rule_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RULE_NAMES}

    @property
    def rules(self) -> "Rules":
        return Rules(**self.rule_options())


RULE_NAMES = field_names(RuleOptions)
CHOICES = {name: rest[0] for name, (c, rest, _) in checks_of(RuleOptions).items() if c is one_of}
IN_HEADER = tuple(name for name in RULE_NAMES if name in (HEADER.names or ()))
RANGED = ("attacker_break", "defender_break", "defender_strength", "reinforcement")
_MEANS = {0: None, BLIND: BLIND_NAME}  # the option values that these numbers in a header stand for
_IN_HEADER_AS = {meaning: number for number, meaning in _MEANS.items()}


@dataclass(frozen=True, kw_only=True)
class Rules(RuleOptions):
    """The checked options. In a `Game`, each range is replaced by the value that the game drew."""

    size: Size = None  # type: ignore[assignment]
    map: Map | None = None

    def __post_init__(self) -> None:
        chosen = None if self.map is None else as_map(self.map)
        typed = chosen and chosen.layout
        size = (typed.shape if typed else DEFAULT_SIZE) if self.size is None else self.size
        vars(self).update(checked_fields(RuleOptions, vars(self) | {"size": size}), map=chosen)
        if typed and typed.shape != self.shape:
            raise InputError(
                f"the map is {as_board(typed.shape)}, so size cannot be {as_flag(self.size)}"
            )
        if typed and self.terrain:
            raise InputError(
                f"terrain={self.terrain:g} is drawn over the halves or a generated map, and not "
                f"over the map {chosen}. Type the terrain into that map"
            )

    @cached_property
    def shape(self) -> tuple[int, int]:
        return shape_of(self.size)

    @property
    def area(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def has_terrain(self) -> bool:
        return bool(self.terrain or (self.map and self.map.layout and any(self.map.layout.terrain)))

    def __str__(self) -> str:
        extras = {
            f"{self.max_rounds} rounds": self.max_rounds != Rules.max_rounds,
            f"the {self.tiebreak} tiebreak": self.tiebreak,
            f"fog {self.fog}": self.fog,
            f"the {'' if str(self.map).startswith(LEVELS) else 'map '}{self.map}": self.map,
        }
        for name in ("terrain", *RANGED):
            ends = sorted(set(ends_of(value := getattr(self, name))))
            span = " to ".join(f"{end:.12g}" for end in ends)
            extras[f"{name} {span}"] = value != getattr(RuleOptions, name)
        listed = " and ".join(text for text, applies in extras.items() if applies)
        return as_board(self.shape) + (f" with {listed}" if listed else "")


def ends_of(value: Ranged) -> tuple[float, float]:
    return value if isinstance(value, tuple) else (value, value)


def as_board(shape: tuple[int, int]) -> str:
    return f"{shape[0]}x{shape[1]}"


def as_flag(value: Any) -> str:
    """An option's value as it is typed."""
    if isinstance(value, tuple):
        return as_board(value) if isinstance(value[0], int) else f"{value[0]}..{value[1]}"
    return str(value)


def largest_batch(rules: Rules) -> int:
    rows, cols = rules.shape
    return min(MAX_BATCH, MAX_BATCH_CELLS // ((rows + 2) * (cols + 2)))


def header_value(rules: Rules, name: str) -> Any:
    """An option's value as a header stores it: a choice as its index, and `None` as 0."""
    value, choices = getattr(rules, name), CHOICES.get(name)
    return choices.index(value) if choices else _IN_HEADER_AS.get(value, value)


def write_rules(rules: Rules, headers: Any, ids: Any, names: Iterable[str] = IN_HEADER) -> None:
    """Write these options, but not the `RANGED` ones, which each game draws as it starts."""
    for name in set(names) - set(RANGED):
        headers[name][ids] = header_value(rules, name)


@lru_cache(maxsize=256)
def read_rules(others: Rules, *stored: Any) -> Rules:
    """One game's rules: its header's `IN_HEADER` values, and the other options from `others`."""
    values: dict[str, Any] = {}
    for name, value in zip(IN_HEADER, (each.item() for each in stored), strict=True):
        choices, is_plain = CHOICES.get(name), name in RANGED
        values[name] = (
            choices[value] if choices else value if is_plain else _MEANS.get(value, value)
        )
    return dataclasses.replace(others, **values)
