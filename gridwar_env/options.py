"""Options are declared once, as the fields of a dataclass. Flags and help come from the fields.

A field's type also declares its check, as in `Annotated[int, whole_number, 1, 100]`.
"""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from gridwar_env.checks import Check, flag, real_number, text

Documented = TypeVar("Documented")

Flag = Annotated[bool, flag]
Text = Annotated[str, text]
Share = Annotated[float, real_number, 0, 1]


def option(default: object, help: str, **more: object) -> Any:
    """A field. tyro shows `help` beside its flag."""
    return dataclasses.field(default=default, kw_only=True, metadata={"help": help, **more})


def field_names(declaration: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(declaration))


@cache
def checks_of(declaration: type) -> dict[str, tuple[Check, list[Any], bool]]:
    """For each field that declares one: its check, the limits, and whether `None` is allowed."""
    checks = {}
    for name, hint in get_type_hints(declaration, include_extras=True).items():
        if get_origin(hint) is Annotated:
            kind, check, *limits = get_args(hint)
            checks[name] = check, limits, type(None) in get_args(kind)
    return checks


def checked_fields(declaration: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values of the fields that declare a check, once they have passed it."""
    return {
        name: None if may_lack and values[name] is None else check(name, values[name], *limits)
        for name, (check, limits, may_lack) in checks_of(declaration).items()
    }


def documents(declaration: Any) -> Callable[[Documented], Documented]:
    """Append the declared options to a docstring, so that `help()` lists them."""
    fields = dataclasses.fields(declaration)
    listed = "".join(f"\n    {f.name}={f.default!r}: {f.metadata['help']}" for f in fields)

    def document(thing: Documented) -> Documented:
        thing.__doc__ = f"{inspect.getdoc(thing)}\n\nOptions:{listed}"
        return thing

    return document
