"""`solve`, and its thin fronts `cluster`, `minimize` and `maximize`."""

import contextlib
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit import parts
from swarmkit.checkpoints import CheckpointSaver
from swarmkit.clustering.inputs import is_partitioned
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.clustering.result import ClusterResult
from swarmkit.clustering.rows import Rows
from swarmkit.core.budget import Budget
from swarmkit.core.driven import DrivenRun
from swarmkit.core.errors import Unsuitable
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.loop import Callback, check_callback, complete
from swarmkit.core.objective import Objective
from swarmkit.core.optimizer import settle
from swarmkit.core.parameters import check, check_keywords
from swarmkit.core.problem import Problem
from swarmkit.core.result import Result
from swarmkit.core.space import Space
from swarmkit.core.threads import available_threads
from swarmkit.functions.calls import Function
from swarmkit.functions.noise import Reevaluation
from swarmkit.functions.problem import Constraints, Errors, FunctionProblem
from swarmkit.parts import Criterion, Metric, Recipe
from swarmkit.workers import Workers

if TYPE_CHECKING:
    import scipy.optimize

Seed = int | np.random.Generator | None
Bounds: TypeAlias = "Iterable[Sequence[float]] | scipy.optimize.Bounds | Mapping[str, Any] | Space"


class Options(TypedDict, total=False):
    """The keywords that every front passes on to `solve`."""

    seed: Seed
    max_evaluations: int | None
    max_seconds: float | None
    target: float | None
    handler: str | ConstraintHandler
    threads: int | None
    callback: Callback | None
    callback_every: int | None
    checkpoint: str | os.PathLike[str] | None


def start(
    problem: Problem,
    optimizer: Recipe = "auto",
    *,
    seed: Seed = None,
    max_evaluations: int | None = None,
    max_seconds: float | None = None,
    target: float | None = None,
    handler: str | ConstraintHandler = "deb",
    threads: int | None = None,
) -> DrivenRun:
    """A run that has not yet taken a step, for callers who advance it themselves."""
    if not isinstance(problem, Problem):
        raise TypeError(f"problem must be a swarmkit.Problem, not a {type(problem).__name__}")
    problem.require_complete()
    if threads is not None:
        check("threads", threads, "int", at_least=1, at_most=1024)
    budget = Budget.checked(max_evaluations, max_seconds, target, problem.maximize)
    if not budget.limited:
        problem.require_affordable()
    method, ordering = parts.optimizer(optimizer), parts.handler(handler)
    if problem.noisy and problem.objectives > 1:
        from swarmkit.functions.noisy_fronts import FrontReevaluation

        method = FrontReevaluation(method)
    elif problem.noisy:  # one lucky draw must not end the run before its estimate
        method, budget = Reevaluation(method, budget.target), attrs.evolve(budget, target=None)
    try:
        run = DrivenRun(
            method, problem, budget, ordering, _seed(seed), threads or available_threads()
        )
    except Unsuitable as refusal:
        fitting = ", ".join(_fitting(problem, budget))
        raise Unsuitable(f"{refusal}. These fit the problem: {fitting or 'none'}.") from None
    if problem.start:
        if not run.optimizer.iterative:
            raise Unsuitable(f"{run.optimizer.name} takes no starting point")
        for solution in problem.start, *problem.other_starts:
            run.receive(solution)
    return run


def solve(problem: Problem, optimizer: Recipe = "auto", **options: Unpack[Options]) -> Result:
    """Run an optimizer on any Problem.

    The first of `max_evaluations`, `max_seconds` and `target` to be reached stops the run; with no
    limit, the optimizer's own rule does. `callback` gets a Progress now and then, and stops the run
    by returning True; with `callback_every`, after that many evaluations, rounded up to whole
    steps, so that 1 shows every generation. The same `seed` gives the same result for any number of
    `threads`. With `checkpoint`, the run is saved to that file as it goes, and resumes from it if
    it exists.
    """
    check_keywords(options, Options, solve)
    settings: dict[str, Any] = dict(options)
    callback = settings.pop("callback", None)
    check_callback(callback)
    if (every := settings.pop("callback_every", None)) is not None:
        check("callback_every", every, "int", at_least=1)
    if (checkpoint := settings.pop("checkpoint", None)) is None:
        return complete(start(problem, optimizer, **settings), callback, every=every)
    with CheckpointSaver(checkpoint) as saver:
        if settings.get("seed") is None:
            settings["seed"] = saver.seed
        run = saver.begin(start(problem, optimizer, **settings), parts.optimizer(optimizer))
        return complete(run, callback, saver, every)


