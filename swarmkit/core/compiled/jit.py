"""The decorators that compile kernels: no GIL, NumPy's division, cached on disk."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import numba

from swarmkit.core.compiled.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `kernel`, with further options for `numba.njit`."""

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
            function
        )
        with contextlib.suppress(RuntimeError):  # typed at a prompt, or nowhere to write
            dispatcher._cache = KernelCache(function)
        return dispatcher

    return decorate


kernel = compiler(_nrt=True)
"""Compile a function on its first call."""

leaf = compiler(_nrt=False)
"""Like `kernel`, for a function that creates and returns no array: it counts no references."""

inlined = compiler(_nrt=False, forceinline=True)
"""Like `leaf`, for a small function that every caller should absorb."""
