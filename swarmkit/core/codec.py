"""Plain data to bytes and back, without pickle: an .npz of arrays and a JSON outline.

Plain data is None, numbers, strings, arrays, and lists, tuples, dicts, NamedTuples and attrs
records of plain data. An array that occurs twice is still one array afterwards. Decoding runs no
constructor, and imports only from swarmkit, `swarmkit_*` and the packages of registered parts.
"""

import importlib
import io
import json
import re
import sys
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Array
from swarmkit.core.configured import REGISTERED_NAMES

_MODULE = re.compile(r"(\w+)(?:\.(?!__)\w+)*")
_ATOMS = {type(None), bool, int, float, str}

Arrays = dict[int, tuple[int, Array | np.generic]]  # by id: the place in the file, and the array
MakeRecord = Callable[[str, str, dict[str, Any]], Any]


def encode(data: Any) -> bytes:
    arrays: Arrays = {}
    outline = json.dumps(_outline(data, arrays)).encode()
    file = io.BytesIO()
    contents = (array for _, array in arrays.values())
    np.savez(file, *contents, outline=np.frombuffer(outline, np.uint8))
    return file.getvalue()


def decode(content: bytes, record: MakeRecord | None = None) -> Any:
    """The data that `encode` was given. Anything else raises ValueError.

    `record(module, name, fields)` stands in for the classes of records, which may be gone.
    """
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if any(entry.compress_type for entry in archive.zip.infolist()):
                raise ValueError("it is compressed, so its size has no bound")
            arrays = dict(archive)
        return _rebuild(json.loads(arrays["outline"].tobytes()), arrays, record or _record)
    except Exception as error:  # zip, npy and JSON readers each have errors of their own
        raise ValueError(f"the saved data is damaged or not swarmkit's ({error})") from error


def _outline(data: Any, arrays: Arrays) -> Any:
    if type(data) in _ATOMS:
        return data
    if isinstance(data, np.ndarray | np.generic) and not data.dtype.hasobject:
        place, _ = arrays.setdefault(id(data), (len(arrays), data))
        entry = {"array" if isinstance(data, np.ndarray) else "scalar": place}
        return entry | {"aligned": True} if data.dtype.isalignedstruct else entry
    if isinstance(data, list):
        return [_outline(item, arrays) for item in data]
    if isinstance(data, dict):
        return {"dict": [_outline(list(pair), arrays) for pair in data.items()]}
    if (names := _field_names(type(data))) is not None:
        if "<locals>" in type(data).__qualname__:
            raise TypeError(
                f"a {type(data).__name__} cannot be saved: define its class outside any function"
            )
        fields = {name: _outline(getattr(data, name), arrays) for name in names}
        return {"record": [type(data).__module__, type(data).__qualname__, fields]}
    if isinstance(data, tuple):
        return {"tuple": _outline(list(data), arrays)}
    raise TypeError(
        f"a {type(data).__name__} cannot be saved: keep the state to arrays, numbers, strings, "
        "and lists, dicts, NamedTuples or attrs records of them"
    )


def _rebuild(outline: Any, arrays: dict[str, Array], record: MakeRecord) -> Any:
    match outline:
        case [*items]:
            return [_rebuild(item, arrays, record) for item in items]
        case {"array": number}:
            return _array(arrays, f"arr_{number}", "aligned" in outline)
        case {"scalar": number}:
            scalar = _array(arrays, f"arr_{number}", "aligned" in outline)
            return (scalar.view(np.recarray) if scalar.dtype.names else scalar)[()]
        case {"dict": pairs}:
            return dict(_rebuild(pairs, arrays, record))
        case {"tuple": items}:
            return tuple(_rebuild(items, arrays, record))
        case {"record": [module, name, fields]}:
            values = {field: _rebuild(value, arrays, record) for field, value in fields.items()}
            return record(module, name, values)
        case dict():
            raise ValueError("unknown kind of entry")
    return outline


def _array(arrays: dict[str, Array], name: str, aligned: bool) -> Array:
    """The .npy format drops a record's aligned flag, and Numba would compile for the new type."""
    dtype = arrays[name].dtype
    if aligned and dtype.names and not dtype.isalignedstruct:
        fields = [(field, dtype[field]) for field in dtype.names]
        arrays[name] = arrays[name].view(np.dtype(fields, align=True))
    return arrays[name]


def _record(module: str, name: str, values: dict[str, Any]) -> Any:
    kind: Any = _import_moved(module) if _is_ours(module) else sys.modules.get(module)
    for part in name.split("."):
        kind = getattr(kind, "__dict__", {}).get(part)
    if not isinstance(kind, type):
        raise ValueError(f"there is no class {module}.{name}")
    if _field_names(kind) != list(values):
        raise ValueError(f"{module}.{name} does not have the saved fields")
    if issubclass(kind, tuple):
        return tuple.__new__(kind, values.values())
    record = object.__new__(kind)
    for field, value in values.items():
        object.__setattr__(record, field, value)
    return record


def _import_moved(module: str) -> Any:
    """A package may list, in `MOVED_MODULES`, the new names of modules that saved data names."""
    package = importlib.import_module(module.partition(".")[0])
    return importlib.import_module(getattr(package, "MOVED_MODULES", {}).get(module, module))


def _is_ours(module: str) -> bool:
    if not (named := _MODULE.fullmatch(module)):
        return False
    registered = {kind.__module__.partition(".")[0] for kind in REGISTERED_NAMES}
    return named[1].partition("_")[0] == "swarmkit" or named[1] in registered


def _field_names(kind: Any) -> list[str] | None:
    if attrs.has(kind):
        return [field.name for field in attrs.fields(kind)]
    return list(kind._fields) if issubclass(kind, tuple) and hasattr(kind, "_fields") else None
