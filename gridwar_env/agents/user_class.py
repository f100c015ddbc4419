"""A user's own agent class, or function that returns an agent. Building it runs its code."""

import hashlib
import importlib
import inspect
import itertools
import os
import sys
import sysconfig
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from gridwar_env.agents.neighbours import Neighbours, importing
from gridwar_env.agents.protocol import AnyAgent, is_agent
from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.agents.spec import format_spec
from gridwar_env.agents.user_code import blamed_on, describe
from gridwar_env.checks import InputError, known_keys, prefixed, shown, suggestion
from gridwar_env.files import as_path, similar_path

MOST_FILES = 10_000  # that are fingerprinted, in a folder that an agent's option names


class UserClass:
    """`source` is a `.py` file or a module's name. The class is called with the options."""

    def __init__(self, source: str, name: str, options: dict[str, Any]) -> None:
        self._source, self._name, self._options, self._digest = source, name, options, ""
        path = as_path("the agent file", source) if source.endswith(".py") else None
        if path and not os.path.isfile(path):  # noqa: PTH113 (Path raises for a long name)
            raise InputError(f"the agent file {shown(source)} does not exist{similar_path(path)}")
        self._path = path and path.resolve()

    def build(self, is_alone: bool = False) -> AnyAgent:
        """A new object. If it `is_alone` in a new process, its file must be as it first was."""
        if is_alone and self._path:
            sys.path[:0] = sysconfig.get_path("stdlib"), str(self._path.parent)
        module = self._module()
        if is_alone or not self._digest:
            path = Path(getattr(module, "__file__", None) or self._source).resolve()
            digest = hashlib.sha256(bytes(path) + _fingerprint(str(path))).hexdigest()
            if self._digest not in ("", digest):
                raise InputError("its file has changed since it was loaded")
            self._digest = digest
        if not callable(build := getattr(module, self._name, None)):
            hint = suggestion(self._name, dir(module))
            raise InputError(f"{shown(self._source)} has no class {shown(self._name)}.{hint}")
        with prefixed(f"cannot create {self._name}: "):
            _check_options(build, self._options)
            with blamed_on("it"), module.__neighbours__.visible() if self._path else nullcontext():
                agent = build(**self._options)
        if not is_agent(agent):
            hint = ". To play by a network, return gw.policy_agent(network)" * callable(agent)
            raise InputError(
                f"{self._name} is not an agent: it has no method act(game) or act_batch{hint}"
            )
        return agent

    def version(self, built: object) -> str:
        """A digest of what can be seen of it. A resumed command plays anew if that has changed."""
        options = dict(sorted(self._options.items()))
        digest = hashlib.sha256(f"{self._digest} {getattr(built, 'version', '')}".encode())
        for value in options.values():
            digest.update(_fingerprint(value) if isinstance(value, str) else b"")
        return format_spec(f"{self._name}@{digest.hexdigest()[:16]}", options)

    def _module(self) -> ModuleType:
        try:
            with importing:
                return (
                    _run_file(self._path) if self._path else importlib.import_module(self._source)
                )
        except (Exception, SystemExit) as error:
            is_unknown = isinstance(error, ModuleNotFoundError) and error.name == self._source
            hint = suggestion(self._source, BUILT_INS) if is_unknown else ""
            raise InputError(
                f"cannot import {shown(self._source)}: {describe(error)}{hint and '.'}{hint}"
            ) from error


def _check_options(build: Any, options: dict[str, Any]) -> None:
    """Refuse an unknown option with a suggestion, which Python's own error would lack."""
    try:
        parameters = inspect.signature(build, follow_wrapped=False).parameters
    except (TypeError, ValueError):  # a native class may have no signature
        return
    if all(each.kind != each.VAR_KEYWORD for each in parameters.values()):
        known_keys("option", options, parameters)


def _run_file(path: Path) -> ModuleType:
    """Import a file, and again whenever its content changes, so that an edit takes effect."""
    code = path.read_bytes()
    name = f"_gridwar_agent_{hashlib.sha256(bytes(path) + code).hexdigest()[:16]}"
    if name not in sys.modules:
        neighbours = Neighbours(path)
        searched = set(sys.path)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        vars(module).update(__neighbours__=neighbours, __builtins__=neighbours.builtins)
        try:
            with neighbours.visible():
                exec(compile(code, path, "exec"), vars(module))
            neighbours.refuse_shadowed(set(sys.path) - searched - {str(path.parent)})
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(module)  # a worker could not import it by its name
    return sys.modules[name]


def _fingerprint(text: str) -> bytes:
    """A hash of the file that `text` names, or a folder's file names and dates, or else empty."""
    try:
        path = Path(text).expanduser()
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        files = itertools.islice(path.rglob("*"), MOST_FILES)
        return repr(sorted((str(each), each.lstat().st_mtime_ns) for each in files)).encode()
    except (OSError, RuntimeError):  # the text is not a path
        return b""
