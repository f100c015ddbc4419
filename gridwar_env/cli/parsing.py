"""Reads a command's arguments as people type them, such as `--steps 1e6` or `--fog none`."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, TypeVar, get_args

import tyro
from tyro.constructors import ConstructorRegistry, PrimitiveConstructorSpec, PrimitiveTypeInfo

from gridwar_env.agents.load import AgentLike
from gridwar_env.checks import InputError, shown
from gridwar_env.files import PathLike, as_path
from gridwar_env.game.rule_checks import Fog, Ranged, Size
from gridwar_env.game.rules import RANGED, as_flag
from gridwar_env.game.typed_options import is_number, typed_range
from gridwar_env.options import Declared

Arguments = TypeVar("Arguments", bound=Declared)

_MOST_DIGITS = 40  # beyond every limit, and 1e999999999 would take minutes to write out
_registry = ConstructorRegistry()


def parse(
    kind: type[Arguments], words: Sequence[str], command: str, about: Any, negations: bool = False
) -> Arguments:
    """A field without a default is positional. With `negations`, a switch has `--no-...` too."""
    switches = () if negations else (tyro.conf.FlagCreatePairsOff,)
    parsed = tyro.cli(
        kind,
        args=_with_ranges_joined(words),
        prog=f"gridwar {command}",
        description=about,
        registry=_registry,
        config=(tyro.conf.PositionalRequiredArgs, *switches),
    )
    # A parsed default does not show whether it was typed.
    typed = {name.removeprefix("no_") for name in _flags_in(words)}
    return parsed.with_given({name: each for name, each in vars(parsed).items() if name in typed})


def _with_ranges_joined(words: Sequence[str]) -> list[str]:
    """Rewrite `--reinforcement 1 2` as `1..2`. A list flag would swallow the agents after it."""
    joined: list[str] = []
    for word in words:
        is_high_end = len(joined) > 1 and is_number(word) and is_number(joined[-1])
        if is_high_end and set(_flags_in(joined[-2:-1])) & set(RANGED):
            joined[-1] += f"..{word}"
        else:
            joined.append(word)
    return joined


def _flags_in(words: Sequence[str]) -> list[str]:
    return [word[2:].partition("=")[0].replace("-", "_") for word in words if word[:2] == "--"]


def refuse_flags(words: Sequence[str], names: Iterable[str], when: str) -> None:
    """Raise if any of the named flags was typed, since it would do nothing."""
    for name in names:
        if name in _flags_in(words):
            raise InputError(f"--{name.replace('_', '-')} does nothing {when}")


def refuse_repeats(words: Sequence[str], *lists: str) -> None:
    """Raise if a list flag was typed twice, since its second list would replace the first."""
    for name in lists:
        if _flags_in(words).count(name) > 1:
            raise InputError(f"give --{name} once, with all its values after it")


def _whole(word: str) -> int:
    is_grouped = re.fullmatch("[0-9]{1,3}(,[0-9]{3})+", word)
    try:
        number = Decimal(word.replace(",", "") if is_grouped else word)
        if number.is_finite() and number.adjusted() < _MOST_DIGITS and number == int(number):
            return int(number)
    except InvalidOperation:
        pass
    raise InputError(f"expected a whole number, such as 8 or 1e6, not {shown(word)}")


def _real(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(f"expected a number, such as 0.5 or 1e-3, not {shown(word)}") from None


def _whole_or_text(word: str) -> int | str:
    """An integer if the word is one, or else the word itself, for the option's check to judge."""
    try:
        return _whole(word)
    except InputError:
        return word


_READERS: dict[Any, tuple[Callable[[str], object], str]] = {
    int: (_whole, "INT"),
    float: (_real, "FLOAT"),
    str: (str, "STR"),
    Path: (lambda word: as_path("it", word), "PATH"),
    PathLike: (str, "PATH"),
    AgentLike: (str, "AGENT"),
    Size: (_whole_or_text, "INT|ROWSxCOLS"),
    Fog: (_whole_or_text, "INT|blind"),
    Ranged: (typed_range, "FLOAT|LOW..HIGH"),
}


@_registry.primitive_rule
def _rule(info: PrimitiveTypeInfo) -> PrimitiveConstructorSpec[Any] | None:
    for kind, (read, metavar) in _READERS.items():
        if info.type in (kind, kind | None):
            return _single(read, metavar, is_optional=info.type != kind)
    items = [kind for kind in (int, Size) if get_args(info.type) == (kind, ...)]
    return _several(*_READERS[items[0]]) if items else None


def _single(
    read: Callable[[str], object], metavar: str, is_optional: bool
) -> PrimitiveConstructorSpec[Any]:
    return PrimitiveConstructorSpec(
        nargs=1,
        metavar=metavar,
        instance_from_str=lambda words: (
            None if is_optional and words[0].lower() == "none" else read(words[0])
        ),
        is_instance=lambda value: is_optional or value is not None,
        str_from_instance=lambda value: [as_flag(value)],
    )


def _several(read: Callable[[str], object], metavar: str) -> PrimitiveConstructorSpec[Any]:
    """The parser of a list of widths or sizes, separated by spaces or commas."""
    return PrimitiveConstructorSpec(
        nargs="*",
        metavar=f"[{metavar} ...]",
        instance_from_str=lambda words: tuple(map(read, re.findall("[^, ]+", " ".join(words)))),
        is_instance=lambda value: isinstance(value, tuple),
        str_from_instance=lambda value: list(map(as_flag, value)),
    )
