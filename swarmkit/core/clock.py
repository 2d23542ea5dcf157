"""The clock that budgets read. It stands still while Numba compiles or loads a kernel."""

import ctypes
import time

stopped_for = ctypes.c_double(0.0)  # a C value, so that kernels can read it too


def now() -> float:
    return time.perf_counter() - stopped_for.value
