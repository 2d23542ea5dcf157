"""Checking the centres that a user gives, as `init` or as `fixed`."""

from typing import Any

import numpy as np

from swarmkit.clustering.inputs import as_rows_like, is_sparse, require_finite
from swarmkit.clustering.pairs import Pairs
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Floats, Integers


def as_centers(given: Any, rows: Rows, name: str, count: int | None = None) -> Floats:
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


def as_row_numbers(given: Any, count: int, name: str) -> Integers:
    numbers = np.asarray(given)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iuf" or (numbers % 1 != 0).any():
        raise TypeError(
            f"with medoids, {name} must be a list of row numbers such as [3, 17], not {given!r:.60}"
        )
    for row in numbers[(numbers < 0) | (numbers >= count)]:
        raise ValueError(f"{name} has row {row:g}, but the rows run from 0 to {count - 1}")
    distinct, copies = np.unique(numbers, return_counts=True)
    for row in distinct[copies > 1]:
        raise ValueError(f"{name} has row {row:g} more than once")
    return numbers.astype(np.int64)


def as_medoids(init: Any, pairs: Pairs, k: int) -> Integers:
    """Row numbers; or for centres with coordinates, the rows nearest to them."""
    rows = pairs.rows
    if np.ndim(init) == 2 and rows.have_columns:
        medoids: list[int] = []
        for center in as_centers(init, rows, "init", k):
            distances = pairs.metric.between(rows.values, center[np.newaxis])[:, 0]
            distances[medoids] = np.inf
            medoids.append(int(distances.argmin()))
        return np.array(medoids)
    if len(numbers := as_row_numbers(init, len(rows), "init")) != k:
        raise ValueError(f"init must be {k} row numbers, not {len(numbers)}")
    return numbers
