"""Write the reference pages from the registry and the docstrings: `python -m docs.generate`."""

import ast
import functools
import importlib
import inspect
import pkgutil
import re
import textwrap
import typing
from pathlib import Path

import attrs
import numpy as np
import scipy.sparse

import swarmkit
import swarmkit.kernels
from swarmkit.registry.catalog import catalog

NOTICE = "<!-- Written by `python -m docs.generate`. -->"

# The names of `swarmkit`, by topic. The topic without a list gets all the others.
FOR_USERS = {
    "Running": "cluster minimize maximize solve start segment compare Session read_checkpoint",
    "Results": "Result ClusterResult FrontResult History Progress Candidate Checkpoint Interrupted",
    "Spaces": "Box Labels Permutation Variables Real Integer Choice",
    "By name": "optimizer optimizers objective metric handler operator index indices register",
}
FOR_AUTHORS = {
    "Optimizers": "Optimizer AskTell Partitioner MultiSpaceOptimizer MoveOptimizer "
    "GeneticOptimizer parameter operator_parameter settle require_memory Unsuitable",
    "Operators and spaces": "Operator FunctionOperator Neighbourhood Crossover Selection Space",
    "Problems": "Problem FunctionProblem Encoding Objective Compiled Moves JointMoves "
    "ConstraintHandler CompiledHandler",
    "Clustering": "ClusteringProblem ClusterObjective PartitionObjective Minkowski Index "
    "ClusterSearch Dissimilarity Cosine Embedding Rows Pairs",
    "Runs": "",
}

# A guide explains the arguments of these, so the reference has only their first sentence.
GUIDES = {
    "cluster": "clustering.md",
    "minimize": "minimize.md",
    "solve": "checkpoints.md#limits",
    "segment": "images.md",
    "compare": "studies.md#arguments",
    "Session": "minimize.md#measurements-made-outside-python",
    "operator": "operators.md",
    "SwarmClustering": "scikit-learn.md",
    "suite": "studies.md#suites",
    "load": "files.md#from-python",
}


def optimizers_page():
    entries = [entry for entry in catalog().entries("optimizer") if entry.package == "swarmkit"]
    hybrids = [entry.name for entry in entries if "parts" in parameters_of(entry.offer)]
    methods = [entry.name for entry in entries if entry.name not in hybrids]
    yield f"# Optimizers\n\n{NOTICE}\n"
    yield "[Choosing](choosing.md) says which to use when. These take each kind of problem:\n"
    for title, problem in kinds_of_problem().items():
        yield wrapped(f"**{title}:** {listed(name for name in methods if takes(name, problem))}")
    yield wrapped(f"**Whatever their parts take:** {listed(hybrids)}") + "\n"
    for entry in entries:
        fields = parameters_of(entry.offer)
        yield f"## {entry.name}\n\n{description(entry.offer)}\n"
        yield from block(parameter(field) for name, field in fields.items() if name != "parts")


def kinds_of_problem():
    rows, box = np.arange(1.0, 41.0).reshape(20, 2), [(0, 1)] * 2
    return {
        "k centres": swarmkit.ClusteringProblem(rows, 2),
        "Unknown k": swarmkit.ClusteringProblem(rows),
        "Sizes and links": swarmkit.ClusteringProblem(rows, 2, min_size=5),
        "Medoids": swarmkit.ClusteringProblem(rows, 2, medoids=True),
        "Cosine": swarmkit.ClusteringProblem(rows, 2, metric=swarmkit.Cosine()),
        "Sparse rows": swarmkit.ClusteringProblem(scipy.sparse.csr_array(rows), 2),
        "Functions": swarmkit.FunctionProblem(sum, box),
        "Functions under constraints": swarmkit.FunctionProblem(sum, box, inequalities=sum),
        "Permutations": swarmkit.FunctionProblem(sum, swarmkit.Permutation(5)),
        "Several objectives": swarmkit.FunctionProblem(tuple, box, objectives=2),
    }


def takes(name, problem):
    try:
        swarmkit.settle(swarmkit.optimizer(name), problem, swarmkit.Budget())
    except swarmkit.Unsuitable:
        return False
    return True


def parameters_of(offer):
    fields = attrs.fields(offer) if isinstance(offer, type) else ()
    return {field.alias: field for field in fields if "doc" in field.metadata}


def parameter(field):
    default = "" if field.default is None else f"={field.default!r}"
    choices = field.metadata.get("choices", ())
    others = listed(choice for choice in choices if choice not in (field.default, None))
    return f"- `{field.alias}{default}`{others and f' (or {others})'}: {field.metadata['doc']}"


