"""`swarmkit list`: what is installed."""

import inspect
from typing import Any

from swarmkit import Index
from swarmkit.cli import options, terminal
from swarmkit.registry.catalog import Entry, catalog

KINDS = {
    "optimizer": "Optimizers",
    "objective": "Objectives",
    "metric": "Metrics",
    "handler": "Constraint handlers",
    "index": "Indices",
    "operator": "Operators",
}


def list_parts(as_json: options.Json = False) -> None:
    """List the installed optimizers, objectives, metrics, handlers, indices and operators."""
    installed = catalog()
    found = {kind: [_row(kind, entry) for entry in installed.entries(kind)] for kind in KINDS}
    if as_json:
        terminal.show_json({**found, "broken": installed.broken})
        return
    for kind, rows in found.items():
        terminal.show_table([KINDS[kind], ""], [(row["name"], _line(row)) for row in rows])
        terminal.say()
    for plugin, cause in installed.broken.items():
        terminal.say(f"The plugin {plugin} failed to load: {cause}")
    terminal.say("`swarmkit describe NAME` shows the parameters of one.")


def documentation(offer: object) -> str:
    if isinstance(offer, str):
        return f"The recipe {offer}."
    if isinstance(offer, Index):
        basis = "Compares with known classes" if offer.needs_truth else "Needs only the data"
        return f"{basis}; {'higher' if offer.higher_is_better else 'lower'} is better."
    return inspect.cleandoc(offer.__doc__ or "")


def _row(kind: str, entry: Entry) -> dict[str, Any]:
    rivals = [other.package for other in catalog().claims(kind, entry.name) if other is not entry]
    summary = " ".join(documentation(entry.offer).split("\n\n")[0].split())
    return {"name": entry.name, "package": entry.package, "summary": summary, "clashes": rivals}


def _line(row: dict[str, Any]) -> str:
    if row["clashes"]:
        return f"Unusable: {row['package']} and {' and '.join(row['clashes'])} claim this name."
    return row["summary"] + ("" if row["package"] == "swarmkit" else f" ({row['package']})")
