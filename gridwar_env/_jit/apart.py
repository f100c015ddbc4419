"""Functions that kernels call through a pointer, so that only a process that needs them compiles.

Linked in as usual, they would be compiled again within every kernel that might call them.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from gridwar_env._jit import IS_COMPILED, Function, kernel


class Apart:
    """A group of functions that return nothing. Call `load` before any kernel calls one of them."""

    def __init__(self, topic: str) -> None:
        self._topic, self._is_loaded = topic, not IS_COMPILED
        self._members: list[tuple[Any, tuple[Any, ...], Any]] = []

    def taking(self, *examples: Any) -> Callable[[Function], Function]:
        """Add a function, whose arguments are cast to the types of these."""
        kinds = tuple(map(numba.typeof, examples))

        def add(function: Function) -> Function:
            pointer, symbol = np.zeros(1, np.uintp), f"gridwar_{function.__name__}"
            binding.add_symbol(symbol, pointer.ctypes.data)  # cached code finds it by this name
            self._members.append((kernel(function, self._topic), kinds, pointer))
            type_callable(function)(lambda _: wraps(function)(lambda *given: types.none(*kinds)))

            @lower_builtin(function, *kinds)  # type: ignore[untyped-decorator]
            def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
                module, convention = builder.module, context.call_conv
                own = module.globals.get(symbol) or ir.GlobalVariable(
                    module, cgutils.voidptr_t, symbol
                )
                kind = convention.get_function_type(types.none, kinds).as_pointer()
                callee = builder.bitcast(builder.load(own), kind)
                status, _ = convention.call_function(builder, callee, types.none, kinds, arguments)
                with builder.if_then(status.is_error, likely=False):  # from a bounds check
                    convention.return_status_propagate(builder, status)
                return context.get_dummy_value()

            return function

        return add

    def load(self) -> None:
        if not self._is_loaded:
            for own, kinds, pointer in self._members:
                own.compile(kinds)
                result = own.overloads[kinds]
                pointer[0] = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
            self._is_loaded = True
