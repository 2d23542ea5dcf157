"""The decorators that compile kernels: no GIL, NumPy's division, cached on disk."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types
from numba.core import event

from swarmkit.core import clock
from swarmkit.core._numba.cache import KernelCache
from swarmkit.core._numba.linking import Linked, WithoutLiterals

Function = TypeVar("Function", bound=Callable[..., Any])


class _Variant(WithoutLiterals):
    def __init__(self, function: Any, options: dict[str, Any], role: str) -> None:
        super().__init__(function, targetoptions=options)
        with contextlib.suppress(RuntimeError):  # typed at a prompt, or nowhere to write
            self._cache = KernelCache(function, role)


class _Kernel(_Variant):
    """What Python calls. Other kernels get a variant without the wrapper that converts Python's
    arguments, which often takes longer to compile than the kernel itself."""

    @functools.cached_property
    def native(self) -> _Variant:
        return _Variant(self.py_func, self.targetoptions | {"no_cpython_wrapper": True}, "native")

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self.native)


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `kernel`, with further options for `numba.njit`."""
    options |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return lambda function: cast(Any, _Kernel(function, options, "python"))


kernel = compiler(_nrt=True)
"""Compile a function on its first call."""

leaf = compiler(_nrt=False)
"""Like `kernel`, for a function that creates and returns no array: it counts no references."""

inlined = compiler(_nrt=False, forceinline=True)
"""Like `leaf`, for a small function that every caller should absorb."""

inlined_view = compiler(_nrt=True, forceinline=True)
"""Like `inlined`, for a function that returns a view of memory which it does not own."""


def linked(function: Function) -> Function:
    """On top of `leaf` or `inlined`: only kernels call it, so compile it only as part of them."""
    variant = cast(_Kernel, function)
    return cast(Function, Linked(variant.py_func, variant.targetoptions))


class _StopTheClock(event.Listener):
    """Keeps compiling out of `max_seconds`, so that a first run searches as long as any other."""

    _depth, _since = 0, 0.0

    def on_start(self, _: Any) -> None:
        if self._depth == 0:
            self._since = clock.now()
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            clock.skip_since(self._since)


event.register("numba:compiler_lock", _StopTheClock())
