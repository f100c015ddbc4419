"""Checks on what users pass in, and the errors that name their mistakes."""

import difflib
import numbers
import reprlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Choice = TypeVar("Choice")
Check = Callable[..., Any]  # (name, value, *limits) -> the checked value


class InputError(ValueError):
    """A mistake in an argument or a file. The command line prints it without a traceback."""


class MissingExtraError(ImportError):
    """A feature needs an optional group of dependencies that is not installed."""


_WORD = np.dtype(np.int64)
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def shown(value: object) -> str:
    """`repr(value)`, cut short enough for a message."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return _brief.repr(value)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, np.ndarray) and value.shape == ():
        value = value.item()
    is_whole = isinstance(value, (int, np.integer)) and not isinstance(value, bool)
    if not is_whole or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {shown(value)}")
    return int(value)


def whole_numbers(
    noun: str, values: ArrayLike, shape: tuple[int, ...], low: int, high: int
) -> NDArray[np.int64]:
    """Check an array of integers, one `noun` for each game, and return it as a new int64 array."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"expected {shape[0]} {noun}s, not {shown(values)}") from None
    if array.shape != shape:
        raise InputError(f"expected {shape[0]} {noun}s in shape {shape}, not shape {array.shape}")
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{noun}s must be whole numbers, not {array.dtype}")
    if array.size:
        for place in (array.argmin(), array.argmax()):
            if not low <= (value := array.item(place)) <= high:
                index = place * len(array) // array.size
                whole_number(f"the {noun} at index {index}", value, low, high)
    return array.astype(_WORD, "C")


def real_number(name: str, value: Any, low: float, high: float, *, above: bool = False) -> float:
    """Check `low <= value <= high`, or with `above` that `low < value`. NaN is refused."""
    is_real = isinstance(value, (float, numbers.Real)) and not isinstance(value, bool)
    if not is_real or not low <= value <= high or (above and value == low):
        span = f"above {low:g} and at most {high:g}" if above else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a number {span}, not {shown(value)}")
    return float(value)


def positive_number(name: str, value: Any, high: float) -> float:
    return real_number(name, value, 0, high, above=True)


def listed(name: str, values: object, least: int, most: int, check: Check, *limits: Any) -> Any:
    """A tuple of `least` to `most` values, each of which passes `check(name, value, *limits)`."""
    if not isinstance(values, tuple | list) or not least <= len(values) <= most:
        count = least if least == most else f"{least} to {most}"
        raise InputError(f"{name} must list {count} values, not {shown(values)}")
    return tuple(check(f"each of {name}", value, *limits) for value in values)


def as_list(values: Any) -> list[Any]:
    """Accept one value where a list is expected."""
    return list(values) if isinstance(values, list | tuple) else [values]


def flag(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise InputError(f"{name} must be true or false, not {shown(value)}")
    return bool(value)


def text(name: str, value: object, longest: int = 0) -> str:
    if not isinstance(value, str) or 0 < longest < len(value):
        limit = f" of at most {longest:,} characters" if longest else ""
        raise InputError(f"{name} must be text{limit}, not {shown(value)}")
    return value


def one_of(name: str, value: Choice, choices: Collection[object]) -> Choice:
    is_plain = value is None or isinstance(value, str | int | np.integer)
    if not is_plain or isinstance(value, bool) or value not in choices:
        names = ", ".join(repr(choice) for choice in choices)
        raise InputError(
            f"{name} must be one of {names}, not {shown(value)}.{suggestion(value, choices)}"
        )
    return value


def known_keys(kind: str, given: Collection[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            valid = f"The valid ones are: {', '.join(known)}" if known else "There are none"
            raise InputError(f"unknown {kind} {shown(key)}.{suggestion(key, known)} {valid}.")


def one_line(text: str) -> str:
    """A user's text, with a space for each line break or control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def suggestion(word: object, choices: Collection[object]) -> str:
    """A sentence to append to a message, or nothing if no choice is close to `word`."""
    if not isinstance(word, str):
        return ""
    words = {choice.lower(): choice for choice in choices if isinstance(choice, str)}
    close = difflib.get_close_matches(word[:100].lower(), words, n=1)
    return f" Did you mean {words[close[0]]!r}?" if close else ""


@contextmanager
def prefixed(text: str, kind: type[InputError] = InputError) -> Iterator[None]:
    """Put `text` before the message of any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        raise kind(f"{text}{error}") from error


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import inside the block into a message that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the '{extra}' extra ({error}). "
            f'To add it, run: pip install "gridwar[{extra}]"'
        ) from error
