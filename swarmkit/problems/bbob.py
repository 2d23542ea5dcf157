"""The 24 noiseless functions of BBOB (Hansen et al. 2009), from the package `ioh`."""

import functools
from typing import Any

import attrs

from swarmkit import Floats, FunctionProblem

FUNCTIONS: range = range(1, 25)


@attrs.frozen
class Function:
    """One instance of a function. Unlike `ioh`'s own object, it can be sent to a worker."""

    number: int
    instance: int
    variables: int

    def __call__(self, x: Floats) -> float:
        return _in_ioh(self)(x.tolist())


def bbob(number: int, instance: int, variables: int) -> FunctionProblem:
    """A function on [−5, 5] in each variable. An instance shifts and rotates it."""
    function = Function(number, instance, variables)
    problem = FunctionProblem(function, [(-5, 5)] * variables)
    problem.optimum = _in_ioh(function).optimum.y
    return problem


@functools.lru_cache(maxsize=64)
def _in_ioh(function: Function) -> Any:
    try:
        import ioh
    except ImportError:
        raise ValueError("BBOB needs the package ioh, which the extra [bbob] installs") from None
    return ioh.get_problem(function.number, function.instance, function.variables)
