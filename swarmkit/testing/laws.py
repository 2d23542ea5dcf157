"""The four laws. Each rule's docstring says how to keep it."""

import math
import operator
import random
from collections.abc import Sequence

import numpy as np

from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.clustering.result import ClusterResult
from swarmkit.core import codec
from swarmkit.core.arrays import Array
from swarmkit.core.loop import complete
from swarmkit.core.problem import Problem
from swarmkit.core.result import Result
from swarmkit.testing import cases
from swarmkit.testing.check import Case, Check, Rule, require, require_same

_PAUSES = (1, 2, 30, 31, 95, 200, 310, 470, 599)


def rules(own: Sequence[Case]) -> list[tuple[Rule, Sequence[Case]]]:
    everyday = (
        cases.a_function,
        cases.a_constrained_function,
        cases.whole_numbers,
        cases.a_permutation,
        cases.clustering,
        cases.clustering_by_labels,
        cases.weighted_clustering,
        cases.constrained_clustering,
        cases.clustering_without_k,
        *own,
    )
    return [
        (runs_at_all, everyday),
        (repeats_from_a_seed, (*everyday, cases.a_compiled_function)),
        (can_be_sliced, everyday),
        (can_be_saved, everyday),
        (keeps_to_the_budget, (*everyday, cases.recorded_clustering, cases.a_numpy_cost)),
        (reports_the_truth, (*everyday, cases.a_numpy_cost)),
    ]


def runs_at_all(check: Check) -> None:
    """See the traceback. To refuse a kind of problem, raise `Unsuitable` in `choose_space`."""
    check.solve()


def repeats_from_a_seed(check: Check) -> None:
    """Draw every random number from `run.rng` (in a kernel, `evaluator.rng`), keep nothing on the
    optimizer or in globals, and cut work the same way for any `run.threads`."""
    before = _global_generators()
    first = check.solve()
    require(_global_generators() == before, "it used numpy.random's or random's global generator")
    require_same(first, check.solve(), "running again with the same seed")
    require_same(first, check.solve(threads=3), "using three threads")


def _global_generators() -> tuple[object, ...]:
    _, key, *rest = np.random.get_state()  # noqa: NPY002
    return np.asarray(key).tobytes(), rest, random.getstate()


def can_be_sliced(check: Check) -> None:
    """Pause only between whole steps, keep all that lasts from one step to the next in
    `run.state`, and let no decision depend on the clock or on where a call began."""
    run, neighbour = check.start(), check.start(seed=1)
    for pause in _PAUSES:
        run.advance(pause)
        neighbour.advance(pause)  # disturbs any state that is kept outside the run
    require_same(check.solve(), complete(run), "pausing")


def can_be_saved(check: Check) -> None:
    """Keep all that lasts in `run.state`, as arrays, numbers, and dicts or module-level records
    of them. `run.cache` is not saved, and a view of another array is loaded as a copy."""
    run = check.start()
    for pause in _PAUSES:
        run.advance(pause)
        saved, run = codec.encode(run.snapshot()), check.start()
        run.restore(codec.decode(saved))
    require_same(check.solve(), complete(run), "saving and loading")


def keeps_to_the_budget(check: Check) -> None:
    """Evaluate candidates only through `run.evaluate` or the evaluator. `run.charge` whatever you
    evaluate yourself, and never more than `run.remaining`."""
    for budget in (1, 7, 33, 250):
        run = check.start(max_evaluations=budget)
        run.advance()  # not `solve`, whose result costs a clustering one more call
        counted = run.spent
        require(1 <= counted <= budget, f"it spent {counted} evaluations of {budget}")
        if (calls := cases.calls_of(run.problem)) is not None:
            # In clustering, moves and passes of a local search count without a call.
            holds = operator.le if isinstance(run.problem, ClusteringProblem) else operator.eq
            finding = f"it counted {counted} evaluations but made {len(calls)}"
            require(holds(len(calls), counted), finding)


def reports_the_truth(check: Check) -> None:
    """`run.report` only points of the space, with their true value (negated when maximising) and
    violation. Guard divisions, since ranges can be zero and values equal or infinite."""
    run = check.start()
    result = complete(run)
    problem, best = run.problem, run.incumbent
    assert best is not None
    claimed = run.sign * best.value
    value = _value_of(problem, result)
    for reported in (claimed, result.value):
        close = math.isclose(reported, value, rel_tol=1e-5, abs_tol=1e-9)
        require(close, f"it reported {reported} for a solution worth {value}")
    if problem.constrained:
        require(result.feasible or best.violation > 0, "it called an infeasible solution feasible")
    if isinstance(problem, cases.Recorded):
        _require_best_of_calls(problem, result)


def _value_of(problem: Problem, result: Result) -> float:
    if isinstance(problem, ClusteringProblem) and isinstance(result, ClusterResult):
        require(np.isfinite(result.centers).all(), "a centre is not finite")
        require(problem.k in (None, result.k), f"it gave {result.k} clusters, not {problem.k}")
        cost = cases.squared_error if problem.is_sse else problem.criterion.cost
        centers: Array = result.centers if result.medoids is None else result.medoids
        return cost(problem.rows.values, result.labels, centers, problem.weights)
    x = problem.space.encode(result.x)[np.newaxis]
    require(np.array_equal(problem.space.repair(x), x), f"{result.x} is outside the space")
    violation = problem.violations(x)[0]
    require(
        math.isclose(violation, result.violation, rel_tol=1e-9),
        f"it reported a violation of {result.violation}, not {violation}",
    )
    return float(problem.objective.evaluate(x.copy())[0])


def _require_best_of_calls(problem: cases.Recorded, result: Result) -> None:
    points = np.array(problem.calls)
    outside = (problem.space.repair(points) != points).any(axis=1)
    require(not outside.any(), f"it called the objective at {points[outside.argmax()]}")
    values = np.array([problem.formula(x) for x in points[problem.violations(points) == 0]])
    require(not (values < result.value).any(), "it saw a better feasible point than it reported")
