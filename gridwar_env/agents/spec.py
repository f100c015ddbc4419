"""An agent spec: `name`, `path` or `module:Class`, then `:key=value,...`."""

import re
from typing import NamedTuple

from gridwar_env.checks import InputError, shown

MAX_LENGTH = 4096
COLON = re.compile(r":(?![\\/])")  # between a spec's parts, and not that of a drive, as in C:\runs

OptionValue = bool | int | float | str | None
_WORDS = {"true": True, "false": False, "none": None}


class Spec(NamedTuple):
    target: str
    options: dict[str, OptionValue]


def parse_spec(text: str) -> Spec:
    if not isinstance(text, str) or not text.strip() or not text.isprintable():
        raise InputError(f"an agent is named by text such as 'greedy', not {shown(text)}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"an agent's name has at most {MAX_LENGTH} characters, not {len(text)}")
    text = text.strip()
    target, last = last_part(text)
    if not target or "=" not in last:
        return Spec(text, {})

    options: dict[str, OptionValue] = {}
    for item in last.split(","):
        key, _, value = (part.strip() for part in item.partition("="))
        if not key.isidentifier() or not value:
            raise InputError(f"in {shown(text)}, the option {shown(item)} is not key=value")
        if key in options:
            raise InputError(f"in {shown(text)}, the option {shown(key)} is given twice")
        options[key] = parse_value(value)
    return Spec(target.strip(), options)


def last_part(spec: str) -> tuple[str, str]:
    """What comes before a spec's last part, and that part."""
    *before, last = COLON.split(spec)
    return ":".join(before), last


def parse_value(text: str) -> OptionValue:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return _WORDS.get(text.lower(), text)


def format_spec(target: str, options: dict[str, OptionValue]) -> str:
    return f"{target}:{format_options(options)}" if options else target


def format_options(options: dict[str, OptionValue]) -> str:
    return ",".join(
        f"{key}={str(value).lower() if value is None or isinstance(value, bool) else value}"
        for key, value in options.items()
    )
