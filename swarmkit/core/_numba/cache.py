"""Numba's disk cache, made safe for kernels that call kernels in other files.

Numba checks only a function's own file, so after an upgrade a plugin would run old copies of
the kernels it calls, and of the global data that they read. It also numbers its files, so two
first runs at once can swap signatures.
"""

import contextlib
import functools
import hashlib
import inspect
import logging
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

log = logging.getLogger("swarmkit.compiling")


class KernelCache(FunctionCache):
    """One file per signature, named after the source and the data that the kernel can reach."""

    def __init__(self, function: Any, role: str) -> None:
        super().__init__(function)
        stem = f"{self._impl.filename_base}.{role}"
        self._cache_file = _Files(self._cache_path, stem, function)

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # on a full or read-only disk, it runs uncached
            super().save_overload(sig, data)


class _Files(IndexDataCacheFile):
    def __init__(self, folder: str, stem: str, function: Any) -> None:
        super().__init__(folder, stem, None)
        self._folder, self._stem, self._function = Path(folder), stem, function

    def load(self, key: Any) -> Any:
        try:
            return self._load_data(self._name(key))
        except (OSError, EOFError, pickle.UnpicklingError):
            log.info("compiling %s", self._stem)
            return None

    def save(self, key: Any, data: Any) -> None:
        stamp = self._stamp()
        for path in self._folder.glob(f"{self._stem}.*.nbc"):
            if stamp not in path.name:
                path.unlink(missing_ok=True)
        self._save_data(self._name(key), data)

    def _name(self, key: Any) -> str:
        return f"{self._stem}.{self._stamp()}.{_digest(repr(key).encode())}.nbc"

    def _stamp(self) -> str:
        data = b"".join(_global_data(self._function, set()))
        return _digest(_source_stamp(self._function.__module__).encode() + data)


def _global_data(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The constants that Numba freezes into a function and into those that it calls."""
    seen.add(function)
    names = function.__code__.co_names
    modules = [
        each for each in map(function.__globals__.get, names) if isinstance(each, ModuleType)
    ]
    for scope in (function.__globals__, *map(vars, modules)):
        for value in map(scope.get, names):
            if isinstance(value, Dispatcher) and value.py_func not in seen:
                yield from _global_data(value.py_func, seen)
            yield from _as_bytes(value)


def _as_bytes(value: object) -> Iterator[bytes]:
    if isinstance(value, tuple):
        for item in value:
            yield from _as_bytes(item)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, int | float | complex | str | np.generic):
        yield repr(value).encode()


@functools.cache
def _source_stamp(module: str) -> str:
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached and name in sys.modules:
            reached.add(name)
            waiting.extend(_callee_modules(sys.modules[name]))
    return _digest("".join([numba.__version__, *map(_file_digest, sorted(reached))]).encode())


def _callee_modules(module: ModuleType) -> Iterator[str]:
    """The modules whose compiled code `module` can reach through its global names."""
    package = module.__name__.partition(".")[0]
    is_package = hasattr(module, "__path__")  # whose attributes vary with what has been imported
    for member in list(vars(module).values()):
        if isinstance(member, ModuleType):
            if not is_package and member.__name__.partition(".")[0] in (package, "swarmkit"):
                yield member.__name__
        elif isinstance(member, Dispatcher | _Intrinsic):
            yield inspect.unwrap(member).__module__


@functools.cache
def _file_digest(module: str) -> str:
    path = Path(getattr(sys.modules[module], "__file__", None) or "")
    return _digest(path.read_bytes()) if path.is_file() else ""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
