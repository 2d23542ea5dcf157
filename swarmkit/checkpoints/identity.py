"""Short descriptions that tell whether saved work belongs to the call at hand."""

import functools
import importlib.metadata
import inspect
import re
from collections.abc import Mapping
from types import FunctionType
from typing import Any

import numpy as np
import xxhash

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def describe(value: object) -> str:
    """The same text for an equal value in any process. An array gives its shape and a digest."""
    if not isinstance(value, np.ndarray):
        return _ADDRESS.sub("", str(value))
    digest = xxhash.xxh3_64(value.dtype.str.encode())
    digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
    return f"{'×'.join(map(str, value.shape))} numbers with digest {digest.hexdigest()}"


def describe_all(values: Mapping[str, object]) -> dict[str, str]:
    """Those that are set, so that a setting added later does not disown older files."""
    return {name: describe(value) for name, value in values.items() if value is not None}


def describe_part(what: str, part: object) -> dict[str, str]:
    """An optimizer by its recipe, by the defaults which that leaves out, and by its code."""
    code = xxhash.xxh3_64_hexdigest(_source(part).encode())
    return describe_all({what: part, f"{what} in full": repr(part), f"the code of {what}": code})


def _source(part: object) -> str:
    """That of its methods and its members' methods, and of what they call in their own modules.

    It goes function by function, since Python cannot find a class's source in a notebook.
    """
    waiting = [
        member
        for kind in type(part).__mro__
        if not kind.__module__.startswith("swarmkit.")
        for name, member in vars(kind).items()
        if not name.startswith("__")
    ]
    sources: dict[FunctionType, str] = {}
    while waiting:
        if (function := _function_in(waiting.pop())) and function not in sources:
            sources[function] = _text(function)
            named = map(function.__globals__.get, re.findall(r"\w+", sources[function]))
            waiting += [
                each for each in named if getattr(each, "__module__", "") == function.__module__
            ]
    return "".join([*sources.values(), *map(_source, getattr(part, "parts", ()))])


def _function_in(member: Any) -> FunctionType | None:
    """The plain function behind a method, a property or a kernel."""
    function = inspect.unwrap(getattr(member, "fget", member))
    return function if isinstance(function, FunctionType) else None


def _text(function: FunctionType) -> str:
    try:
        return inspect.getsource(function)
    except OSError:  # typed at a prompt
        code = function.__code__
        return describe((code.co_code, code.co_names, code.co_consts))


@functools.cache
def release() -> str:
    return importlib.metadata.version("swarmkit")


def difference(saved: dict[str, str], now: dict[str, str]) -> str:
    """The first thing that changed, as a clause; empty if nothing did."""
    for name in saved | now:
        before, after = saved.get(name, "not set"), now.get(name, "not set")
        if before != after:
            return f"{name} was {before} and is now {after}"
    return ""
