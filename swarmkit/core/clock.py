"""The clock that budgets read. It stands still while code is imported, compiled or loaded."""

import ctypes
import importlib
import sys
import time

stopped_for = ctypes.c_double(0.0)  # a C value, so that kernels can read it too


def now() -> float:
    return time.perf_counter() - stopped_for.value


def skip_since(moment: float) -> None:
    """Take the time since a reading off the clock."""
    stopped_for.value += now() - moment


def load(module: str) -> None:
    """Import a module off the clock."""
    if module not in sys.modules:
        started = now()
        importlib.import_module(module)
        skip_since(started)
