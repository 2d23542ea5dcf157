"""Sets of test problems, by name."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import ArrayLike

from swarmkit import ClusteringProblem, Problem
from swarmkit.core.errors import unknown
from swarmkit.core.parameters import check
from swarmkit.problems import bbob, constrained, pareto

# The least known SSE on the raw features, with as many clusters as classes.
_LEAST_SSE = {"iris": 78.85144142614601, "wine": 2370689.686782968, "digits": 1165109.460195685}


def suite(name: str, **options: Any) -> dict[str, Problem]:
    """Test problems by their names, for `compare`. Each has its `optimum` where one is known.

    - "bbob": the 24 noiseless functions. `variables=10`, `functions=range(1, 25)`, `instances=[1]`.
    - "constrained": eight problems of CEC 2006, and three engineering designs.
    - "clustering": iris, wine and digits under SSE, with their classes.
    - "zdt", "dtlz", "wfg": Pareto problems. `variables`, and for the last two `objectives`.
    - "pareto_designs": seven constrained Pareto problems.
    """
    if (build := _SUITES.get(str(name).lower())) is None:
        raise ValueError(unknown("suite", str(name), _SUITES))
    for option in options.keys() - (known := inspect.signature(build).parameters.keys()):
        raise TypeError(f"{name}: {unknown('option', option, known)}")
    return build(**options)


class LabelledClustering(ClusteringProblem):
    """A clustering whose rows have known classes, against which a study scores each run."""

    def __init__(self, data: ArrayLike, classes: ArrayLike, k: int) -> None:
        super().__init__(data, k)
        self.classes = classes


def _bbob(
    variables: int = 10,
    functions: int | Iterable[int] = bbob.FUNCTIONS,
    instances: int | Iterable[int] = 1,
) -> dict[str, Problem]:
    check("variables", variables, "int", at_least=2)
    numbers = _numbers("functions", functions, at_most=len(bbob.FUNCTIONS))
    shifts = _numbers("instances", instances, below=2**31)
    return {
        f"f{number} i{instance} {variables}D": bbob.bbob(number, instance, variables)
        for number in numbers
        for instance in shifts
    }


def _numbers(name: str, given: int | Iterable[int], **limits: float) -> list[int]:
    numbers = list(given) if isinstance(given, Iterable) else [given]
    for number in numbers:
        check(name, number, "int", at_least=1, **limits)
    return list(map(int, numbers))


def _constrained() -> dict[str, Problem]:
    return {name: design.problem() for name, design in constrained.DESIGNS.items()}


def _clustering() -> dict[str, Problem]:
    from sklearn import datasets

    problems: dict[str, Problem] = {}
    for name, least in _LEAST_SSE.items():
        data, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
        problems[name] = problem = LabelledClustering(data, classes, len(set(classes)))
        problem.optimum, problem.tolerance = least, 1e-6 * least
    return problems


def _zdt(variables: int | None = None) -> dict[str, Problem]:
    return {f"zdt{number}": pareto.zdt(number, variables) for number in (1, 2, 3, 4, 6)}


def _dtlz(objectives: int = 3, variables: int | None = None) -> dict[str, Problem]:
    return {f"dtlz{n}": pareto.dtlz(n, objectives, variables) for n in range(1, 8)}


def _wfg(objectives: int = 2, variables: int | None = None) -> dict[str, Problem]:
    return {f"wfg{n}": pareto.wfg(n, objectives, variables) for n in range(1, 10)}


def _pareto_designs() -> dict[str, Problem]:
    return {name: pareto.design(name) for name in pareto.DESIGNS}


_SUITES: dict[str, Callable[..., dict[str, Problem]]] = {
    "bbob": _bbob,
    "constrained": _constrained,
    "clustering": _clustering,
    "zdt": _zdt,
    "dtlz": _dtlz,
    "wfg": _wfg,
    "pareto_designs": _pareto_designs,
}
