"""Validated parameters, and the printing of a configured part as a recipe."""

import numbers
import operator
import re
import weakref
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from swarmkit.core.errors import unknown

REGISTERED_NAMES: "weakref.WeakKeyDictionary[type, str]" = weakref.WeakKeyDictionary()
_PRESETS: dict[type, Any] = {}  # the instance that a name stands for, if its class has no other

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


def check(name: str, value: Any, kind: str, **limits: float) -> None:
    """Refuse a value that is not of the kind ("int", "float", ...) or is outside the limits."""
    required, described = _KINDS[kind]
    if not isinstance(value, required) or (isinstance(value, bool) and kind != "bool"):
        raise TypeError(f"{name} must be {described}, not {value!r}")
    if kind == "int":
        limits = {"below": 2**62, **limits}
    elif kind == "float" and not abs(value) < 1e308 and value != limits.get("at_most"):
        raise ValueError(f"{name} must be finite, not {value!r}")
    for limit, bound in limits.items():
        if not _LIMITS[limit](value, bound):
            raise ValueError(f"{name} must be {limit.replace('_', ' ')} {bound}, not {value!r}")


def parameter(default: Any, doc: str, *, choices: Sequence[Any] = (), **limits: float) -> Any:
    """An attrs field, checked against its annotation and its limits.

    The limits are `at_least`, `above`, `at_most` and `below`. `swarmkit describe` shows `doc`.
    """

    def validate(part: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        _check_field(f"{part.name}: {field.name}", field, value, choices, limits)

    return attrs.field(default=default, converter=_plain, validator=validate, metadata={"doc": doc})


def _check_field(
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
        if not (isinstance(value, kind) and all(isinstance(each, members) for each in held)):
            raise TypeError(f"{field.name} cannot be {value!r:.60}")

    return attrs.field(validator=validate, **options)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class Configured:
    """A part made from parameters. It prints as the recipe that rebuilds it."""

    @property
    def name(self) -> str:
        return _name_of(type(self))

    def __str__(self) -> str:
        arguments: list[str] = []
        preset = _PRESETS.get(type(self))
        for field in settable_fields(type(self)):
            value = getattr(self, field.name)
            if field.name == "parts":
                arguments[:0] = map(_spell, value)
            elif not _same(value, getattr(preset, field.name, field.default)):
                arguments.append(f"{field.alias}={_spell(value)}")
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name


def configure(offer: Any, parameters: dict[str, Any]) -> Any:
    """A part from its class, or from another of its kind, and some of its parameters."""
    kind = offer if isinstance(offer, type) else type(offer)
    name, fields = _name_of(kind), {str(field.alias): field for field in settable_fields(kind)}
    for key, value in parameters.items():
        if key == "parts" and key not in fields:
            raise ValueError(f"{name} takes no other optimizers, and its parameters go by name")
        if key not in fields:
            raise ValueError(f"{name}: {unknown('parameter', key, fields.keys() - {'parts'})}")
        if not (fields[key].validator or fields[key].converter):
            _check_field(f"{name}: {key}", fields[key], _plain(value), (), {})
    if isinstance(offer, type):
        return offer(**parameters)
    return attrs.evolve(offer, **parameters) if parameters else offer


def give_name(offer: Any, name: str) -> None:
    """Let a class print under its first name, or failing that under an instance's."""
    if isinstance(offer, type):
        if _PRESETS.pop(offer, None) is not None or offer not in REGISTERED_NAMES:
            REGISTERED_NAMES[offer] = name
    elif isinstance(offer, Configured) and type(offer) not in REGISTERED_NAMES:
        REGISTERED_NAMES[type(offer)], _PRESETS[type(offer)] = name, offer


def take_name(offer: Any, name: str) -> None:
    """Undo `give_name`."""
    kind = offer if isinstance(offer, type) else type(offer)
    if REGISTERED_NAMES.get(kind) == name:
        del REGISTERED_NAMES[kind]
        _PRESETS.pop(kind, None)


def settable_fields(kind: Any) -> "list[attrs.Attribute[Any]]":
    """The parameters that a class takes."""
    return [field for field in attrs.fields(kind) if field.init] if attrs.has(kind) else []


def _name_of(kind: type) -> str:
    return REGISTERED_NAMES.get(kind) or re.sub("(?<=[a-z])(?=[A-Z])", "_", kind.__name__).lower()


def _same(value: Any, default: Any) -> bool:
    """A part may stand where the default is its recipe."""
    return _spell(value) == _spell(default) or (
        isinstance(value, Configured) and str(value) == default
    )


def _spell(value: Any) -> str:
    if isinstance(value, Configured):
        return str(value)
    if isinstance(value, tuple | list | np.ndarray):
        return f"[{', '.join(map(_spell, value))}]"
    return repr(_plain(value))