def api_page():
    yield f"# API for users\n\n{NOTICE}\n"
    yield from topics(FOR_USERS)
    for name in "metrics", "sklearn", "problems", "studies", "files":
        yield from module_section(name)


def authors_page():
    yield f"# API for authors\n\n{NOTICE}\n"
    yield from topics(FOR_AUTHORS)
    yield from module_section("testing")


def topics(titles):
    placed = " ".join([*FOR_USERS.values(), *FOR_AUTHORS.values()]).split()
    for title, names in titles.items():
        yield f"## {title}\n"
        rest = (name for name in swarmkit.__all__ if name not in placed)
        yield from entries(swarmkit, names.split() or rest)


def module_section(name):
    module = importlib.import_module(f"swarmkit.{name}")
    yield f"## {module.__name__}\n\n{description(module)}\n"
    yield from entries(module, (name for name in module.__all__ if name not in swarmkit.__all__))


def entries(module, names):
    """A list item for each minor name that needs only a sentence, and a section for each other."""
    items, sections, others = [], [], []
    for name in names:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            continue
        if not is_ours(thing):
            others.append(name)
            continue
        text, members = description(thing), list(members_of(thing))
        if name in GUIDES:
            text = f"{summary(thing)} See [the guide]({GUIDES[name]})."
        if members or "\n\n" in text or name in GUIDES:
            signature = [] if call(name, thing) == name else [f"`{call(name, thing)}`\n"]
            sections += [f"### {name}\n", *signature, *block([text]), *block(members)]
        else:
            items.append(f"- `{call(name, thing)}`:\n{textwrap.indent(text, '  ')}")
    yield from block([*items, others and wrapped(f"Also {listed(others)}.")])
    yield from sections


def members_of(thing):
    for name, member in vars(thing).items() if isinstance(thing, type) else ():
        is_property = isinstance(member, property | functools.cached_property)
        if name[0] != "_" and (is_property or inspect.isfunction(member)) and member.__doc__:
            yield f"- `{name if is_property else call(name, member)}`: {summary(member)}"


def kernels_page():
    yield f"# Kernels\n\n{NOTICE}\n"
    submodules = pkgutil.walk_packages(swarmkit.kernels.__path__, "swarmkit.kernels.")
    for found in ["swarmkit.kernels", *(each.name for each in submodules)]:
        module = importlib.import_module(found)
        items, others = [], []
        for name in public_names(module):
            source = inspect.unwrap(getattr(module, name))
            if is_ours(source) and has_docstring(source):
                items.append(f"- `{name}`: {summary(source)}")
            else:
                others.append(name)
        if items:
            yield f"## {found.removeprefix('swarmkit.')}\n\n{description(module)}\n"
            yield from block([*items, others and wrapped(f"Also {listed(others)}.")])


def public_names(module):
    """`__all__`, or else what the module itself defines."""
    if hasattr(module, "__all__"):
        return module.__all__
    names = []
    for node in ast.parse(inspect.getsource(module)).body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.append(name)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                names.append(name)
    public = (name for name in names if name[0] != "_")
    return [name for name in public if not isinstance(getattr(module, name), typing.TypeVar)]


def is_ours(thing):
    is_defined = inspect.isfunction(thing) or isinstance(thing, type)
    return is_defined and thing.__module__.startswith("swarmkit")


def has_docstring(thing):
    """A NamedTuple that has none gets its signature instead."""
    return bool(thing.__doc__) and not thing.__doc__.startswith(f"{thing.__name__}(")


def call(name, function):
    """A signature without annotations, which differ between versions of Python."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # an exception with the built-in constructor
        return name
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    if isinstance(function, type) and not bare:
        return name
    text = f"{name}{inspect.Signature(bare)}"
    return re.sub(r"<function .*? at 0x\w+>|\bNOTHING\b", "...", text)


def description(thing):
    if isinstance(thing, str):
        return f"The recipe `{thing}`."
    return inspect.cleandoc(thing.__doc__ or "")


def summary(thing):
    return " ".join(description(thing).split("\n\n")[0].split())


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def wrapped(item):
    return textwrap.fill(f"- {item}", 100, subsequent_indent="  ")


def block(lines):
    """The lines that are not empty, and a blank one after them if there are any."""
    lines = list(filter(None, lines))
    return [*lines, ""] if lines else []


PAGES = {
    "optimizers.md": optimizers_page,
    "api.md": api_page,
    "api-authors.md": authors_page,
    "kernels.md": kernels_page,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text("\n".join(page()), encoding="utf-8")
