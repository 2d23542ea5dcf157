"""Evaluating points for a method that models each constraint."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Floats, FunctionProblem, Problem, Run, Score, Space, Unsuitable


class Stop(Exception):
    """Leaves a solver, which cannot otherwise be stopped between two evaluations."""


class Outcome(NamedTuple):
    """`numbers` are a point's value, and then each constraint's excess."""

    numbers: Floats
    violation: float

    @property
    def value(self) -> float:
        return float(self.numbers[0])

    @property
    def score(self) -> Score:
        return Score(self.violation, self.value)

    @property
    def is_usable(self) -> bool:
        return bool(np.isfinite(self.numbers).all())


def require_slopes(problem: Problem, space: Space) -> Space:
    """The space, if differences in it say something about the objective and each constraint."""
    if problem.constrained and not isinstance(problem, FunctionProblem):
        raise Unsuitable("honours only constraints that are functions of x")
    if (
        space.kind != problem.space.kind
        and problem.space.points < math.inf
        and not space.has_integers
    ):
        raise Unsuitable("needs numbers as variables, which have slopes")
    return space


def measure(run: Run, x: Floats) -> tuple[Floats, Floats]:
    """The `numbers` and the violation of each row. Raises `Stop` once the budget is spent."""
    problem = run.problem
    if not run.remaining:
        raise Stop
    if not (problem.constrained and isinstance(problem, FunctionProblem)):
        batch = run.evaluate(x)
        numbers = batch.values[:, np.newaxis]
    elif len(x) > 1 and run.budget.seconds is not None and not problem.prefers_batches:
        singly = [measure(run, row) for row in x[:, np.newaxis]]  # to keep the deadline
        return np.vstack([each[0] for each in singly]), np.hstack([each[1] for each in singly])
    else:
        x = x[: run.remaining]
        values, violations, excesses = problem.measure(x)
        batch = run.record(x, values, violations)
        numbers = np.column_stack((batch.values, excesses))
    if not run.remaining:
        raise Stop
    return numbers, batch.violations
