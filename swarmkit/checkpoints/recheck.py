"""Noticing that an objective or a constraint was edited since a solution was saved."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Floats
from swarmkit.core.budget import Budget
from swarmkit.core.handler import Deb
from swarmkit.core.population import Solution
from swarmkit.core.problem import Problem
from swarmkit.core.tally import Tally
from swarmkit.functions.problem import FunctionProblem

_ROUNDING = 1e-9
_KERNEL_ROUNDING = 1e-6  # a plugin's kernel for a clustering objective may work in float32


def edit_since(problem: Problem, saved: Solution) -> str:
    """How the problem now prices a solution differently, as a clause; empty if it does not.

    `saved.value` has the user's sign.
    """
    clustering = isinstance(problem, ClusteringProblem)
    if isinstance(problem, ClusteringProblem) and isinstance(problem.criterion, Minkowski):
        return ""  # all that can change it is in the problem's identity
    before = np.array([saved.value, saved.violation])
    rounding = _KERNEL_ROUNDING if clustering else _ROUNDING
    # A value reached by moves carries the rounding of the larger values before it.
    slack = _ROUNDING if not clustering and problem.moves(problem.space, 1) else 0.0
    now = _changed(lambda: _price(problem, saved), before, rounding, slack)
    if now is None:
        return ""
    at = int(np.allclose(now[0], before[0], rounding, slack))
    what = "the objective", "the violation"
    return f"{what[at]} at the saved best was {before[at]:.12g} and is now {now[at]:.12g}"


def readings_at(problem: Problem, point: ArrayLike) -> list[float]:
    """The value and each constraint's own numbers; none unless the problem is a function."""
    if not isinstance(problem, FunctionProblem):
        return []
    return np.column_stack(problem.price(np.array([point])))[0].tolist()


def edit_at(problem: Problem, point: ArrayLike, readings: list[float]) -> str:
    """Like `edit_since`, for what `readings_at` once gave."""
    if _changed(lambda: readings_at(problem, point), readings, slack=1e-12) is None:
        return ""
    return "the objective or a constraint now gives other numbers at a saved point"


def _changed(
    call: Callable[[], ArrayLike],
    before: ArrayLike,
    rounding: float = _ROUNDING,
    slack: float = 0.0,
) -> Floats | None:
    """What a call now gives, or None if that is as before, or is noisy and so proves nothing."""
    now = np.asarray(call())
    if np.shape(now) == np.shape(before) and np.allclose(now, before, rounding, slack, True):
        return None
    return now if np.array_equal(now, call(), equal_nan=True) else None


def _price(problem: Problem, solution: Solution) -> tuple[float, float]:
    sign = -1.0 if problem.maximize else 1.0
    if isinstance(problem, ClusteringProblem):
        value, violation = problem.judge(*problem.decode(solution.x, solution.kind))
        return (sign * math.inf, math.inf) if math.isnan(value) else (value, violation)
    from swarmkit.core.compiled.bridge import Bridge

    bridge = Bridge(problem, problem.space_of(solution.kind), Deb(), Tally(Budget(), 1), 1, "", 0)
    priced = bridge.evaluate(solution.x[np.newaxis].copy())
    return sign * priced.values[0], priced.violations[0]