def cluster(
    X: ArrayLike | Rows,
    k: int | None = None,
    optimizer: Recipe = "auto",
    *,
    objective: Criterion | None = None,
    metric: Metric = "euclidean",
    medoids: bool = False,
    sample_weight: ArrayLike | None = None,
    init: ArrayLike | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    capacity: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    **options: Unpack[Options],
) -> ClusterResult:
    """Split the rows of X into k clusters, or find their number if k is None.

    Text, boolean and category columns of a frame are categories, and NaN is a gap; `mixture` takes
    both. Numbers are used as they are, never rescaled. X may also be a SciPy sparse matrix.

    `metric` is "cosine", "haversine", "gower", "precomputed", another of SciPy's names, a plugin's,
    or a function of two rows. With `medoids`, or a metric that has no mean, centres are rows. The
    default `objective` is then the weighted sum of dissimilarities, and otherwise "sse".

    `init` gives starting centres, and the `fixed` ones stay and come first: both are coordinates,
    or row numbers with medoids. Each cluster gets from `min_size` to `max_size` rows, and at most
    the weight `capacity`, which is one number or one for each. `must_link` and `cannot_link` are
    lists of pairs of row numbers that must, or must not, share a cluster. The other keywords are
    those of `solve`. A Dask array or frame is searched on a sample, and its labels are lazy.
    """
    check_keywords(options, Options, cluster)
    criterion = None if objective is None else parts.objective(objective)
    settings: dict[str, Any] = {
        "metric": parts.metric(metric),
        "medoids": medoids,
        "min_size": min_size,
        "max_size": max_size,
        "capacity": capacity,
        "fixed": fixed,
        "must_link": must_link,
        "cannot_link": cannot_link,
    }
    if is_partitioned(X):
        from swarmkit import partitioned

        for name, value in settings.items():
            if value is not None and value is not False:
                raise Unsuitable(f"{name} cannot be honoured on Dask data; compute X first")
        method, criterion = parts.optimizer(optimizer), criterion or parts.objective("sse")
        return partitioned.cluster(X, k, method, criterion, sample_weight, init, solve, options)
    problem = ClusteringProblem(X, k, criterion, sample_weight, init, **settings)
    result = solve(problem, optimizer, **options)
    assert isinstance(result, ClusterResult)
    return result


class FunctionOptions(Options, total=False):
    """The keywords of `minimize` and `maximize`."""

    inequalities: Constraints
    equalities: Constraints
    x0: ArrayLike | Mapping[str, Any] | None
    integrality: ArrayLike | None
    vectorized: bool
    args: Any
    catch: Errors
    noisy: bool
    objectives: int
    front_size: int
    workers: Workers | None


def minimize(
    f: Function | Objective,
    bounds: Bounds,
    optimizer: Recipe = "auto",
    **options: Unpack[FunctionOptions],
) -> Result:
    """Find the least value of f(x), given a (lower, upper) pair for each variable, or a Space.

    With a dict of `Real`, `Integer`, `Choice` or pairs as `bounds`, x is a dict with the same keys.
    `args` follow x in each call of f, and of each constraint that needs more than x. An error that
    is listed in `catch` counts as NaN; any other ends the run, with the best so far as its
    `result`. With `noisy`, the best points are evaluated again and the value is a mean.

    With `objectives=m`, f returns m numbers, and the result is a FrontResult: the Pareto front,
    thinned to `front_size` points (100). With `noisy` it holds means too.

    `inequalities` are g(x) <= 0 and `equalities` are abs(h(x)) <= 1e-4; each function returns a
    number or an array. Any of them may be plain Python or `@numba.njit`. With `vectorized` they
    take one candidate per row. `x0` is a starting point, and `integrality` marks whole-number
    variables. `workers` spreads the calls over that many processes (-1 for every core), an Executor
    or a Dask Client. The other keywords are those of `solve`.
    """
    return _optimize(f, bounds, optimizer, dict(options), maximize=False)


def maximize(
    f: Function | Objective,
    bounds: Bounds,
    optimizer: Recipe = "auto",
    **options: Unpack[FunctionOptions],
) -> Result:
    """Like `minimize`, for the greatest value. `target` and the history keep f's sign."""
    return _optimize(f, bounds, optimizer, dict(options), maximize=True)


def _optimize(
    f: Function | Objective,
    bounds: Bounds,
    optimizer: Recipe,
    options: dict[str, Any],
    maximize: bool,
) -> Result:
    check_keywords(options, FunctionOptions, minimize)
    of_problem = {name: options.pop(name) for name in options.keys() - Options.__annotations__}
    workers = of_problem.pop("workers", None)
    problem = FunctionProblem(f, bounds, maximize=maximize, **of_problem)
    with contextlib.nullcontext() if workers is None else problem.spread_over(workers):
        return solve(problem, optimizer, **options)


def _seed(seed: Seed) -> int:
    if seed is None:
        return secrets.randbits(32)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**62))
    check("seed", seed, "int", at_least=0, below=2**128)
    return int(seed)


def _fitting(problem: Problem, budget: Budget) -> list[str]:
    names = []
    for name in parts.optimizers():
        with contextlib.suppress(ValueError, TypeError):  # also a combinator, which needs parts
            settle(parts.optimizer(name), problem, budget)
            names.append(name)
    return names
