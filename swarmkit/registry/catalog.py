"""Who offers what under which name."""

import functools
import importlib.metadata
import keyword
import re
import threading
from collections.abc import Callable
from typing import Any

import attrs
import pluggy

from swarmkit.core.configured import class_of, give_name, take_name
from swarmkit.core.errors import unknown
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.operators import Operator
from swarmkit.core.optimizer import Optimizer
from swarmkit.registry import hooks

_BASES = {"optimizer": Optimizer, "handler": ConstraintHandler, "operator": Operator}
_LOADING = threading.RLock()


@attrs.frozen
class Entry:
    """`offer` is a class, a configured part, or a recipe."""

    name: str
    offer: Any
    package: str


class Catalog:
    """`broken` maps each plugin that could not be loaded to the cause."""

    def __init__(self) -> None:
        self.broken: dict[str, str] = {}
        self._claims: dict[str, dict[str, list[Entry]]] = {kind: {} for kind in hooks.HOOKS}

    def load(self, plugin: str, package: str, get_module: Callable[[], Any]) -> None:
        """Add all that a plugin offers, or nothing if any of it fails."""
        try:
            offers = _offers(get_module())
        except (Exception, SystemExit) as error:
            self.broken[f"{plugin} ({package})"] = f"{type(error).__name__}: {error}"
            return
        for kind, name, offer in offers:
            self.add(kind, Entry(name, offer, package))

    def add(self, kind: str, entry: Entry) -> None:
        self._claims[kind].setdefault(_key(entry.name), []).append(entry)
        if kind != "index":  # all of one class, so each carries its own name
            give_name(entry.offer, entry.name)

    def remove(self, kind: str, name: str) -> None:
        for entry in self._claims[kind].pop(_key(name), []):
            take_name(entry.offer, entry.name)

    def claims(self, kind: str, name: str) -> list[Entry]:
        """The entries under a name. More than one is a clash."""
        return self._claims[kind].get(_key(name), [])

    def entries(self, kind: str) -> list[Entry]:
        found = (entry for claims in self._claims[kind].values() for entry in claims)
        return sorted(found, key=lambda entry: (entry.name, entry.package))

    def names(self, kind: str) -> list[str]:
        return sorted(claims[0].name for claims in self._claims[kind].values())

    def refusal(self, kind: str, name: str, known: list[str]) -> ValueError:
        """The error for an unknown name, which a broken plugin may have been meant to offer."""
        failures = (f" The plugin {who} failed to load: {why}" for who, why in self.broken.items())
        return ValueError(unknown(kind, name, known) + "".join(failures))

    def find(self, kind: str, name: str) -> Entry:
        match self.claims(kind, name):
            case [entry]:
                return entry
            case []:
                raise self.refusal(kind, name, self.names(kind))
            case claims:
                packages = " and ".join(sorted(entry.package for entry in claims))
                raise ValueError(
                    f"the {kind} {name!r} is claimed by {packages}; uninstall one of them"
                )


def catalog() -> Catalog:
    """All installed plugins, loaded one at a time on first use.

    A plugin that asks for another while it loads sees all the rest loaded first.
    """
    with _LOADING:
        found, waiting = _installed()
        while waiting:
            point = waiting.pop()
            try:
                found.load(point.name, _package_of(point.dist), point.load)
            except KeyboardInterrupt:
                waiting.append(point)
                raise
        return found


@functools.cache
def _installed() -> tuple[Catalog, list[importlib.metadata.EntryPoint]]:
    return Catalog(), list(importlib.metadata.entry_points(group="swarmkit"))


@functools.cache
def _package_of(distribution: Any) -> str:
    return str(distribution.name)  # parses the whole metadata file


def require_name(name: Any) -> None:
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(
            f"{name!r} cannot be a name in a recipe: use letters, digits and underscores, "
            "starting with a letter, and no Python keyword"
        )


def _offers(module: Any) -> list[tuple[str, str, Any]]:
    manager = pluggy.PluginManager("swarmkit")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    offers: list[tuple[str, str, Any]] = []
    for kind, hook in hooks.HOOKS.items():
        for answer in getattr(manager.hook, hook)():
            if not isinstance(answer, dict):
                raise TypeError(f"{hook} must return a dict of names, not {answer!r:.60}")
            offers += [(kind, name, offer) for name, offer in answer.items()]
    if not offers:
        raise ValueError("it offers nothing; is @swarmkit.hookimpl missing?")
    for kind, name, offer in offers:
        require_name(name)
        base = _BASES.get(kind, object)
        if not issubclass(class_of(offer), (base, str)):
            raise TypeError(
                f"its {kind} {name!r} is neither a swarmkit.{base.__name__} nor a recipe"
            )
    return offers


def _key(name: str) -> str:
    """Letter case and separators do not matter: ATTA-C is atta_c, and k-means is kmeans."""
    return re.sub(r"[-_\s]", "", name).lower()
