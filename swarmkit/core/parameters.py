"""Checked arguments, parameters and fields of stored records."""

import inspect
import numbers
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from swarmkit.core.errors import unknown

_KINDS: dict[str, tuple[Any, str]] = {
    "int": (numbers.Integral, "a whole number"),
    "float": (numbers.Real, "a number"),
    "bool": (bool, "True or False"),
    "str": (str, "a string"),
}
_LIMITS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}
_FOREIGN_KEYWORDS = {  # SciPy's and scikit-learn's
    "n_clusters": "k",
    "random_state": "seed",
    "rng": "seed",
    "method": "optimizer",
    "algorithm": "optimizer",
    "constraints": "inequalities",
    "maxiter": "max_evaluations",
    "max_iter": "max_evaluations",
    "maxfev": "max_evaluations",
}


def check(name: str, value: Any, kind: str, **limits: float) -> None:
    """Refuse a value that is not of the kind ("int", "float", ...) or is outside the limits."""
    required, described = _KINDS[kind]
    value = plain(value)
    if not isinstance(value, required) or (isinstance(value, bool) and kind != "bool"):
        raise TypeError(f"{name} must be {described}, not {value!r}")
    if kind == "int":
        limits = {"below": 2**62, **limits}
    elif kind == "float" and not abs(value) < 1e308 and value != limits.get("at_most"):
        raise ValueError(f"{name} must be finite, not {value!r}")
    for limit, bound in limits.items():
        if not _LIMITS[limit](value, bound):
            raise ValueError(f"{name} must be {limit.replace('_', ' ')} {bound}, not {value!r}")


def as_path(name: str, value: object) -> Path:
    """An argument as an absolute path, since an objective may change the working folder."""
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a path, not {value!r}")
    return Path(value).expanduser().absolute()


def check_keywords(given: Iterable[str], known: type, function: Callable[..., Any]) -> None:
    """Refuse one of a function's `**options` that the TypedDict `known` lacks."""
    for name in given:
        if name not in known.__annotations__:
            named = inspect.signature(function).parameters.keys() - {"options"}
            names = [*named, *known.__annotations__]
            raise TypeError(unknown("keyword", name, names, _FOREIGN_KEYWORDS.get(name)))


def parameter(default: Any, doc: str, *, choices: Sequence[Any] = (), **limits: float) -> Any:
    """An attrs field, checked against its annotation and its limits.

    The limits are `at_least`, `above`, `at_most` and `below`. `swarmkit describe` shows `doc`.
    """

    def validate(part: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        check_field(f"{part.name}: {field.name}", field, value, choices, limits)

    metadata = {"doc": doc, "choices": choices}
    return attrs.field(default=default, converter=plain, validator=validate, metadata=metadata)


def check_field(
    name: str,
    field: "attrs.Attribute[Any]",
    value: Any,
    choices: Sequence[Any],
    limits: dict[str, float],
) -> None:
    kinds = (field.type.__name__ if type(field.type) is type else str(field.type)).split(" | ")
    if value is None and "None" in kinds:
        return
    if choices and value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}")
    if kinds[0] in _KINDS and set(kinds[1:]) <= {"None"}:
        check(name, value, kinds[0], **limits)


def typed(kind: Any, members: Any = object, **options: Any) -> Any:
    """An attrs field of a record read from a file, refused unless it and its members fit."""

    def validate(_: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        held = value.values() if isinstance(value, dict) else value if kind is list else ()
        has_names = not isinstance(value, dict) or all(isinstance(key, str) for key in value)
        members_fit = has_names and all(isinstance(each, members) for each in held)
        if not (isinstance(value, kind) and members_fit):
            raise TypeError(f"{field.name} cannot be {value!r:.60}")

    return attrs.field(validator=validate, **options)


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if isinstance(value, np.generic) else value
