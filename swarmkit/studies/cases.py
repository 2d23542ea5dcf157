"""The problems and optimizers of a study, from the many ways to give them."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from swarmkit import parts
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.errors import naming
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.problem import Problem
from swarmkit.functions.problem import FunctionProblem
from swarmkit.parts import Recipe


@attrs.frozen(eq=False)
class Case:
    """A problem with what only a study needs.

    `truth` has each row's known class, and is a masked array if some are unknown. `recipes` maps
    an optimizer's name in the study to the recipe that stands for it on this problem. `notes` are
    sentences for the report.
    """

    problem: Problem = attrs.field(validator=attrs.validators.instance_of(Problem))
    truth: Any = attrs.field(default=None, converter=attrs.converters.optional(np.ma.asarray))
    recipes: Mapping[str, Recipe] = attrs.field(factory=dict)
    notes: Sequence[str] = ()

    def __attrs_post_init__(self) -> None:
        if self.truth is None:
            return
        if not isinstance(self.problem, ClusteringProblem):
            raise ValueError("only a clustering problem has a truth")
        if self.truth.shape != (rows := len(self.problem.data),):
            raise ValueError(
                f"truth needs one class for each of {rows} rows, not shape {self.truth.shape}"
            )


def as_cases(problems: Any, k: int | None, objective: Any) -> dict[str, Case]:
    """Each problem under its name. `k` and `objective` go to those that are given as data."""
    if not isinstance(problems, Mapping):
        is_pair = isinstance(problems, tuple) and problems and callable(problems[0])
        is_pair = is_pair or _is_labelled(problems)
        listed = problems if isinstance(problems, list | tuple) and not is_pair else [problems]
        problems = dict(zip(names_of(listed), listed, strict=True))
    _require_names(problems, "problem")
    cases = {}
    for name, given in problems.items():
        if isinstance(given, str | os.PathLike):
            from swarmkit.files import load

            given = load(given)
        with naming(name):
            cases[name] = _as_case(given, k, objective)
    return cases


def as_optimizers(optimizers: Any) -> dict[str, Optimizer]:
    """Each optimizer under its name: by default the recipe as it was written."""
    if not isinstance(optimizers, Mapping):
        given = optimizers if isinstance(optimizers, list | tuple) else [optimizers]
        names = [each if isinstance(each, str) else str(parts.optimizer(each)) for each in given]
        _require_distinct(names, "optimizer")
        optimizers = dict(zip(names, given, strict=True))
    _require_names(optimizers, "optimizer")
    return {name: parts.optimizer(recipe) for name, recipe in optimizers.items()}


def _as_case(given: Any, k: int | None, objective: Any) -> Case:
    match given:
        case Case():
            return given
        case Problem():
            return Case(given)
        case (function, bounds) if callable(function):
            return Case(FunctionProblem(function, bounds))
    if callable(given):
        raise TypeError("a function needs its bounds: give the problem as (function, bounds)")
    criterion = parts.objective(objective)
    if _is_labelled(given):
        return Case(ClusteringProblem(given[0], k, criterion), given[1])
    if not _source(given):
        return Case(ClusteringProblem(given, k, criterion))
    truth = None if given.truth is None else np.ma.masked_less(given.truth, 0)
    notes = [f"Scaling: {given.scaling.name}.", *given.notes]
    return Case(ClusteringProblem(given.X, k, criterion), truth, notes=notes)


def _is_labelled(given: Any) -> bool:
    """Whether this is a pair (rows, classes), as scikit-learn's loaders give."""
    members = given if isinstance(given, tuple) else ()
    return [len(getattr(each, "shape", ())) for each in members] == [2, 1]


def _source(given: Any) -> str | None:
    """The file that a problem comes from."""
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    return getattr(getattr(given, "table", None), "source", None)


def names_of(problems: Sequence[Any]) -> list[str]:
    """A file's stem, or its whole path where stems clash; a function's name; else a number."""
    short = [_short_name(given) for given in problems]
    counts = Counter(short)
    names = [
        name if name and counts[name] == 1 else _source(given) or f"problem {number}"
        for number, (name, given) in enumerate(zip(short, problems, strict=True), 1)
    ]
    _require_distinct(names, "problem")
    return names


def _short_name(given: Any) -> str | None:
    if source := _source(given):
        return Path(re.sub(r"^(sample|.*\.py):", "", source)).stem
    problem = given.problem if isinstance(given, Case) else given
    function = (
        given[0] if isinstance(given, tuple) and given else getattr(problem, "function", None)
    )
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else None


def _require_distinct(names: Sequence[str], kind: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the {kind} {name!r} is given {count} times")


def _require_names(named: Mapping[Any, Any], kind: str) -> None:
    if not named:
        raise ValueError(f"a study needs at least one {kind}")
    for name in named:
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"each {kind}'s name must be some text, not {name!r}")
