"""Iterated local search: descents from the best centres, with some moved onto costly rows."""

import math

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit_constrained import tuning
from swarmkit_constrained.assignment import Assignment


@attrs.define(eq=False)
class Fit:
    centers: Floats
    duals: Floats
    labels: Array
    value: float = math.inf
    feasible: bool = False


@attrs.define(eq=False)
class Search:
    best: Fit
    passes: int = 0
    failures: int = 0  # descents since the last progress


def advance(run: swarmkit.Run, effort: float) -> None:
    """One descent."""
    problem = swarmkit.ClusteringProblem.require(run.problem)
    criterion, search = problem.criterion, run.state
    norm = criterion if isinstance(criterion, swarmkit.Minkowski) else swarmkit.Minkowski()
    assignment = run.cached("assignment", lambda: Assignment(problem, norm))
    if run.starts:
        centers = run.starts.pop(0).reshape(assignment.k, -1).copy()
    else:
        centers = (
            _perturbed(run, assignment, search.best) if search else _unconstrained(run, assignment)
        )
    spent, best = run.spent, search and search.best
    fit = _descend(run, assignment, centers, best)
    search = run.state = search or Search(fit)
    search.passes += run.spent - spent
    search.failures += 1
    if best and fit.feasible == best.feasible and math.isclose(fit.value, best.value):
        search.failures += tuning.REDISCOVERY - 1
    elif best and (not fit.feasible, fit.value) < (not best.feasible, best.value):
        search.best = fit
        if fit.feasible != best.feasible or fit.value < best.value * (1 - tuning.LEAST_PROGRESS):
            search.failures = 0
    if assignment.k == 1 or (
        not run.budget.limited and _has_done_enough(assignment, search, effort)
    ):
        run.finish()


def _has_done_enough(assignment: Assignment, search: Search, effort: float) -> bool:
    passes = tuning.most_passes(
        len(assignment.units), assignment.problem.data.shape[1], assignment.k
    )
    patience = tuning.patience(assignment.k, assignment.linked > 0)
    return search.failures > effort * patience or search.passes >= effort * passes


def _unconstrained(run: swarmkit.Run, assignment: Assignment) -> Floats:
    """The best centres for no constraints, found on at most a quarter of any budget."""
    problem, limits = assignment.problem, run.share(0.25)
    if run.remaining < 8:
        return problem.space_of("box").initial(run.rng, 1).reshape(assignment.k, -1)
    found = swarmkit.solve(
        swarmkit.ClusteringProblem(problem.data, assignment.k, assignment.norm, problem.weights),
        "swap(effort=0.25)",
        seed=run.rng,
        max_evaluations=limits.evaluations and min(run.remaining // 4, 1_000 + 100 * assignment.k),
        max_seconds=limits.seconds or None,
        threads=run.threads,
    )
    run.charge(found.evaluations)
    return found.x.reshape(assignment.k, -1).copy()


def _perturbed(run: swarmkit.Run, assignment: Assignment, best: Fit) -> Floats:
    """Most often one centre moves, and now and then all."""
    data, centers = assignment.problem.data, best.centers.copy()
    count = min(int(1 / (1 - run.rng.random())), assignment.k)
    rows = run.rng.integers(len(data), size=(count, 2))  # the costlier of two is taken
    gaps = data[rows] - centers[best.labels[assignment.units[rows]]]
    costlier = (assignment.weights[rows] * (gaps**2).sum(axis=2)).argmax(axis=1)
    sites = data[rows[np.arange(count), costlier]]
    jitter = data[run.rng.integers(len(data), size=count)] - sites  # breaks ties on gridded data
    centers[run.rng.permutation(assignment.k)[:count]] = sites + tuning.JITTER * jitter
    return centers


def _descend(run: swarmkit.Run, assignment: Assignment, centers: Floats, best: Fit | None) -> Fit:
    """Alternate centres and labels, then try exchanges, until neither gains."""
    duals = best.duals.copy() if best else np.zeros(assignment.k)
    threshold = best.value if best and best.feasible else math.inf
    tolerance = tuning.SETTLED_GAIN if len(assignment.units) > tuning.EXACT_ROWS else 0.0
    assignment.measure(centers)
    labels, feasible = assignment.first_labels(centers, duals, run.rng, perturb=best is not None)
    fit, previous = Fit(centers, duals, labels, feasible=feasible), None
    exchanged, just_exchanged = False, False
    while True:
        centers = assignment.recenter(fit.centers, labels, previous)
        assignment.measure(centers)
        run.charge()
        value = assignment.value(labels)
        if (gain := fit.value - value) <= 0:
            break
        fit.centers, fit.labels, fit.value = centers, labels, value
        if run.incumbent is None and run.remaining:
            _report(run, assignment, fit)
        fading = value - threshold > tuning.GAIN_AHEAD * gain or gain < tolerance * value
        if not run.remaining or (fading and not just_exchanged):
            break
        previous, labels = labels, assignment.reassign(labels, duals)
        stuck = assignment.value(labels) >= value
        if stuck:
            labels = assignment.exchange(previous, centers, duals)
        # A few exchanges gain little themselves, but may set many rows moving.
        exchanged, just_exchanged = stuck, stuck and not exchanged
        if np.array_equal(labels, previous):
            break
    if fit.value < threshold or assignment.norm is not assignment.problem.criterion:
        _report(run, assignment, fit)
    return fit


def _report(run: swarmkit.Run, assignment: Assignment, fit: Fit) -> None:
    problem, labels = assignment.problem, fit.labels[assignment.units]
    value, violation = problem.judge(*problem.decode(labels, "labels"))
    run.report(labels, run.sign * value, violation, "labels")
