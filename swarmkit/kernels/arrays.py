"""Arrays and indices in the forms that kernels read fastest."""

import ctypes
import math
from typing import Any

import numpy as np

from swarmkit.core._numba.jit import inlined_view
from swarmkit.core._numba.pointers import start_of, vector_at
from swarmkit.kernels import Array, Floats, inlined

unsigned: Any = np.uint32
"""Casts an index, so that Numba does not test it for being negative."""

_CACHE_LINE = 64


@inlined
def natural(index: int) -> int:
    """Like `unsigned`, but still an int64, so that a kernel which takes it compiles only once."""
    return int(np.int64(unsigned(index)))


@inlined_view
def flat(rows: Floats) -> Floats:
    """The rows of a C-ordered matrix as one vector, for a `leaf` that may not call `ravel`."""
    return vector_at(start_of(rows), rows.size)


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """`np.empty` that starts on a cache line, where vectors load fastest."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(
        shape, dtype, raw, -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % _CACHE_LINE
    )


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """`np.zeros` that starts on a cache line."""
    zeros = aligned(shape, dtype)
    zeros.fill(0)
    return zeros


def readonly(array: Array) -> Array:
    """A view that cannot be written. Numba would otherwise compile once for each kind."""
    view = array.view()
    view.flags.writeable = False
    return view


def middle_row(rows: Array) -> Floats:
    """Roughly the median of each column: an origin that no outlier drags away."""
    some = rows[:: len(rows) // 16 + 1].astype(np.float64)
    some.sort(axis=0)
    return some[len(some) // 2]
