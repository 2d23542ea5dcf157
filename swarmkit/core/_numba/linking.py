"""Kernels that are only linked into their callers.

Numba optimises every function and turns it into machine code, then does both again inside each
caller. For a deep tree of small kernels that is a third of the time that compiling takes.
"""

from typing import Any

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher


class _Library(JITCodeLibrary):
    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True


class _Pipeline(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *arguments: Any) -> None:
        super().__init__(typing, target, _Library(target.codegen(), "linked"), *arguments)
        self.state.flags.no_compile = True

    def compile_extra(self, function: Any) -> Any:
        compiled = super().compile_extra(function)
        key = object()  # by which callers find it, in place of a function that Python can call
        compiled.target_context.insert_user_function(key, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=key)


class WithoutLiterals(CPUDispatcher):
    """Numba would otherwise compile once more for each constant that a caller passes."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class Linked(WithoutLiterals):
    """It has no machine code of its own, so it is not cached, and cannot print or call itself."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        options = options | {"no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)

    def add_overload(self, compiled: Any) -> None:
        self.overloads[tuple(compiled.signature.args)] = compiled
