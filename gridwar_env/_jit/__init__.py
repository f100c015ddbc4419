"""How functions and their records are compiled, and where the machine code is cached.

Python calls a `kernel`. A kernel calls `compiled` and `inlined` functions, which stay plain Python
for every other caller. None of them allocates or checks bounds: Python does both beforehand.
"""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
import platformdirs
from llvmlite import binding as llvm
from numba.core.codegen import get_host_cpu_features
from numpy.typing import NDArray

from gridwar_env._jit.helpers import KernelCompiler, register_helper
from gridwar_env._jit.kernel_cache import KernelCache
from gridwar_env._jit.notice import THE_GAME, notices

Function = TypeVar("Function", bound=Callable[..., Any])
Records = NDArray[np.record]  # the structs of compiled code

# Casts to a machine word. An unsigned index spares Numba its check for a negative one.
if TYPE_CHECKING:
    signed = unsigned = int
else:
    signed, unsigned = np.intp, np.uintp

IS_COMPILED = not numba.config.DISABLE_JIT

_changing_the_cache_folder = threading.Lock()  # Numba's CACHE_DIR is process-wide

_PACKAGE = Path(__file__).parent.parent
_KERNEL_FOLDERS = ("_jit", "game", "encoding", "agents", "replays", "sim", "learn/td")

# Without its runtime (`_nrt`), Numba does not count references to the arrays that it passes.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL = _OPTIONS | {"pipeline_class": KernelCompiler}


def record_dtype(fields: type) -> np.dtype[np.record]:
    """The NumPy record dtype of a class with fields such as `Annotated[float, np.float64]`."""
    hints = get_type_hints(fields, include_extras=True)
    layout = np.dtype([(name, hint.__metadata__[0]) for name, hint in hints.items()], align=True)
    # np.record keeps `cell.units` working with the JIT off.
    return cast("np.dtype[np.record]", np.dtype((np.record, layout)))


def compiled(function: Function) -> Function:
    register_helper(function, _OPTIONS, inline=False)
    return function


def inlined(function: Function) -> Function:
    register_helper(function, _OPTIONS, inline=True)
    return function


def brief(function: Function) -> Function:
    """Mark a kernel to keep the GIL, because releasing the GIL takes longer than its work."""
    vars(function)["is_brief"] = True
    return function


def kernel(function: Function, topic: str = THE_GAME) -> Function:
    """Compile `function` at its first call, or load it from the cache.

    `topic` names it in the "GridWar is compiling ..." notice. Always call a kernel with the same
    types: processes that save different signatures of one function at the same moment can mix up
    Numba's cache files.
    """
    if not IS_COMPILED:
        return np.errstate(over="ignore")(function)  # the random streams wrap round on purpose
    folder = _cache_folder()
    with _changing_the_cache_folder:
        users_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = folder or users_folder  # Numba reads this as it decorates
        try:
            dispatcher = numba.njit(nogil=not hasattr(function, "is_brief"), **_KERNEL)(function)
            if folder:
                with suppress(RuntimeError):  # Numba found no folder that it can write to
                    dispatcher._cache = KernelCache(function)
        finally:
            numba.config.CACHE_DIR = users_folder
    notices.topics[dispatcher], notices.cache_folder = topic, folder and str(Path(folder).parent)
    return cast(Function, dispatcher)


@cache
def specialised(
    template: Function, topic: str = THE_GAME, **callees: Callable[..., Any]
) -> Function:
    """A kernel from `template` in which the named globals are replaced by `callees`.

    Passing the callees as arguments or in a closure would miss the cache in every process.
    """
    return kernel(_with_globals(template, callees), topic)


def bound(function: Any, fixed: tuple[Any, ...], *example: Any) -> Callable[..., Any]:
    """Compile a kernel for the types of `fixed` and `example`, and bind the `fixed` arguments.

    This skips Numba's type dispatch, which for records takes longer than a move. The result checks
    no types, so never pass it a value straight from a user.
    """
    if IS_COMPILED:
        function = function.compile(tuple(map(numba.typeof, fixed + example)))
    return partial(function, *fixed) if fixed else function


def variant(template: Function, **callees: Callable[..., Any]) -> Function:
    """Like `specialised`, for a function that kernels call."""
    return compiled(_with_globals(template, callees))


def _with_globals(template: Function, callees: dict[str, Callable[..., Any]]) -> Function:
    copy = FunctionType(template.__code__, template.__globals__ | callees)
    vars(copy).update(vars(template))
    names = [(callee.__module__, callee.__qualname__) for callee in callees.values()]
    digest = hashlib.sha256(repr(names).encode()).hexdigest()[:12]
    # The name tells the copies apart, in the machine code and in the cache's file names.
    copy.__qualname__ = f"{template.__name__}_{digest}"
    return cast(Function, copy)


@cache
def _cache_folder() -> str | None:
    """A writable cache folder named by a hash of the kernels' source, or `None`.

    Numba checks only a kernel's own file, so a cached bot would outlive an edit to a rule.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    # Numba's file names omit the processor, so two kinds that share a home could mix their code.
    digest.update((numba.config.CPU_NAME or llvm.get_host_cpu_name()).encode())
    digest.update((numba.config.CPU_FEATURES or get_host_cpu_features()).encode())
    for name in _KERNEL_FOLDERS:
        for source in sorted((_PACKAGE / name).rglob("*.py")):
            digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("gridwar")
    folder = Path(root) / f"kernels-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)
