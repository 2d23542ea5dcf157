"""The first centres: the best for no constraints, drawn towards where capacity is short."""

import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit_constrained import tuning
from swarmkit_constrained.centers import Centers

_SHARE, _LEAST_EVALUATIONS = 0.25, 8  # its share of any budget, and the least that allows it


def first_centers(run: swarmkit.Run, kind: Centers) -> Array:
    problem, constraints = kind.problem, kind.problem.constraints
    if kind.fixed == kind.k:
        return problem.fixed.copy()
    if run.remaining < _LEAST_EVALUATIONS:
        return problem.decode(run.space.initial(run.rng, 1)[0], run.space.kind).centers
    if constraints.capacity is None:
        return kind.of_result(_unconstrained(run, kind, problem.weights, _SHARE))
    weights, capacity = constraints.demands, np.sort(constraints.capacity)
    for _ in range(tuning.REWEIGHTINGS):
        found = _unconstrained(run, kind, weights, _SHARE / tuning.REWEIGHTINGS)
        loads = np.bincount(found.labels, constraints.demands, kind.k)
        overloads = np.maximum(loads / capacity[loads.argsort().argsort()], 1)
        if overloads.max() == 1 or run.remaining < _LEAST_EVALUATIONS:
            break
        weights = weights * overloads[found.labels] ** tuning.CROWDING
    return _by_capacity(kind, kind.of_result(found), constraints.capacity)


def _unconstrained(
    run: swarmkit.Run, kind: Centers, weights: Floats | None, share: float
) -> swarmkit.ClusterResult:
    relaxed, limits = kind.problem.relaxed(kind.metric, weights), run.share(share)
    is_minkowski = not (relaxed.metric or relaxed.has_medoids)
    most = max(int(run.remaining * share), 1)
    found = swarmkit.solve(
        relaxed,
        "swap(effort=0.25)" if is_minkowski else "auto",
        seed=run.rng,
        max_evaluations=limits.evaluations and min(most, 1_000 + 100 * kind.k),
        max_seconds=limits.seconds or None,
        threads=run.threads,
    )
    run.charge(found.evaluations)
    assert isinstance(found, swarmkit.ClusterResult)
    return found


def _by_capacity(kind: Centers, centers: Array, capacity: Floats) -> Array:
    """Give the free centres that draw the most weight the largest capacities."""
    problem, free = kind.problem, slice(kind.fixed, None)
    if problem.constraints.are_numbered:
        loads = np.bincount(problem.assign(centers, 1), problem.weights, kind.k)[free]
        centers[free] = centers[free][loads.argsort()[capacity[free].argsort().argsort()]]
    return centers
