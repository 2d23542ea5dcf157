"""The problem as a gradient solver needs it: values and slopes, on the run's account."""

import math
from typing import Any

import numpy as np

from swarmkit import Floats, FunctionProblem, Run

Score = tuple[float, float]  # violation, then value: the order of Deb's rules

_FORWARD_STEP, _CENTRAL_STEP, _LEAST_MOVE = 1.5e-8, 1e-6, 1e-9  # relative to a variable's size
_MOST_ROWS, _MOST_VALUES = 512, 2**21  # in one batch of differences, which bounds memory
_CACHED_VALUES = 2**14  # in one, where larger batches gain nothing and would leave the CPU's cache


class Stop(Exception):
    """Leaves the solver, which cannot otherwise be stopped between two evaluations."""


class Surface:
    """A reading is a point's value, its violation, and then each constraint's excess.

    The solver's coordinates are the free real variables, from the origin, in widths of the box.
    """

    def __init__(self, run: Run, origin: Floats, central: bool) -> None:
        space = run.space
        self._run, self._origin, self._central = run, origin, central
        self._free = np.flatnonzero((space.lower < space.upper) & ~space.integral)
        self._lower, self._upper = space.lower[self._free], space.upper[self._free]
        self._width = self._upper - self._lower
        self.bounds = (np.array([self._lower, self._upper]) - origin[self._free]) / self._width
        self.best_x, self.best = origin, (math.inf, math.inf)
        self._user_errors: Any = np.geterr()  # the solver's arithmetic is silenced, not the user's
        self._place: bytes | None = None
        self._slopes: Floats | None = None

    def point(self, u: Floats) -> Floats:
        x = self._origin.copy()
        x[self._free] += u * self._width
        return self._run.space.repair(x)

    def reading(self, u: Floats) -> Floats:
        if u.tobytes() != self._place:
            if not np.isfinite(u).all():
                raise Stop
            self._place, self._slopes, self._x = u.tobytes(), None, self.point(u)
            self._reading = self._read(self._x[np.newaxis])[0]
        return self._reading

    def slopes(self, u: Floats) -> Floats:
        """The gradient of each entry of the reading, one per row."""
        if not np.isfinite(self.reading(u)).all():
            raise Stop
        if self._slopes is None:
            own = self._x[self._free]
            step = self._steps(_CENTRAL_STEP if self._central else _FORWARD_STEP)
            step = np.where(own + 2 * step <= self._upper, step, -step)
            slopes, near = self._differences(step)
            if self._central:  # the parabola through three points, on one side near a bound
                inside = (own - step >= self._lower) & (own - step <= self._upper)
                others, far = self._differences(np.where(inside, -step, 2 * step))
                slopes = (far * slopes - near * others) / (far - near)
            slopes *= self._width
            self._slopes = np.ascontiguousarray(np.where(np.isfinite(slopes), slopes, 0.0))
        return self._slopes

    def resolves(self, move: Floats) -> bool:
        """Whether a move is long enough for the slopes to mean something."""
        return bool((abs(move) * self._width > self._steps(_LEAST_MOVE)).any())

    def _steps(self, share: float) -> Floats:
        size = np.maximum(abs(self._x[self._free]), np.minimum(self._width, 1.0))
        return np.minimum(share * size, self._width / 4)

    def _differences(self, steps: Floats) -> tuple[Floats, Floats]:
        """Difference quotients along each variable, and the steps as they were rounded."""
        own, readings = self._x[self._free], []
        moved = np.minimum(np.maximum(own + steps, self._lower), self._upper)
        in_batches = getattr(self._run.problem, "prefers_batches", True)
        rows = min(_MOST_ROWS, (_MOST_VALUES if in_batches else _CACHED_VALUES) // len(self._x) + 1)
        for start in range(0, len(own), rows):
            columns = self._free[start : start + rows]
            x = self._x[np.newaxis].repeat(len(columns), axis=0)
            x[np.arange(len(columns)), columns] = moved[start : start + rows]
            readings.append(self._read(x))
        return (np.concatenate(readings) - self._reading).T / (moved - own), moved - own

    def _read(self, x: Floats) -> Floats:
        readings = self._price(x)
        for point, (value, violation) in zip(x, readings[:, :2].tolist(), strict=True):
            if (violation, value) < self.best:
                self.best_x, self.best = point, (violation, value)
        return readings

    def _price(self, x: Floats) -> Floats:
        run, problem = self._run, self._run.problem
        if not (problem.constrained and isinstance(problem, FunctionProblem) and len(self._free)):
            with np.errstate(**self._user_errors):
                batch = run.evaluate(x)
            readings = np.array((batch.values, batch.violations)).T
        elif run.budget.seconds is None or problem.prefers_batches:
            readings = self._measure(problem, x)
        else:  # one at a time, to keep the deadline
            readings = np.concatenate([self._measure(problem, row[np.newaxis]) for row in x])
        if not run.remaining:
            raise Stop
        return readings

    def _measure(self, problem: FunctionProblem, x: Floats) -> Floats:
        run = self._run
        if not (count := min(len(x), run.remaining)):
            raise Stop
        with np.errstate(**self._user_errors):
            values, violations, excesses = problem.measure(x[:count])
        batch = run.record(x[:count], values, violations)
        return np.column_stack((batch.values, batch.violations, excesses))
