"""A user's function, bounds and constraints as a Problem."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.population import Solution
from swarmkit.core.problem import Compiled, Moves, Objective, Problem
from swarmkit.core.space import Box, Space

Function = Callable[[Floats], Any]
Constraints = Function | Sequence[Function] | None

EQUALITY_TOLERANCE = 1e-4


class FunctionProblem(Problem):
    """Optimise `function` where each inequality is ≤ 0 and each equality within 1e-4 of 0.

    Every call gets a copy of x that lies within the bounds. With `vectorized`, the function and
    the constraints take one candidate per row.
    """

    def __init__(
        self,
        function: Function | Objective,
        bounds: Any,
        *,
        inequalities: Constraints = None,
        equalities: Constraints = None,
        x0: Any = None,
        integrality: Any = None,
        vectorized: bool = False,
        maximize: bool = False,
    ) -> None:
        if not (callable(function) or isinstance(function, Objective)):
            raise TypeError(f"the objective must be a function of x, not {function!r}")
        self.function, self.vectorized, self.maximize = function, vectorized, maximize
        self.inequalities = _as_functions(inequalities, "inequalities")
        self.equalities = _as_functions(equalities, "equalities")
        self._box = _as_box(bounds, integrality)
        if x0 is not None:
            self.start = Solution(_as_start(x0, self._box), np.inf, np.inf, "box")

    @property
    def space(self) -> Box:
        return self._box

    @functools.cached_property
    def objective(self) -> Objective:
        if isinstance(self.function, Objective):
            return self.function
        return _Function(self.function, self.vectorized)

    @property
    def constrained(self) -> bool:
        return bool(self.inequalities or self.equalities)

    def violations(self, x: Floats) -> Floats:
        from swarmkit.functions.kernels import add_excesses

        total = np.zeros(len(x))
        for constraint, is_equality in self.constraints():
            add_excesses(self.constraint_values(constraint, x), is_equality, total)
        return total

    def constraints(self) -> list[tuple[Function, bool]]:
        """Each constraint function, and whether it is an equality."""
        return [(g, False) for g in self.inequalities] + [(h, True) for h in self.equalities]

    def constraint_values(self, constraint: Function, x: Floats) -> Floats:
        """What one constraint function gives for a batch, one row for each candidate."""
        outcome = constraint(x.copy()) if self.vectorized else [constraint(row) for row in x.copy()]
        values = as_numbers(outcome)
        if values.shape[:1] != (len(x),):
            raise ValueError(
                f"a vectorized constraint must give one row for each of the {len(x)} candidates, "
                f"not shape {values.shape}"
            )
        return values.reshape(len(x), -1)

    def compiled(self, space: Space) -> Compiled | None:
        if isinstance(self.function, Objective) or self.vectorized:
            return super().compiled(space)
        from swarmkit.functions.kernels import link

        return link(self.function, self.constraints(), space)

    def moves(self, space: Space, slots: int) -> Moves | None:
        return None if space.has_integers else super().moves(space, slots)


@attrs.frozen
class _Function(Objective):
    function: Function
    vectorized: bool

    def evaluate(self, x: Floats) -> Floats:
        if self.vectorized:
            return self.function(x)
        return np.array([as_value(self.function(row)) for row in x])


def as_value(outcome: Any) -> float:
    """What an objective returned, as a float."""
    array = np.asarray(outcome)
    if array.size != 1 or array.dtype.kind not in "biuf":
        found = f"an array of shape {array.shape}" if array.size != 1 else repr(outcome)
        raise TypeError(f"the objective must return one real number, not {found}")
    return float(array.item())


def as_numbers(outcome: Any) -> Floats:
    """What a constraint returned, as an array."""
    array = np.array(outcome, order="C", ndmin=1)
    if array.dtype.kind not in "iuf":  # True for "satisfied" would be read as a violation
        raise TypeError(f"a constraint must return numbers, as in g(x) <= 0, not {outcome!r:.80}")
    return array.astype(np.float64, copy=False)


def _as_functions(given: Constraints, name: str) -> tuple[Function, ...]:
    functions = () if given is None else tuple(given) if isinstance(given, Sequence) else (given,)
    if not all(map(callable, functions)):
        raise TypeError(f"{name} must be a function of x, or a list of them, not {given!r}")
    return functions


def _as_box(bounds: Any, integrality: Any) -> Box:
    if hasattr(bounds, "lb"):  # scipy.optimize.Bounds
        bounds = np.column_stack((bounds.lb, bounds.ub))
    try:
        lower, upper = np.array([(low, high) for low, high in bounds], dtype=np.float64).T
    except (TypeError, ValueError):
        raise ValueError(
            f"bounds must be a (lower, upper) pair of numbers for each variable, not {bounds!r:.80}"
        ) from None
    return Box(lower, upper, False if integrality is None else integrality)


def _as_start(x0: Any, box: Box) -> Floats:
    x = np.array(x0, dtype=np.float64, ndmin=1)
    if x.shape != (box.size,):
        raise ValueError(f"x0 must have {box.size} entries, not shape {x.shape}")
    inside = (box.lower <= x) & (x <= box.upper)
    if not inside.all():
        i = int(inside.argmin())
        raise ValueError(
            f"x0[{i}] = {x[i]} is outside its bounds, {box.lower[i]} to {box.upper[i]}"
        )
    return x
