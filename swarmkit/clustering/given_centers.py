"""Checking the centres that a user gives, as `init` or as `fixed`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from swarmkit.clustering.inputs import as_rows, as_rows_like, is_sparse, require_finite
from swarmkit.clustering.medoids.spaces import Medoids
from swarmkit.clustering.pairs import Pairs
from swarmkit.clustering.rows import Rows
from swarmkit.clustering.spaces import Centers, RowLabels
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.population import Solution

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem


def as_fixed(given: Any, pairs: Pairs, k: int | None, are_rows: bool) -> Array:
    """The fixed centres, as coordinates or as row numbers."""
    if given is None or not np.size(given):
        return np.empty(0, np.int64)
    if are_rows:
        fixed: Array = _as_row_numbers(given, len(pairs.rows), "fixed")
    else:
        fixed = _as_centers(given, pairs.rows, "fixed")
        fixed = pairs.metric.read_new(fixed, as_rows, fixed)
    if k is None:
        raise ValueError("fixed centres need k, the number of clusters, which includes them")
    if len(fixed) > k:
        raise ValueError(f"{len(fixed)} centres are fixed, and count towards k = {k}")
    return fixed


def as_start(init: Any, problem: "ClusteringProblem", k: int) -> Solution:
    """`init` as a candidate of one of the problem's spaces."""
    if problem.has_medoids:
        medoids = dict.fromkeys([*problem.fixed, *_as_medoids(init, problem.pairs, k)])
        return Solution.unevaluated(np.array(list(medoids)[:k], np.float64), Medoids.kind)
    centers = _as_centers(init, problem.rows, "init", k)
    if problem.rows.are_sparse:
        return Solution.unevaluated(problem.assign(centers, 1).astype(np.float64), RowLabels.kind)
    return Solution.unevaluated(centers.ravel(), Centers.kind)


def _as_centers(given: Any, rows: Rows, name: str, count: int | None = None) -> Floats:
    """Coordinates, of `count` centres if that is given."""
    centers = as_rows_like(given.toarray() if is_sparse(given) else given, rows.feature_names, name)
    count, features = count or len(centers), rows.values.shape[1]
    if centers.shape != (count, features):
        advice = "; row numbers need medoids=True" * (np.ndim(given) == 1)
        raise ValueError(
            f"{name} must be {count} centres of {features} features, not {centers.shape}{advice}"
        )
    require_finite(centers, name)
    return centers.astype(np.float64)


def _as_row_numbers(given: Any, count: int, name: str) -> Integers:
    numbers = np.asarray(given)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iuf" or (numbers % 1 != 0).any():
        raise TypeError(
            f"with medoids, {name} must be a list of row numbers such as [3, 17], not {given!r:.60}"
        )
    if len(outside := numbers[(numbers < 0) | (numbers >= count)]):
        raise ValueError(f"{name} has row {outside[0]:g}, but the rows run from 0 to {count - 1}")
    distinct, copies = np.unique(numbers, return_counts=True)
    if len(repeated := distinct[copies > 1]):
        raise ValueError(f"{name} has row {repeated[0]:g} more than once")
    return numbers.astype(np.int64)


def _as_medoids(init: Any, pairs: Pairs, k: int) -> Integers:
    """Row numbers; or for centres with coordinates, the rows nearest to them."""
    rows = pairs.rows
    if np.ndim(init) == 2 and rows.have_columns:
        medoids: list[int] = []
        for center in _as_centers(init, rows, "init", k):
            distances = pairs.metric.between(rows.values, center[np.newaxis])[:, 0]
            distances[medoids] = np.inf
            medoids.append(int(distances.argmin()))
        return np.array(medoids)
    if len(numbers := _as_row_numbers(init, len(rows), "init")) != k:
        raise ValueError(f"init must be {k} row numbers, not {len(numbers)}")
    return numbers
