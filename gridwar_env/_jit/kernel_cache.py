"""Keeps each kernel's machine code on the disk. A cache that fails costs only a compile."""

import hashlib
import logging
import numbers
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from llvmlite import binding
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import _nrt_python

_PACKAGE = __name__.partition(".")[0]
_log = logging.getLogger(_PACKAGE)

# All that a kernel needs of Numba's runtime, which a load from the cache does not start.
binding.add_symbol("NRT_Free", _nrt_python.c_helpers["Free"])


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Names a kernel's cache files by a hash of the constants and functions that it uses now.

    Numba freezes those globals into the machine code. So a process that patches a rule gets its own
    files, and no other process loads them.
    """

    _first_seen: dict[tuple[int, str], bytes] = {}  # noqa: RUF012 (it is for the whole process)
    _may_save = True

    def load_overload(self, signature: Any, context: Any) -> Any:
        digest = hashlib.sha256()
        for key, value in _globals_used(self._py_func, set()):
            digest.update(value)
            if self._first_seen.setdefault(key, value) != value:
                KernelCache._may_save = False  # Numba may link in what it compiled before the patch
        name = f"{self._impl.filename_base}.{digest.hexdigest()[:12]}"
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = IndexDataCacheFile(self._cache_path, name, stamp)
        try:
            return self._load_overload(signature, context)  # Numba would first import its compiler
        except Exception:  # a damaged pickle can raise anything
            self._attempt(self.flush)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._attempt(super().save_overload, signature, compiled)

    def _attempt(self, write: Any, *arguments: Any) -> None:
        try:
            if self._may_save:
                write(*arguments)
        except OSError as error:
            KernelCache._may_save = False
            _log.warning("GridWar cannot write its cache, so the next run compiles too: %s", error)


def _globals_used(
    function: FunctionType, visited: set[object]
) -> Iterator[tuple[tuple[int, str], bytes]]:
    """The global constants and functions that `function` and all its callees name."""
    visited.add(function)
    names = list(dict.fromkeys(_names(function.__code__)))
    modules = (function.__globals__.get(name) for name in names)
    own = [
        vars(each) for each in modules if isinstance(each, ModuleType) and _is_ours(each.__name__)
    ]
    for space in (function.__globals__, *own):
        for name in (name for name in names if name in space):
            value = getattr(space[name], "_defn", space[name])  # the function of an intrinsic
            yield (id(space), name), _as_bytes(value)
            is_callee = isinstance(value, FunctionType) and value not in visited
            if is_callee and _is_ours(value.__module__):
                yield from _globals_used(value, visited)


def _is_ours(module: str | None) -> bool:
    return (module or "").partition(".")[0] == _PACKAGE


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, tuple):
        return b",".join(map(_as_bytes, value))
    if isinstance(value, FunctionType):
        return value.__code__.co_code + _as_bytes(value.__code__.co_consts)
    return repr(value).encode() if isinstance(value, numbers.Number | str) else b""
