"""Whether stored work belongs to the call at hand: one test for checkpoints, journals and studies.

Settings are compared as short descriptions, which do not depend on swarmkit's own code, so they
hold from one release to the next. Functions are compared by their values (see `probes`).
"""

import functools
import importlib.metadata
import importlib.util
import inspect
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import xxhash

from swarmkit.core.configured import settable_fields
from swarmkit.core.operators import Operator
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.run import Run

Identity = dict[str, str]

OPTIMIZER, CODE = "the optimizer", "the code of "
_DETAIL = re.compile(f"^{CODE}| in full$")  # of a part; 0.1.0 kept these for built-in ones too
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def describe(value: object) -> str:
    """The same text for an equal value in any process. An array gives its shape and a digest."""
    if not isinstance(value, np.ndarray):
        return _ADDRESS.sub("", str(value))
    digest = xxhash.xxh3_64(value.dtype.str.encode())
    digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
    return f"{'×'.join(map(str, value.shape))} numbers with digest {digest.hexdigest()}"


def describe_all(values: Mapping[str, object]) -> Identity:
    """Those that are set, so that a setting added later does not invalidate older files."""
    return {name: describe(value) for name, value in values.items() if value is not None}


def describe_part(what: str, part: object) -> Identity:
    """An optimizer by its recipe; and unless it is built in, by its defaults and its code too."""
    identity = {what: describe(part)}
    for number, member in enumerate(members := list(_members(part)), 1):
        if not _is_built_in(type(member)):
            name = what if len(members) == 1 else f"part {number} of {what}"
            if not getattr(member, "parts", ()):  # or it would spell out built-in classes
                identity[f"{name} in full"] = describe(repr(member))
            identity[CODE + name] = xxhash.xxh3_64_hexdigest(_source(member).encode())
    if code := _operators_source(part):
        identity[f"{CODE}the operators of {what}"] = xxhash.xxh3_64_hexdigest(code.encode())
    return identity


def describe_run(run: Run, optimizer: Optimizer) -> Identity:
    """The call that started a run. `optimizer` is the one that it named, which may be `auto`."""
    budget = run.budget
    return describe_all(
        {
            **run.problem.identity(),
            **describe_part(OPTIMIZER, optimizer),
            **describe_part("the handler", run.handler),
            "the seed": run.seed,
            "max_evaluations": budget.evaluations,
            "max_seconds": budget.seconds,
            "the target": budget.target and run.sign * budget.target,
        }
    )


def describe_search(run: Run) -> str:
    """A digest of all that gives a run's state its meaning: the code, the recipe and the budget."""
    parts = [*_members(run.optimizer), run.handler]
    homes = {_package(type(part)) for part in parts}
    packages = _built_in_packages() | {home for home in homes if home.startswith("swarmkit_")}
    code = *map(_package_digest, sorted(packages)), *map(_source, parts)
    code += (_operators_source(run.optimizer),)
    return xxhash.xxh3_64_hexdigest(describe([release(), code, parts, run.budget]).encode())


def difference(saved: Identity, now: Identity) -> str:
    """The first thing that changed, as a clause; empty if nothing did."""
    for name in saved | now:
        before, after = saved.get(name, "not set"), now.get(name, "not set")
        if before != after and (not _DETAIL.search(name) or (name in saved and name in now)):
            return f"{name} was {before} and is now {after}"
    return ""


def run_difference(saved: Identity, run: Run, now: Identity, spent: int, is_over: bool) -> str:
    """Like `difference`, for a run that goes on after `spent` evaluations.

    Its limits may be raised or lifted. Until it is over, its optimizer's code may be edited.
    """
    if (allowed := run.budget.evaluations) is not None and allowed < spent:
        return f"it has {spent} evaluations, and max_evaluations is now {allowed}"
    free = {name for name in now if name.startswith(CODE) and not is_over}
    for name, further in {"max_evaluations": 1, "max_seconds": 1, "the target": -run.sign}.items():
        before = saved.get(name, further * math.inf if name == "the target" else 0)
        if name not in now or further * float(now[name]) >= further * float(before):
            free.add(name)
    return difference(*({k: v for k, v in each.items() if k not in free} for each in (saved, now)))


def refusal(path: Path, change: str, advice: str = "") -> ValueError:
    return ValueError(
        f"{path} was left untouched, since it belongs to another run: {change}. "
        f"Give another name to start afresh{advice}."
    )


@functools.cache
def release() -> str:
    return importlib.metadata.version("swarmkit")


def _members(part: object) -> Iterator[object]:
    yield part
    for member in getattr(part, "parts", ()):
        yield from _members(member)


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _is_built_in(kind: type) -> bool:
    return _package(kind) in _built_in_packages()


@functools.cache
def _built_in_packages() -> frozenset[str]:
    entries = importlib.metadata.distribution("swarmkit").entry_points
    return frozenset(entry.module.partition(".")[0] for entry in entries)


@functools.cache
def _package_digest(package: str) -> str:
    folders = getattr(importlib.util.find_spec(package), "submodule_search_locations", None) or ()
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    return xxhash.xxh3_64_hexdigest(b"".join(map(Path.read_bytes, files)))


def _parameters(part: object) -> list[Any]:
    return [getattr(part, field.name) for field in settable_fields(type(part))]


def _operators_source(part: object) -> str:
    """That of the operators which it and its parts were given, with a user's own defaults."""
    given = [value for member in _members(part) for value in _parameters(member)]
    sources = []
    for operator in (each for value in given for each in Operator.listed(value)):
        sources.append("" if _is_built_in(type(operator)) else describe(repr(operator)))
        functions = [getattr(value, "kernel", value) for value in _parameters(operator)]
        sources += [_source(operator), _functions_source(functions)]
    return "".join(sources)


def _source(part: object) -> str:
    """That of its methods, unless it is built in.

    It goes function by function, since Python cannot find a class's source in a notebook.
    """
    own = [vars(kind) for kind in type(part).__mro__ if not _is_built_in(kind)]
    return _functions_source([each[name] for each in own for name in each if name[:2] != "__"])


def _functions_source(members: list[Any]) -> str:
    """That of the functions among these, and of what they call in their own modules."""
    waiting, sources = list(members), dict[FunctionType, str]()
    while waiting:
        if (function := _function_in(waiting.pop())) and function not in sources:
            sources[function] = _text(function)
            named = map(function.__globals__.get, re.findall(r"\w+", sources[function]))
            waiting += [
                each for each in named if getattr(each, "__module__", "") == function.__module__
            ]
    return "".join(sources.values())


def _function_in(member: Any) -> FunctionType | None:
    """The plain function behind a method, a property or a kernel."""
    function = inspect.unwrap(getattr(member, "fget", member))
    return function if isinstance(function, FunctionType) else None


def _text(function: FunctionType) -> str:
    try:
        return inspect.getsource(function)
    except OSError:  # typed at a prompt
        code = function.__code__
        return describe((code.co_code, code.co_names, code.co_consts))
