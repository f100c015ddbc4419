"""The rules' options as people type them, on the command line and in the viewer."""

import re

from gridwar_env.checks import InputError, shown

_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_RANGE = re.compile(
    rf"[(\[]?\s*({_NUMBER})(?:\s*(?:\.\.|to|[-–:;,])\s*|\s+)({_NUMBER})\s*[)\]]?", re.IGNORECASE
)


def is_number(word: str) -> bool:
    return bool(re.fullmatch(_NUMBER, word, re.IGNORECASE))


def typed_range(word: str) -> float | tuple[float, float]:
    """A number, or a range such as `0.5..0.9`."""
    if re.fullmatch("[0-9]+,[0-9]+", word := word.strip()):
        raise InputError(
            f"{shown(word)} is ambiguous: write {word.replace(',', '.')} for a number, or "
            f"{word.replace(',', '..')} for a range"
        )
    try:
        return (float(ends[1]), float(ends[2])) if (ends := _RANGE.fullmatch(word)) else float(word)
    except ValueError:
        raise InputError(
            f"expected a number, or a range such as 0.5..0.9, not {shown(word)}"
        ) from None
