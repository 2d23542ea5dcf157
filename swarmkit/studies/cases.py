"""The problems and optimizers of a study, from the many ways to give them."""

import ast
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit import parts
from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.objective import ClusterObjective, Index
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Floats
from swarmkit.core.errors import naming
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.problem import Problem
from swarmkit.functions.problem import FunctionProblem
from swarmkit.parts import Recipe
from swarmkit.problems.suites import LabelledClustering, suite

Optimizers = Recipe | Iterable[Recipe] | Mapping[str, Recipe]

_SUITE = "suite:"
_GAPS = ("nan", "None", "<NA>")


def _as_truth(classes: ArrayLike | None) -> np.ma.MaskedArray | None:
    if classes is None:
        return None
    truth: np.ma.MaskedArray = np.ma.asarray(classes)
    if truth.dtype.kind not in "fO":
        return truth
    # By its spelling, since pandas' NA answers no comparison.
    unknown = [not isinstance(each, str) and str(each) in _GAPS for each in truth.data.flat]
    return np.ma.masked_where(np.reshape(unknown, truth.shape), truth)


@attrs.frozen(eq=False)
class Case:
    """A problem with what only a study needs.

    `truth` has each row's class; an unknown one is NaN, None or masked. `recipes` maps an
    optimizer's name in the study to the recipe that stands for it on this problem. `notes` are
    sentences for the report.
    """

    problem: Problem = attrs.field(validator=attrs.validators.instance_of(Problem))
    truth: np.ma.MaskedArray | None = attrs.field(default=None, converter=_as_truth)
    recipes: Mapping[str, Recipe] = attrs.field(factory=dict)
    notes: Sequence[str] = ()

    def __attrs_post_init__(self) -> None:
        if self.truth is None:
            return
        if not isinstance(self.problem, ClusteringProblem):
            raise ValueError("only a clustering problem has a truth")
        if self.truth.shape != (rows := len(self.problem.rows),):
            raise ValueError(
                f"truth needs one class for each of {rows} rows, not shape {self.truth.shape}"
            )

    def can_be_scored_by(self, index: Index) -> bool:
        if not isinstance(problem := self.problem, ClusteringProblem):
            return False
        if index.needs_truth:
            return self.truth is not None
        return index.any_metric or not problem.metric


class Task(NamedTuple):
    """How to cluster the problems that are given as data."""

    k: int | None
    objective: ClusterObjective | None
    metric: Dissimilarity | None
    medoids: bool

    def on(self, rows: Any, weights: Floats | None = None) -> ClusteringProblem:
        return ClusteringProblem(
            rows, self.k, self.objective, weights, metric=self.metric, medoids=self.medoids
        )


def as_cases(problems: Any, task: Task) -> dict[str, Case]:
    """Each problem under its name."""
    if not isinstance(problems, Mapping):
        listed = [problems] if _is_one_problem(problems) else _in_order(problems)
        problems = dict(zip(names_of(listed), listed, strict=True))
    _require_names(problems, "problem")
    members = [member for pair in problems.items() for member in _members(*pair)]
    _require_distinct([name for name, _ in members], "problem")
    cases = {}
    for name, given in members:
        if isinstance(given, str | os.PathLike):
            from swarmkit.files import load

            given = load(given)
        with naming(name):
            cases[name] = _as_case(given, task)
    return cases


def is_suite(given: object) -> bool:
    return isinstance(given, str) and given.startswith(_SUITE)


def _members(name: str, given: Any) -> Iterable[tuple[str, Any]]:
    """The problems of a suite such as `suite:bbob(variables=5)`; any other problem is one."""
    if not is_suite(given):
        return [(name, given)]
    title, bracket, rest = given.removeprefix(_SUITE).partition("(")
    try:
        call = ast.parse(f"f({rest}" if bracket else "f()", mode="eval").body
        if not isinstance(call, ast.Call) or call.args:
            raise ValueError
        options = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError):
        raise ValueError(f"{given}: options go by name, as in suite:bbob(variables=5)") from None
    return suite(title, **options).items()


def as_optimizers(optimizers: Optimizers) -> dict[str, Optimizer]:
    """Each optimizer under its name: by default the recipe as it was written."""
    if not isinstance(optimizers, Mapping):
        is_one = isinstance(optimizers, str) or not isinstance(optimizers, Iterable)
        given = _in_order([optimizers] if is_one else optimizers)
        names = [each if isinstance(each, str) else str(parts.optimizer(each)) for each in given]
        _require_distinct(names, "optimizer")
        optimizers = dict(zip(names, given, strict=True))
    _require_names(optimizers, "optimizer")
    return {name: parts.optimizer(recipe) for name, recipe in optimizers.items()}


def _in_order(given: Any) -> list[Any]:
    return sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)


def _is_one_problem(given: Any) -> bool:
    """As against a list of them."""
    match given:
        case [Problem(), *_]:
            return False
        case [first, _] if callable(first) or _is_labelled(given):
            return True
        # Rows of numbers. Since NumPy 2.5, a bare sequence pattern would match an array too.
        case [Real() | list([Real(), *_]) | tuple([Real(), *_]), *_]:
            return True
    return isinstance(given, str) or hasattr(given, "shape") or not isinstance(given, Iterable)


def _as_case(given: Any, task: Task) -> Case:
    match given:
        case Case():
            return given
        case LabelledClustering():
            return Case(given, given.classes)
        case Problem():
            return Case(given)
        case (function, bounds) if callable(function):
            return Case(FunctionProblem(function, bounds))
    if callable(given):
        raise TypeError("a function needs its bounds: give the problem as (function, bounds)")
    if _is_labelled(given):
        return Case(task.on(given[0]), given[1])
    if not _source(given):
        return Case(task.on(given))
    truth = None if given.truth is None else np.ma.masked_less(given.truth, 0)
    notes = [f"Scaling: {given.scaling.name}.", *given.notes]
    data = given.places() if str(task.metric) == "haversine" else given
    return Case(task.on(data.rows(), data.weights), truth, notes=notes)


def _is_labelled(given: Any) -> bool:
    """Whether this is a pair (rows, classes), as scikit-learn's loaders give."""
    match given:
        case tuple((object(shape=(_, _)), object(shape=(_,)) | [str() | Real(), *_])):
            return True
    return False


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


def _require_names(named: Collection[object], kind: str) -> None:
    if not named:
        raise ValueError(f"a study needs at least one {kind}")
    for name in named:
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"each {kind}'s name must be some text, not {name!r}")
