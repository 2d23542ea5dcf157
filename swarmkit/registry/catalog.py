"""Who offers what under which name."""

import functools
import importlib.metadata
import re
from collections.abc import Callable
from typing import Any

import attrs
import pluggy

from swarmkit.core.errors import unknown
from swarmkit.core.parameters import REGISTERED_NAMES
from swarmkit.registry import hooks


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
        if isinstance(entry.offer, type):
            REGISTERED_NAMES.setdefault(entry.offer, entry.name)

    def remove(self, kind: str, name: str) -> None:
        self._claims[kind].pop(_key(name), None)

    def claims(self, kind: str, name: str) -> list[Entry]:
        """The entries under a name. More than one is a clash."""
        return self._claims[kind].get(_key(name), [])

    def entries(self, kind: str) -> list[Entry]:
        found = (entry for claims in self._claims[kind].values() for entry in claims)
        return sorted(found, key=lambda entry: (entry.name, entry.package))

    def names(self, kind: str) -> list[str]:
        return sorted(claims[0].name for claims in self._claims[kind].values())

    def find(self, kind: str, name: str) -> Entry:
        match self.claims(kind, name):
            case [entry]:
                return entry
            case []:
                failures = (
                    f" The plugin {who} failed to load: {why}" for who, why in self.broken.items()
                )
                raise ValueError(unknown(kind, name, self.names(kind)) + "".join(failures))
            case claims:
                packages = " and ".join(sorted(entry.package for entry in claims))
                raise ValueError(
                    f"the {kind} {name!r} is claimed by {packages}; uninstall one of them"
                )


@functools.cache
def catalog() -> Catalog:
    """All installed plugins, loaded one at a time on first use."""
    found = Catalog()
    for point in importlib.metadata.entry_points(group="swarmkit"):
        found.load(point.name, _package_of(point.dist), point.load)
    return found


@functools.cache
def _package_of(distribution: Any) -> str:
    return str(distribution.name)  # parses the whole metadata file


def require_name(name: Any) -> None:
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(
            f"{name!r} cannot be a name in a recipe: use letters, digits and underscores"
        )


def _offers(module: Any) -> list[tuple[str, str, Any]]:
    manager = pluggy.PluginManager("swarmkit")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    offers = [
        (kind, name, offer)
        for kind, hook in hooks.HOOKS.items()
        for answer in getattr(manager.hook, hook)()
        for name, offer in answer.items()
    ]
    if not offers:
        raise ValueError("it offers nothing; is @swarmkit.hookimpl missing?")
    for _, name, _ in offers:
        require_name(name)
    return offers


def _key(name: str) -> str:
    """Letter case and separators do not matter: ATTA-C is atta_c, and k-means is kmeans."""
    return re.sub(r"[-_\s]", "", name).lower()
