"""A user's function, bounds and constraints as a Problem."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.parameters import check
from swarmkit.core.population import Solution
from swarmkit.core.problem import Compiled, Moves, Objective, Problem
from swarmkit.core.space import Box, Space
from swarmkit.functions.calls import EQUALITY_TOLERANCE, UNEVEN, Function, Functions, Outcomes
from swarmkit.workers import Workers

Constraints = Function | Sequence[Function] | None
Pricer = Callable[..., Outcomes]


class Measures(NamedTuple):
    """One entry or row for each candidate. Values have the user's sign."""

    values: Floats
    violations: Floats
    excesses: Floats  # at most 0 where met: each g, then ±h less the tolerance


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
        check("vectorized", vectorized, "bool")
        self.function, self.vectorized, self.maximize = function, vectorized, maximize
        self.inequalities = _as_functions(inequalities, "inequalities")
        self.equalities = _as_functions(equalities, "equalities")
        self._box = _as_box(bounds, integrality)
        if x0 is not None:
            self.start = Solution(_as_start(x0, self._box), np.inf, np.inf, "box")
        self._functions = Functions(function, self.inequalities + self.equalities, vectorized)
        self._excess_count = 0
        self.price: Pricer = self._functions
        self._has_workers = False

    @property
    def space(self) -> Box:
        return self._box

    @property
    def objective(self) -> Objective:
        if isinstance(self.function, Objective):
            return self.function
        return _Function(attrs.evolve(self._functions, constraints=()))

    @property
    def constrained(self) -> bool:
        return bool(self.inequalities or self.equalities)

    @property
    def prefers_batches(self) -> bool:
        """Whether many candidates at once cost less than one at a time."""
        return self._functions.take_batches or self._has_workers

    @property
    def concurrent(self) -> bool:
        from numba.extending import is_jitted

        if self._functions.take_batches:
            return super().concurrent
        functions = self.function, *self.inequalities, *self.equalities
        return not self._has_workers and all(map(is_jitted, functions))

    def constraints(self) -> list[tuple[Function, bool]]:
        """Each constraint function, and whether it is an equality."""
        return [(g, False) for g in self.inequalities] + [(h, True) for h in self.equalities]

    def identity(self) -> dict[str, Any]:
        counts = f"{len(self.inequalities)} and {len(self.equalities)}"
        return super().identity() | {"the number of inequalities and equalities": counts}

    def violations(self, x: Floats) -> Floats:
        return self.evaluate(x, self._box, 1)[1]

    def evaluate(self, x: Floats, space: Space, threads: int) -> tuple[Floats, Floats]:
        values, *outcomes = self.price(x)
        return values, self._total(outcomes, len(x))

    def measure(self, x: Floats) -> Measures:
        """Like `evaluate`, with each constraint's own excess, for methods that model them."""
        values, *outcomes = self.price(x)
        count = len(self.inequalities)
        sides = [sign * h - EQUALITY_TOLERANCE for h in outcomes[count:] for sign in (1, -1)]
        excesses = np.concatenate([np.empty((len(x), 0)), *outcomes[:count], *sides], axis=1)
        self._excess_count = self._excess_count or excesses.shape[1]
        if excesses.shape[1] != self._excess_count:
            raise ValueError(UNEVEN)
        return Measures(values, self._total(outcomes, len(x)), excesses)

    @contextlib.contextmanager
    def spread_over(self, workers: Workers) -> Iterator[None]:
        """Within this block, price batches on that many processes, an Executor or a Dask Client."""
        from swarmkit.functions.workers import parallelized

        with parallelized(workers, self._functions) as self.price:
            self._has_workers = True
            try:
                yield
            finally:
                self.price, self._has_workers = self._functions, False

    def compiled(self, space: Space) -> Compiled | None:
        if self._has_workers:
            return None
        if isinstance(self.function, Objective) or self.vectorized:
            return super().compiled(space)
        from swarmkit.functions.kernels import link

        return link(self.function, self.constraints(), space)

    def moves(self, space: Space, slots: int) -> Moves | None:
        return None if space.has_integers or self._has_workers else super().moves(space, slots)

    def _total(self, outcomes: list[Floats], count: int) -> Floats:
        from swarmkit.functions.kernels import add_excesses

        total = np.zeros(count)
        for place, outcome in enumerate(outcomes):
            add_excesses(outcome, place >= len(self.inequalities), total)
        return total


@attrs.frozen
class _Function(Objective):
    functions: Functions

    def evaluate(self, x: Floats) -> Floats:
        return self.functions(x)[0]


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
