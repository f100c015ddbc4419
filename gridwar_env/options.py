"""An option is declared once, as a dataclass field, which gives its keyword, flag and manual row.

A field's type also declares its check, as in `Annotated[int, whole_number, 1, 100]`.
"""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from functools import cache, wraps
from types import MappingProxyType
from typing import (
    Annotated,
    Any,
    Concatenate,
    ParamSpec,
    Self,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

from gridwar_env.checks import Check, InputError, flag, known_keys, real_number, text

Fields = ParamSpec("Fields")
Options = TypeVar("Options", bound="Declared")
Result = TypeVar("Result")

Flag = Annotated[bool, flag]
Text = Annotated[str, text]
Share = Annotated[float, real_number, 0, 1]


class UnknownOptionError(InputError, TypeError):
    """Also a `TypeError`, as for any bad keyword. TorchRL tries keywords and reads the message."""


class Declared:
    """A dataclass of the arguments of a function that `takes` it."""

    _keywords: Mapping[str, Any] = MappingProxyType({})

    def given(self, declaration: Any = None) -> dict[str, Any]:
        """The keywords that the caller gave, by default all. A task or a run may set the others."""
        names = field_names(declaration or self)
        return {name: value for name, value in self._keywords.items() if name in names}

    def with_given(self, keywords: Mapping[str, Any]) -> Self:
        vars(self)["_keywords"] = keywords
        return self


def option(default: object, help: str, **more: object) -> Any:
    """A dataclass field that declares an option."""
    return dataclasses.field(default=default, metadata={"help": help, **more})


def required(help: str) -> Any:
    return option(dataclasses.MISSING, help)


def option_of(declaration: Any, name: str, **other: object) -> Any:
    """An option that is declared elsewhere. `default=` gives it another default here."""
    field = declaration.__dataclass_fields__[name]
    return option(other.get("default", field.default), field.metadata["help"])


def field_names(declaration: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(declaration))


@cache
def checks_of(declaration: type) -> dict[str, tuple[Check, list[Any], bool]]:
    """Map each checked field to its check, the check's limits, and whether `None` is allowed."""
    checks = {}
    for name, hint in get_type_hints(declaration, include_extras=True).items():
        if get_origin(hint) is Annotated:
            kind, check, *limits = get_args(hint)
            checks[name] = check, limits, type(None) in get_args(kind)
    return checks


def checked_fields(declaration: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Run each field's check on its value, and return the results. Other fields are left out."""
    return {
        name: None if may_lack and values[name] is None else check(name, values[name], *limits)
        for name, (check, limits, may_lack) in checks_of(declaration).items()
    }


def takes(
    declaration: Callable[Fields, Options],
) -> Callable[[Callable[[Options], Result]], Callable[Fields, Result]]:
    """Callers pass the dataclass's fields, and the function gets the dataclass."""
    return lambda function: _taking(declaration, function, 0)


def method_takes(
    declaration: Callable[Fields, Options],
) -> Callable[[Callable[[Any, Options], None]], Callable[Concatenate[Any, Fields], None]]:
    return lambda method: _taking(declaration, method, 1)


def _taking(declaration: Any, function: Any, selves: int) -> Any:
    names = field_names(declaration)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords:
            try:
                known_keys("option", [name], names)
            except InputError as error:
                usual = f"got an unexpected keyword argument {name!r}"
                raise UnknownOptionError(f"{error} ({usual})") from None
        options = declaration(*arguments[selves:], **keywords)
        return function(*arguments[:selves], options.with_given(keywords))

    own, fields = inspect.signature(function), inspect.signature(declaration).parameters
    parameters = [*list(own.parameters.values())[:selves], *fields.values()]
    vars(call)["__signature__"] = own.replace(parameters=parameters)
    return with_help_of(declaration)(call)


def with_help_of(declaration: Any) -> Callable[[Result], Result]:
    """End a function's docstring with the help of each declared option that it takes."""

    def document(function: Any) -> Any:
        own = inspect.cleandoc(function.__doc__ or "")
        names = inspect.signature(function).parameters
        helps = {each.name: each.metadata.get("help") for each in dataclasses.fields(declaration)}
        missing = (name for name in names if helps.get(name) and f"\n    {name}:" not in own)
        rows = "".join(f"\n    {name}: {helps[name]}" for name in missing)
        function.__doc__ = f"{own}\n\nOptions:{rows}"
        return function

    return document
