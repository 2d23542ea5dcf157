"""Iterated local search: descents from the best centres, with some moved onto costly rows."""

import math

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit_constrained import tuning
from swarmkit_constrained.assignment import Assignment
from swarmkit_constrained.centers import centers_for
from swarmkit_constrained.packing import Packing
from swarmkit_constrained.starts import first_centers


@attrs.define(eq=False)
class Fit:
    centers: Array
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
    problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
    assignment, search = run.cached("assignment", lambda: _assignment_for(problem)), run.state
    if run.starts:
        centers = problem.decode(run.starts.pop(0), run.space.kind).centers.copy()
    elif search:
        centers = _perturbed(run, assignment, search.best)
    else:
        centers = first_centers(run, assignment.centers)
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


def _assignment_for(problem: swarmkit.ClusteringProblem) -> Assignment:
    constraints, centers = problem.constraints, centers_for(problem)
    if constraints.capacity is None:
        return Assignment(centers)
    if constraints.are_numbered or np.ptp(constraints.demands):
        return Packing(centers)
    return Assignment(
        centers, int(min(constraints.most_loads[0] / constraints.demands[0], constraints.count))
    )


def _has_done_enough(assignment: Assignment, search: Search, effort: float) -> bool:
    patience, passes = assignment.default_effort()
    return search.failures > effort * patience or search.passes >= effort * passes


def _perturbed(run: swarmkit.Run, assignment: Assignment, best: Fit) -> Array:
    """Most often one centre moves, and now and then all."""
    centers, fixed, units = best.centers.copy(), assignment.centers.fixed, assignment.units
    count = min(int(1 / (1 - run.rng.random())), assignment.k - fixed)
    rows = run.rng.integers(len(units), size=(count, 2))  # the costlier of two is taken
    assignment.measure(centers)
    costlier = assignment.costs[units[rows], best.labels[units[rows]]].argmax(axis=1)
    clusters = fixed + run.rng.permutation(assignment.k - fixed)[:count]
    assignment.centers.place(centers, clusters, rows[np.arange(count), costlier], run.rng)
    return centers


def _descend(run: swarmkit.Run, assignment: Assignment, centers: Array, best: Fit | None) -> Fit:
    """Alternate centres and labels, then try exchanges, until neither gains."""
    duals = best.duals.copy() if best else np.zeros(assignment.k)
    threshold = best.value if best and best.feasible else math.inf
    tolerance = assignment.settled_gain if len(assignment.units) > tuning.EXACT_ROWS else 0.0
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
        previous, labels = labels, assignment.reassign(labels, duals, run.rng)
        stuck = assignment.value(labels) >= value
        if stuck:
            labels = assignment.exchange(previous, centers, duals)
        # A few exchanges gain little themselves, but may set many rows moving.
        exchanged, just_exchanged = stuck, stuck and not exchanged
        if np.array_equal(labels, previous):
            break
    if fit.value < threshold or not assignment.is_exact:
        _report(run, assignment, fit)
    return fit


def _report(run: swarmkit.Run, assignment: Assignment, fit: Fit) -> None:
    problem, labels = assignment.problem, fit.labels[assignment.units]
    value, violation = problem.judge(*problem.decode(labels, "labels"))
    run.report(labels, run.sign * value, violation, "labels")
