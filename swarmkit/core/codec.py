"""Plain data to bytes and back, without pickle: an .npz of arrays and a JSON outline.

Plain data is None, numbers, strings, arrays, and lists, tuples, dicts, NamedTuples and attrs
records of plain data. Decoding runs no constructor, and imports nothing but swarmkit's own modules
and plugin packages named `swarmkit_*`.
"""

import importlib
import io
import json
import re
import sys
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Array

_IMPORTABLE = re.compile(r"swarmkit(_\w+)?(\.(?!__)\w+)*")


def encode(data: Any) -> bytes:
    arrays: list[Array] = []
    outline = json.dumps(_outline(data, arrays)).encode()
    file = io.BytesIO()
    np.savez(file, *arrays, outline=np.frombuffer(outline, np.uint8))
    return file.getvalue()


def decode(content: bytes) -> Any:
    """The data that `encode` was given. Anything else raises ValueError."""
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return _rebuild(json.loads(arrays["outline"].tobytes()), arrays)
    except Exception as error:  # zip, npy and JSON readers each have errors of their own
        raise ValueError(f"the saved data is damaged or not swarmkit's ({error})") from error


def _outline(data: Any, arrays: list[Array]) -> Any:
    if isinstance(data, np.ndarray | np.generic) and not data.dtype.hasobject:
        arrays.append(np.asarray(data))
        return {"array" if isinstance(data, np.ndarray) else "scalar": len(arrays) - 1}
    if data is None or isinstance(data, bool | int | float | str):
        return data
    if isinstance(data, list):
        return [_outline(item, arrays) for item in data]
    if isinstance(data, dict):
        return {"dict": [_outline(list(pair), arrays) for pair in data.items()]}
    if names := _field_names(type(data)):
        fields = {name: _outline(getattr(data, name), arrays) for name in names}
        return {"record": [type(data).__module__, type(data).__qualname__, fields]}
    if isinstance(data, tuple):
        return {"tuple": _outline(list(data), arrays)}
    raise TypeError(
        f"a {type(data).__name__} cannot be saved: keep the state to arrays, numbers, strings, "
        "and lists, dicts, NamedTuples or attrs records of them"
    )


def _rebuild(outline: Any, arrays: Any) -> Any:
    match outline:
        case [*items]:
            return [_rebuild(item, arrays) for item in items]
        case {"array": number}:
            return arrays[f"arr_{number}"]
        case {"scalar": number}:
            return arrays[f"arr_{number}"][()]
        case {"dict": pairs}:
            return dict(_rebuild(pairs, arrays))
        case {"tuple": items}:
            return tuple(_rebuild(items, arrays))
        case {"record": [module, name, fields]}:
            values = {field: _rebuild(value, arrays) for field, value in fields.items()}
            return _record(module, name, values)
        case dict():
            raise ValueError("unknown kind of entry")
    return outline


def _record(module: str, name: str, values: dict[str, Any]) -> Any:
    kind: Any = (
        importlib.import_module(module) if _IMPORTABLE.fullmatch(module) else sys.modules[module]
    )
    for part in name.split("."):
        kind = vars(kind)[part]
    if not values or _field_names(kind) != list(values):
        raise ValueError(f"{module}.{name} does not have the saved fields")
    if issubclass(kind, tuple):
        return tuple.__new__(kind, values.values())
    record = object.__new__(kind)
    for field, value in values.items():
        object.__setattr__(record, field, value)
    return record


def _field_names(kind: Any) -> list[str]:
    if attrs.has(kind):
        return [field.name for field in attrs.fields(kind)]
    return list(getattr(kind, "_fields", ())) if issubclass(kind, tuple) else []
