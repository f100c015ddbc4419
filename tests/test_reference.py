"""Every public name has explicit arguments, a whole docstring, and an example that runs."""

import doctest
import inspect

import docstring_parser
import numpy as np
import pytest

import gridwar_env as gw
import gridwar_env.jax
import gridwar_env.openspiel
import gridwar_env.ray
import gridwar_env.sb3
from docs import reference
from gridwar_env.evaluation.stats.result import Result

ENTRIES = {name: each for section in reference.SECTIONS.values() for name, each in section.items()}
IMPORTED = [name for name in ENTRIES if "." in name]  # the others are only parts of results


def documented(thing):
    parsed = docstring_parser.parse(
        reference.docstring(thing), docstring_parser.DocstringStyle.GOOGLE
    )
    shared = documented(Result) if Result in getattr(thing, "__bases__", ()) else set()
    return {each.arg_name for each in parsed.params} | shared


def really_taken(thing):
    """The names that the code binds. A signature can be made to show anything."""
    function = thing.__init__ if inspect.isclass(thing) else getattr(thing, "__func__", thing)
    if declaration := inspect.getclosurevars(function).nonlocals.get("declaration"):
        function = declaration.__init__
    bound = inspect.getargs(inspect.unwrap(function).__code__)
    assert (bound.varargs, bound.varkw) == (None, None)
    return [name for name in bound.args if name not in ("self", "cls")]


def test_the_reference_is_up_to_date_and_has_every_public_name():
    assert reference.PAGE.read_text() == reference.page(), "run: make reference"
    names = {f"gw.{name}" for name in gw.__all__} - {"gw.TASKS"}  # which `gw.Task` describes
    for module in (gridwar_env.jax, gridwar_env.openspiel, gridwar_env.ray, gridwar_env.sb3):
        names |= {f"{module.__name__}.{name}" for name in module.__all__}
    assert names - set(ENTRIES) == set()


@pytest.mark.parametrize("name", ENTRIES)
def test_every_argument_and_field_is_explicit_and_described(name):
    thing = ENTRIES[name]
    members = reference.members(thing) if inspect.isclass(thing) else {}
    assert [key for key, each in members.items() if not each.__doc__] == []
    called = [thing] * reference.is_called(thing)
    for each in called + list(filter(inspect.isroutine, members.values())):
        parameters = reference.parameters(each)
        assert [p.name for p in parameters] == really_taken(each)
        assert {p.name for p in parameters} == documented(each)
    if not called and (fields := getattr(thing, "__dataclass_fields__", None)):
        assert {field for field in fields if field[0] != "_"} == documented(thing)


@pytest.mark.parametrize("name", IMPORTED)
def test_an_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    text, report = reference.docstring(ENTRIES[name]), []
    test = doctest.DocTestParser().get_doctest(text, {"gw": gw, "np": np}, name, None, None)
    result = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert result.attempted
    assert not result.failed, "".join(report)
