"""Lets an agent's file import the modules beside it, even if others have the same names."""

import builtins
import importlib.util
import os
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

importing = threading.RLock()
_NEVER_HIDDEN = sys.stdlib_module_names | {"gridwar_env", "__main__", "__pycache__"}


class Neighbours:
    """Usually, the folder just joins `sys.path`.

    But if a neighbour's name already means another module, as with two versions of a bot, the
    neighbours stay private: `sys.modules` holds them only while the agent's own code imports.
    """

    def __init__(self, file: Path) -> None:
        self._folder, self._modules = str(file.parent), dict[str, ModuleType]()
        names = {each.name.partition(".")[0] for each in file.parent.iterdir()} - _NEVER_HIDDEN
        clashes = {name: self._clashes(name, self._folder) for name in names if name.isidentifier()}
        is_private = any(clash for name, clash in clashes.items() if name != file.stem)
        self._names = {name for name, clash in clashes.items() if is_private and clash is not None}
        self.builtins = vars(builtins) | {"__import__": self._import} if is_private else builtins
        if not is_private and self._folder not in sys.path:
            sys.path.append(self._folder)

    @contextmanager
    def visible(self) -> Iterator[None]:
        if not self._names:
            yield
            return
        with importing:
            if self in sys.meta_path:
                yield
                return
            others = self._swap(self._modules)
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                for name in self._names & sys.modules.keys():  # a worker would import the other
                    cloudpickle.register_pickle_by_value(sys.modules[name])
                self._modules = self._swap(others)

    def refuse_shadowed(self, added: set[str]) -> None:
        """Raise if the file put a folder on `sys.path` whose modules are another version's."""
        for folder in (each for each in added if Path(each).resolve().is_relative_to(self._folder)):
            for name in {each.name for each in pkgutil.iter_modules([folder])} & sys.modules.keys():
                if name not in _NEVER_HIDDEN and self._clashes(name, folder):
                    raise ImportError(f"{name} is imported from elsewhere: put it beside the agent")

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        """Python's import system calls this. A neighbour gets the agent's own `import` too."""
        is_own = name.partition(".")[0] in self._names
        if not (spec := PathFinder.find_spec(name, path or [self._folder]) if is_own else None):
            return None

        def create_module(_: ModuleSpec) -> ModuleType:
            del vars(spec.loader)["create_module"]  # the loader is pickled with the module
            vars(module := ModuleType(name))["__builtins__"] = self.builtins
            return module

        if isinstance(spec.loader, SourceFileLoader):
            vars(spec.loader)["create_module"] = create_module
        if spec.submodule_search_locations is not None:  # or it would follow `sys.path`
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    def _clashes(self, name: str, folder: str) -> bool | None:
        """Whether `import name` would give another module, or `None` if it is no neighbour."""
        own, usual = PathFinder.find_spec(name, [folder]), None
        with suppress(ValueError):  # a module that was made by hand
            usual = importlib.util.find_spec(name)
        if not own or (usual and usual.origin and not own.origin):  # a plain folder hides nothing
            return None
        return bool(usual and _place(usual) != _place(own))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        with self.visible() if level or name.partition(".")[0] in self._names else nullcontext():
            return __import__(name, globals, locals, fromlist, level)

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(modules)
        return taken


def _place(spec: ModuleSpec) -> str:
    return os.path.realpath(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
