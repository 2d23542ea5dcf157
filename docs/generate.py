"""Write the two reference pages from the registry and the docstrings: `python -m docs.generate`."""

import functools
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import attrs
import numpy as np

import swarmkit
import swarmkit.kernels
from swarmkit.registry.catalog import catalog

NOTICE = "<!-- Written by `python -m docs.generate`. -->"
MODULES = ["swarmkit", "swarmkit.metrics", "swarmkit.sklearn", "swarmkit.testing"]
MODULES += ["swarmkit.studies", "swarmkit.files", "swarmkit.problems"]


def optimizers_page():
    entries = [entry for entry in catalog().entries("optimizer") if entry.package == "swarmkit"]
    rows = np.arange(40.0).reshape(20, 2)
    problems = {
        "Clusters": swarmkit.ClusteringProblem(rows, 2),
        "Finds k": swarmkit.ClusteringProblem(rows),
        "Sizes, links": swarmkit.ClusteringProblem(rows, 2, min_size=5),
        "Medoids": swarmkit.ClusteringProblem(rows, 2, medoids=True),
        "Functions": swarmkit.FunctionProblem(sum, [(0, 1)]),
        "Constraints": swarmkit.FunctionProblem(sum, [(0, 1)], inequalities=sum),
        "Orders": swarmkit.FunctionProblem(sum, swarmkit.Permutation(5)),
        "Fronts": swarmkit.FunctionProblem(tuple, [(0, 1)] * 2, objectives=2),
    }
    yield f"# Optimizers\n\n{NOTICE}\n\n[Choosing](choosing.md) says which to use when."
    yield 'A hybrid, marked "parts", takes what its parts take.\n'
    yield from table(
        ["Name", *problems, "Method"],
        (
            [f"[`{entry.name}`](#{entry.name})"]
            + [takes(entry, problem) for problem in problems.values()]
            + [summary(description(entry.offer))]
            for entry in entries
        ),
    )
    for entry in entries:
        yield f"## {entry.name}\n\n{description(entry.offer)}\n"
        fields = attrs.fields(entry.offer) if isinstance(entry.offer, type) else ()
        if documented := [field for field in fields if "doc" in field.metadata]:
            yield from table(
                ["Parameter", "Default", "Meaning"],
                ([f"`{f.alias}`", f"`{f.default!r}`", f.metadata["doc"]] for f in documented),
            )


def takes(entry, problem):
    if isinstance(entry.offer, type) and "parts" in attrs.fields_dict(entry.offer):
        return "parts"
    try:
        swarmkit.settle(swarmkit.optimizer(entry.name), problem, swarmkit.Budget())
    except swarmkit.Unsuitable:
        return ""
    return "yes"


def api_page():
    yield f"# API reference\n\n{NOTICE}\n"
    for name in MODULES:
        module = importlib.import_module(name)
        yield f"## {name}\n\n{description(module)}\n"
        for member in sorted(module.__all__, key=lambda member: (member[0].isupper(), member)):
            thing = getattr(module, member)
            if not getattr(thing, "__module__", "").startswith("swarmkit"):
                continue
            yield f"### {member}\n\n`{call(member, thing)}`\n\n{description(thing)}\n"
            if isinstance(thing, type) and (methods := list(members_of(thing))):
                yield from table(["Member", "Meaning"], methods)
    yield "## swarmkit.kernels\n"
    submodules = pkgutil.walk_packages(swarmkit.kernels.__path__, "swarmkit.kernels.")
    for name in ["swarmkit.kernels", *(found.name for found in submodules)]:
        module = importlib.import_module(name)
        yield f"### `{name}`\n\n{description(module)}\n"
        yield from table(["Name", "Meaning"], kernels_of(module))


def members_of(kind):
    for name, member in vars(kind).items():
        is_property = isinstance(member, property | functools.cached_property)
        if name[0] != "_" and (is_property or inspect.isfunction(member)) and member.__doc__:
            yield f"`{name if is_property else call(name, member)}`", summary(description(member))


def kernels_of(module):
    for name, member in vars(module).items():
        source = inspect.unwrap(member)
        is_own = getattr(source, "__module__", None) == module.__name__ and name[0] != "_"
        is_public = is_own or name in getattr(module, "__all__", ())
        if is_public and inspect.isfunction(source) and source.__doc__:
            yield f"`{name}`", summary(description(source))


def call(name, function):
    """A signature without annotations, which differ between versions of Python."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # an exception with the built-in constructor
        return name
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return re.sub(r"<function .*? at 0x\w+>", "...", f"{name}{inspect.Signature(bare)}")


def description(thing):
    if isinstance(thing, str):
        return f"The recipe `{thing}`."
    return inspect.cleandoc(thing.__doc__ or "")


def summary(text):
    return " ".join(text.split("\n\n")[0].split())


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |"
    yield ""


PAGES = {"optimizers.md": optimizers_page, "api.md": api_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text("\n".join(page()), encoding="utf-8")
