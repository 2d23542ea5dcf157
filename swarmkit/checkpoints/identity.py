"""Short descriptions that tell whether saved work belongs to the call at hand."""

import contextlib
import functools
import importlib.metadata
import inspect
import re
from typing import Any

import numpy as np
import xxhash

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def describe(value: Any) -> str:
    """The same text for an equal value in any process. An array gives its shape and a digest."""
    if not isinstance(value, np.ndarray):
        return _ADDRESS.sub("", str(value))
    digest = xxhash.xxh3_64(value.dtype.str.encode())
    digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
    return f"{'×'.join(map(str, value.shape))} numbers with digest {digest.hexdigest()}"


def describe_all(values: dict[str, Any]) -> dict[str, str]:
    """Those that are set, so that a setting added later does not disown older files."""
    return {name: describe(value) for name, value in values.items() if value is not None}


def describe_part(what: str, part: Any) -> dict[str, str]:
    """An optimizer by its recipe, by the defaults which that leaves out, and by its code."""
    code = xxhash.xxh3_64_hexdigest(_source(part).encode())
    return describe_all({what: part, f"{what} in full": repr(part), f"the code of {what}": code})


def _source(part: Any) -> str:
    own = ""
    with contextlib.suppress(OSError, TypeError):  # as for a class typed at a prompt
        own = inspect.getsource(type(part))
    return own + "".join(map(_source, getattr(part, "parts", ())))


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
