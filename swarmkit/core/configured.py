"""Parts that are made from parameters: their names, and how each prints as its recipe."""

import functools
import re
import weakref
from typing import Any

import attrs
import numpy as np

from swarmkit.core.errors import unknown
from swarmkit.core.parameters import check_field, plain

REGISTERED_NAMES: "weakref.WeakKeyDictionary[type, str]" = weakref.WeakKeyDictionary()
_PRESETS: dict[type, Any] = {}  # the instance that a name stands for, if its class has no other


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

    def __repr__(self) -> str:
        """For a class that attrs did not make, so that saved work can tell its settings apart."""
        settings = (
            f"{name}={value!r}"
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), functools.cached_property)
        )
        return f"{type(self).__name__}({', '.join(settings)})"


def configure(offer: Any, parameters: dict[str, Any]) -> Any:
    """A part from its class, or from another of its kind, and some of its parameters."""
    kind = class_of(offer)
    name, fields = _name_of(kind), {str(field.alias): field for field in settable_fields(kind)}
    for key, value in parameters.items():
        if key == "parts" and key not in fields:
            raise ValueError(f"{name} takes no other optimizers, and its parameters go by name")
        if key not in fields:
            raise ValueError(f"{name}: {unknown('parameter', key, fields.keys() - {'parts'})}")
        if not (fields[key].validator or fields[key].converter):
            check_field(f"{name}: {key}", fields[key], plain(value), (), {})
    if isinstance(offer, type):
        return offer(**parameters)
    return attrs.evolve(offer, **parameters) if parameters else offer


def give_name(offer: object, name: str) -> None:
    """Let a class print under its first name, or failing that under an instance's."""
    if isinstance(offer, type):
        if _PRESETS.pop(offer, None) is not None or offer not in REGISTERED_NAMES:
            REGISTERED_NAMES[offer] = name
    elif isinstance(offer, Configured) and type(offer) not in REGISTERED_NAMES:
        REGISTERED_NAMES[type(offer)], _PRESETS[type(offer)] = name, offer


def take_name(offer: object, name: str) -> None:
    """Undo `give_name`."""
    kind = class_of(offer)
    if REGISTERED_NAMES.get(kind) == name:
        del REGISTERED_NAMES[kind]
        _PRESETS.pop(kind, None)


def class_of(offer: object) -> type:
    """A part is offered as its class or as an instance."""
    return offer if isinstance(offer, type) else type(offer)


def settable_fields(kind: type) -> "list[attrs.Attribute[Any]]":
    """The parameters that a class takes."""
    return [field for field in attrs.fields(kind) if field.init] if attrs.has(kind) else []


def _name_of(kind: type) -> str:
    return REGISTERED_NAMES.get(kind) or re.sub("(?<=[a-z])(?=[A-Z])", "_", kind.__name__).lower()


def _same(value: object, default: object) -> bool:
    """A part may stand where the default is its recipe."""
    return _spell(value) == _spell(default) or (
        isinstance(value, Configured) and str(value) == default
    )


def _spell(value: object) -> str:
    if isinstance(value, Configured):
        return str(value)
    if isinstance(value, tuple | list | np.ndarray):
        return f"[{', '.join(map(_spell, value))}]"
    return repr(plain(value))
