"""A search for a Pareto front, as a series of searches for one best value."""

from typing import ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import Floats, FunctionProblem, Population, Problem, Run, Space, parameter
from swarmkit_hybrids.hybrid import Hybrid, settle_part, stops_by_itself

_FIRST_SAMPLE = 16  # points that give the objectives' scales, where there is no front yet
_LEAST_WEIGHT = 1e-3  # keeps a subproblem's optimum from being dominated
_SMOOTHING = 0.02  # of the maximum, as a share of the front's extent
_LEAST_EFFORT, _LEAST_GLOBAL_EFFORT = 10, 100  # for each subproblem, in evaluations a variable


@attrs.define
class Series:
    count: int
    ranges: Floats  # of the objectives over the first points
    solved: int = 0


@attrs.frozen
class Decompose(Hybrid):
    """Find a Pareto front with an optimizer for one objective, by a series of subproblems.

    The first minimises the sum of the scaled objectives, and the next seek the front's corners.
    The rest minimise the Chebyshev function along evenly spread directions, as in MOEA/D (Zhang
    and Li 2007), made smooth for methods that use gradients (Lin et al. 2024). Each starts from
    the point of the front that suits it best, and leaves what it does not spend to the others.
    Several parts take turns. A run pauses, to be saved or to call back, between subproblems.
    """

    example: ClassVar[str] = "decompose(local)"
    single_objective: ClassVar[bool] = False
    modules = ("swarmkit.kernels.fronts",)

    subproblems: int | None = parameter(
        None, "by default as many as the budget suits, up to the front's size", at_least=1
    )

    def choose_space(self, problem: Problem) -> Space:
        space = problem.space_of()
        for part in self.parts:
            if not settle_part(part, _subproblem(problem, space, None))[0].iterative:
                raise swarmkit.Unsuitable(f"cannot search with {part}, which takes no start")
        return space

    def default_evaluations(self, problem: Problem, space: Space) -> int:
        return problem.default_evaluations(space)

    def stops_by_itself(self, problem: Problem, space: Space) -> bool:
        return False

    def advance(self, run: Run[Series]) -> None:
        if run.state is None:
            run.state = Series(self.subproblems or self._count(run), _first_ranges(run))
            return
        series = run.state
        scalar = _Scalarized(run, series)
        budget = run.share(1 / (series.count - series.solved))
        count, seconds = budget.evaluations, budget.seconds
        swarmkit.start(
            _subproblem(run.problem, run.space, scalar),
            self.parts[series.solved % len(self.parts)],
            seed=run.rng,
            max_evaluations=None if count is None else max(min(count, run.remaining), 1),
            max_seconds=None if seconds is None else max(seconds, 1e-6),
            threads=1,
        ).advance()
        series.solved += 1
        if series.solved == series.count:
            run.finish()

    def _count(self, run: Run[Series]) -> int:
        problem, left = run.problem, run.share().evaluations
        stand_in = _subproblem(problem, run.space, None)
        is_local = all(stops_by_itself(part, stand_in) for part in self.parts)
        effort = (_LEAST_EFFORT if is_local else _LEAST_GLOBAL_EFFORT) * (run.space.size + 1)
        fitting = (left or problem.default_evaluations(run.space)) // effort
        return max(problem.objectives + 1, min(fitting, problem.front_size))


def _first_ranges(run: Run) -> Floats:
    if run.incumbent is None or len(run.incumbent.as_population()) == 1:
        pool = run.evaluate(run.sample(max(_FIRST_SAMPLE, len(run.starts))))
    else:
        pool, run.starts = run.incumbent.as_population(), []
    usable = pool.values[np.isfinite(pool.values).all(axis=1)]
    ranges = np.median(usable, axis=0) - usable.min(axis=0) if len(usable) else 0 * pool.x[0, 0]
    return np.where(ranges > 0, ranges, np.ones(run.problem.objectives))


class _Scalarized(swarmkit.Objective):
    """The current subproblem's objective. Its evaluations are the run's, and feed the front."""

    def __init__(self, run: Run[Series], series: Series) -> None:
        from swarmkit.kernels.fronts import extent

        assert run.incumbent is not None
        self._run, front, objectives = run, run.incumbent.as_population(), run.problem.objectives
        self._ideal, self._ranges = np.zeros(objectives), series.ranges
        if len(front) > 1 and series.solved:
            self._ideal, self._ranges = extent(front.values)
        self._is_sum = series.solved <= objectives
        if self._is_sum:
            self._weights = np.where(np.arange(objectives) + 1 == series.solved, _LEAST_WEIGHT, 1)
        else:
            lines = run.cached("directions", lambda: _inner_directions(objectives, series.count))
            line = np.maximum(lines[(series.solved - objectives - 1) % len(lines)], _SMOOTHING)
            self._weights = line.max() / line
        self.start = front.x[self._scalars(front).argmin()]
        self.excesses = np.empty((0, 0))  # of the latest batch

    def evaluate(self, x: Floats) -> Floats:
        run, problem = self._run, self._run.problem
        has_slopes = problem.constrained and run.space.points == np.inf
        if has_slopes and isinstance(problem, FunctionProblem):  # so each constraint is modelled
            values, violations, self.excesses = problem.measure(x)
            return self._scalars(run.record(x, values, violations))
        batch = run.evaluate(x)
        self.excesses = batch.violations[:, np.newaxis]
        return self._scalars(batch)

    def _scalars(self, batch: Population) -> Floats:
        """NaN for an unusable point."""
        with np.errstate(invalid="ignore", over="ignore"):
            terms = self._weights * (batch.values - self._ideal) / self._ranges
            if self._is_sum:
                scalars = terms.sum(axis=1)
            else:
                scalars = _SMOOTHING * np.logaddexp.reduce(terms / _SMOOTHING, axis=1)
        return np.where(np.isfinite(scalars), scalars, np.nan)


def _inner_directions(objectives: int, count: int) -> Floats:
    """Directions other than the corners, in an order whose every beginning is well spread."""
    from swarmkit.kernels.fronts import directions, farthest_first

    lines = directions(objectives, max(2 * count, 3 * objectives) if objectives > 2 else count + 1)
    corners = np.flatnonzero(lines.max(axis=1) == 1)
    return lines[farthest_first(np.ascontiguousarray(lines.T), corners, len(lines))[objectives:]]


def _subproblem(problem: Problem, space: Space, scalar: _Scalarized | None) -> FunctionProblem:
    """With no `scalar` it only serves to ask a part whether it fits."""
    subproblem = FunctionProblem(
        scalar or np.sum,
        space,
        inequalities=(lambda _: scalar and scalar.excesses) if problem.constrained else None,
        vectorized=True,
    )
    if scalar:
        subproblem.start = swarmkit.Solution.unevaluated(scalar.start, space.kind)
    return subproblem
