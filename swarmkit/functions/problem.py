"""A user's function, bounds and constraints as a Problem."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Compiled, JointMoves, Moves, Objective
from swarmkit.core.parameters import check
from swarmkit.core.population import Solution
from swarmkit.core.problem import Encoding, Problem
from swarmkit.core.space import Space
from swarmkit.functions.calls import (
    EQUALITY_TOLERANCE,
    Function,
    Functions,
    Outcomes,
    WithArguments,
    needs_arguments,
    widened,
)
from swarmkit.spaces import Box, Variables
from swarmkit.workers import Workers

Constraints = Function | Sequence[Function] | None
Errors = type[Exception] | Sequence[type[Exception]]
Caller = Callable[..., Outcomes]


class Measures(NamedTuple):
    """One entry or row for each candidate. Values have the user's sign."""

    values: Floats
    violations: Floats
    excesses: Floats  # at most 0 where met: each g, then ±h less the tolerance


class FunctionProblem(Problem):
    """Optimise `function` where each inequality is ≤ 0 and each equality within 1e-4 of 0.

    `bounds` may be a Space, or a dict of named variables. Every call gets a copy of x that lies in
    it. The other keywords are those of `minimize`.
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
        args: Any = (),
        catch: Errors = (),
        noisy: bool = False,
        objectives: int = 1,
        front_size: int = 100,
    ) -> None:
        if not (callable(function) or isinstance(function, Objective)):
            raise TypeError(f"the objective must be a function of x, not {function!r}")
        check("vectorized", vectorized, "bool")
        check("noisy", noisy, "bool")
        if args := args if isinstance(args, tuple) else (args,):
            if isinstance(function, Objective):
                raise TypeError("args go with a function; an Objective holds its own data")
            function = WithArguments(function, args)
        self.function, self.vectorized = function, vectorized
        self.maximize, self.noisy = maximize, noisy
        self.objectives, self.front_size = objectives, front_size
        self.inequalities = _as_functions(inequalities, "inequalities", args)
        self.equalities = _as_functions(equalities, "equalities", args)
        self._space = space = _as_space(bounds, integrality)
        if x0 is not None:
            self.start, *self.other_starts = (
                Solution.unevaluated(_as_start(each, space), space.kind)
                for each in _rows(x0, space)
            )
        constraints = self.inequalities + self.equalities
        self.functions = Functions(
            function, constraints, vectorized, space.decode, _as_errors(catch), objectives
        )
        self.call: Caller = self.functions  # which `spread_over` hands to workers
        self.has_workers, self._excess_count = False, 0

    @property
    def space(self) -> Space:
        return self._space

    @property
    def objective(self) -> Objective:
        return FunctionObjective(self)

    def encodings(self) -> Mapping[str, Encoding]:
        return self.encodings_of(self.objective)

    @property
    def constrained(self) -> bool:
        return bool(self.inequalities or self.equalities)

    @property
    def prefers_batches(self) -> bool:
        """Whether many candidates at once cost less than one at a time."""
        return self.functions.take_batches or self.has_workers

    @property
    def evaluates_once(self) -> bool:
        """Compiled code is spared the look-up, which would also keep it to one thread."""
        return not (self.noisy or self.is_compiled or isinstance(self.function, Objective))

    @property
    def is_compiled(self) -> bool:
        from numba.extending import is_jitted

        return all(map(is_jitted, (self.function, *self.functions.constraints)))

    def constraints(self) -> list[tuple[Function, bool]]:
        """Each constraint function, and whether it is an equality."""
        return [(g, False) for g in self.inequalities] + [(h, True) for h in self.equalities]

    def identity(self) -> dict[str, Any]:
        counts = f"{len(self.inequalities)} and {len(self.equalities)}"
        return super().identity() | {"the number of inequalities and equalities": counts}

    def violations(self, x: Floats) -> Floats:
        return self.objective.evaluate_with_violations(x, 1)[1]

    def measure(self, x: Floats) -> Measures:
        """Evaluate rows, with each constraint's own excess, for methods that model them."""
        values, *outcomes = self.call(x)
        count = len(self.inequalities)
        sides = [sign * h - EQUALITY_TOLERANCE for h in outcomes[count:] for sign in (1, -1)]
        excesses = np.concatenate([np.empty((len(x), 0)), *outcomes[:count], *sides], axis=1)
        if not (self._excess_count or np.isnan(excesses).all()):
            self._excess_count = excesses.shape[1]
        excesses = widened(excesses, self._excess_count or excesses.shape[1])
        return Measures(values, self.total_violations(outcomes, len(x)), excesses)

    @contextlib.contextmanager
    def spread_over(self, workers: Workers) -> Iterator[None]:
        """Within this block, evaluate on that many processes, an Executor or a Dask Client."""
        from swarmkit.functions.workers import parallelized

        with parallelized(workers, self.functions) as self.call:
            self.has_workers = True
            try:
                yield
            finally:
                self.call, self.has_workers = self.functions, False

    def total_violations(self, outcomes: list[Floats], count: int) -> Floats:
        from swarmkit.functions.kernels import add_excesses

        total = np.zeros(count)
        for place, outcome in enumerate(outcomes):
            add_excesses(outcome, place >= len(self.inequalities), total)
        return total


