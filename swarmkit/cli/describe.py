"""`swarmkit describe`: one part's documentation and parameters."""

from collections.abc import Iterator
from typing import Annotated, Any

import attrs
from typer import Argument

import swarmkit
from swarmkit.cli import terminal
from swarmkit.cli.listing import KINDS, documentation
from swarmkit.core.configured import class_of, settable_fields
from swarmkit.registry.catalog import catalog

Name = Annotated[str, Argument(metavar="NAME", help="A name from `list`, or a recipe.")]


def describe(name: Name) -> None:
    """Show what an optimizer or any other part does, and its parameters."""
    installed, head = catalog(), name.partition("(")[0]
    kinds = [kind for kind in KINDS if installed.claims(kind, head)]
    if not kinds:
        known = [each for kind in KINDS for each in installed.names(kind)]
        raise installed.refusal("name", head, known)
    for kind in kinds:
        entry = installed.find(kind, head)
        offer = entry.offer if head == name else getattr(swarmkit, kind)(name)
        terminal.say(f"{entry.name}: {kind} from {entry.package}\n\n{documentation(offer)}")
        if kind != "index" and (rows := list(_parameters(offer))):
            terminal.say()
            value = "Default" if head == name else "Value"
            terminal.show_table(["Parameter", value, "Meaning"], rows)


def _parameters(offer: object) -> Iterator[tuple[str, str, str]]:
    is_class = isinstance(offer, type)
    for field in settable_fields(class_of(offer)):
        value: Any = field.default if is_class else getattr(offer, field.name)
        if value is attrs.NOTHING or isinstance(value, attrs.Factory):  # type: ignore[arg-type]
            value = ""
        text = ", ".join(map(str, value)) if field.name == "parts" else str(value)
        yield field.alias or field.name, text, field.metadata.get("doc", "")
