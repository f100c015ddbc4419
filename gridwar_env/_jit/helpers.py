"""Shortens compiling: each function is translated once, and only whole kernels are optimised.

Numba would compile a function anew for each width of its integers and each caller's flags. It would
also link in its callees, optimise it, and turn it into machine code that is never run.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global

# Numba's passes for closures, array expressions and other features that no kernel has.
_UNUSED = {"WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables"}
_UNUSED |= {"FindLiterallyCalls", "LiteralUnroll", "InlineOverloads", "NopythonRewrites"}


class _Unlinked(JITCodeLibrary):  # type: ignore[misc]
    """A function's own code, which a kernel links in."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Whole(_Unlinked):
    """A kernel, with one copy of each function that it reaches."""

    finalize = JITCodeLibrary.finalize

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperCompiler(Compiler):  # type: ignore[misc]
    library_class: Any = _Unlinked

    def compile_extra(self, function: Any) -> Any:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _UNUSED]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(_HelperCompiler):
    library_class = _Whole


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


def register_helper(function: Callable[..., Any], options: dict[str, Any], inline: bool) -> None:
    """Let kernels call a plain function."""

    @cache
    def translated(kinds: tuple[Any, ...]) -> Any:
        flags = cpu_target.options.parse_as_flags(Flags(), options | {"nopython": True})
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        result = compile_extra(*contexts, function, kinds, None, flags, {}, None, _HelperCompiler)
        if inline:  # as a flag, this would compile Numba's own `min` and `max` twice
            own = result.library.get_function(result.fndesc.mangled_name)
            own.add_function_attribute("alwaysinline")
        # Each caller gets all that this function reaches, so that any `numba.njit` can link it.
        reached = dict.fromkeys([result.library, *result.library._linking_libraries])
        contexts[1].insert_user_function(result.fndesc, result.fndesc, list(reached))
        return result

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return translated(tuple(map(_widened, arguments))).signature

        def get_impl_key(self, signature: Any) -> Any:
            return translated(signature.args).fndesc

    infer_global(function, types.Function(Template))