@attrs.frozen
class FunctionObjective(Objective):
    """A FunctionProblem's function together with its constraints."""

    problem: FunctionProblem

    def evaluate(self, x: Floats) -> Floats:
        return attrs.evolve(self.problem.functions, constraints=())(x)[0]

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        values, *outcomes = self.problem.call(x)
        return values, self.problem.total_violations(outcomes, len(x))

    def compiled(self) -> Compiled | None:
        problem = self.problem
        if problem.prefers_batches:
            return self._with_kernels.compiled() if self._with_kernels else None
        if problem.objectives > 1:
            from swarmkit.functions.kernels import link_objectives

            if problem.functions.catch or not problem.is_compiled:
                return None
            constraints = problem.constraints()
            return link_objectives(problem.function, problem.objectives, constraints, problem.space)
        if problem.functions.catch:
            return self.point_by_point()
        from swarmkit.functions.kernels import link

        assert callable(problem.function)
        return link(problem.function, problem.constraints(), problem.space)

    def point_by_point(self) -> Compiled:
        """A kernel that passes each point to `evaluate_with_violations`."""
        from swarmkit.functions.kernels import link

        violation = 0.0

        def value(point: Floats) -> float:
            nonlocal violation
            (found,), (violation,) = self.evaluate_with_violations(point[np.newaxis], 1)
            return found

        space = self.problem.space
        undecoded = Box(space.lower, space.upper)
        return link(value, [(lambda _: violation, False)] * self.problem.constrained, undecoded)

    def moves(self, slots: int) -> Moves | JointMoves | None:
        return self._with_kernels.moves(slots) if self._with_kernels else None

    @property
    def prefers_batches(self) -> bool:
        return self.problem.prefers_batches

    @property
    def concurrent(self) -> bool:
        return super().concurrent if self.problem.prefers_batches else self.problem.is_compiled

    @property
    def _with_kernels(self) -> Objective | None:
        """The user's Objective, if its kernels would leave out no constraint, worker or `catch`."""
        problem = self.problem
        usable = not (problem.constrained or problem.has_workers or problem.functions.catch)
        return problem.function if usable and isinstance(problem.function, Objective) else None


def _as_functions(given: Constraints, name: str, args: tuple[Any, ...]) -> tuple[Function, ...]:
    functions = () if given is None else tuple(given) if isinstance(given, Sequence) else (given,)
    if not all(map(callable, functions)):
        raise TypeError(f"{name} must be a function of x, or a list of them, not {given!r}")
    return tuple(WithArguments(g, args) if args and needs_arguments(g) else g for g in functions)


def _as_errors(given: Errors) -> tuple[type[Exception], ...]:
    errors = tuple(given) if isinstance(given, Sequence) else (given,)
    if not all(isinstance(each, type) and issubclass(each, Exception) for each in errors):
        raise TypeError(f"catch must be a class of Exception, or a tuple of them, not {given!r}")
    return errors


def _as_space(bounds: Any, integrality: Any) -> Space:
    if isinstance(bounds, Mapping):
        bounds = Variables(bounds)
    if isinstance(bounds, Space):
        if integrality is not None:
            raise ValueError(
                "integrality goes with bounds; named variables and a Space have their own"
            )
        return bounds
    if hasattr(bounds, "lb"):  # scipy.optimize.Bounds
        bounds = np.column_stack((bounds.lb, bounds.ub))
    try:
        lower, upper = np.array([(low, high) for low, high in bounds], dtype=np.float64).T
    except (TypeError, ValueError):
        raise ValueError(
            "bounds must be a (lower, upper) pair of numbers for each variable, or a dict of named "
            f"variables, not {bounds!r:.80}"
        ) from None
    return Box(lower, upper, False if integrality is None else integrality)


def _rows(x0: Any, space: Space) -> list[Any]:
    """The members of a population, or else x0 alone."""
    one = space.decode(space.repair(space.lower))
    depth = np.array(x0, object).ndim - np.array(one, object).ndim
    return list(np.asarray(x0, object)) if depth == 1 and len(x0) else [x0]


def _as_start(x0: Any, space: Space) -> Floats:
    x = space.encode(x0)
    if x.shape != (space.size,):
        raise ValueError(f"x0 must have {space.size} entries, not shape {x.shape}")
    inside = (space.lower <= x) & (x <= space.upper)
    if not inside.all():
        i = int(inside.argmin())
        raise ValueError(
            f"x0[{i}] = {x[i]} is outside its bounds, {space.lower[i]} to {space.upper[i]}"
        )
    return x
