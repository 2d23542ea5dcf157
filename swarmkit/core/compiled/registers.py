"""The evaluator's memory, which Python and kernels share.

Kernels get it as a NumPy record: one pointer, with no reference counts to keep.
"""

import ctypes
from ctypes import c_double, c_int64, c_uint64
from typing import Any, TypeAlias

import numpy as np
from numba import types

from swarmkit.core.compiled.pointers import PAIR, VECTOR
from swarmkit.core.compiled.random import STREAM

Evaluator: TypeAlias = Any

OPENING = 64  # violations kept for the handler
LOG_ROWS = 256  # the fewest improvements held before Python collects them

_INT, _FLOAT = types.int64, types.float64
EVALUATE = PAIR(_INT, VECTOR)
LOAD = types.none(_INT, _INT, VECTOR)
PRICE = PAIR(_INT, _INT, VECTOR, _FLOAT, _INT, _FLOAT)
APPLY = types.none(_INT, _INT, VECTOR, _INT, _FLOAT)
KEY = PAIR(VECTOR, _FLOAT, _FLOAT, _FLOAT, VECTOR)


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Registers(ctypes.Structure):
    _fields_ = (
        ("rng", c_uint64),
        # Counts: stop dead at `limit`, and after the current step at `until`.
        *_each(c_int64, "spent limit until"),
        # Progress is spent · per_evaluation + (time − started) · per_second.
        *_each(c_double, "per_evaluation per_second started time"),
        # The clock is read again at `next_look`, `stride` evaluations after the last reading.
        *_each(c_double, "deadline pause_at"),
        *_each(c_int64, "next_look stride clock_offset"),
        *_each(c_double, "sign target best_value best_violation"),
        *_each(c_int64, "size best_x log logged log_rows"),
        # The candidate in `trail_slot` (−1 for none) differs from the best only along the trail.
        *_each(c_int64, "trail_slot trail trail_length trail_room"),
        # Addresses of kernels and their contexts; 0 where there is none.
        *_each(c_int64, "evaluate context load price apply moves loaded"),
        *_each(c_int64, "key key_parameters key_parameter_count opening opened"),
        # Python callables, by id, and what is passed to and from them.
        *_each(c_int64, "collect link price_in_python key_in_python"),
        *_each(c_int64, "linked batch batch_rows priced"),
        *_each(c_double, "first second third"),
    )


_LAYOUT = np.dtype(Registers).descr
EVALUATOR = np.dtype([("rng", STREAM), *_LAYOUT[1:]], align=True)
