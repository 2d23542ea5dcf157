"""Small measures of groups of points."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers


def members(labels: Integers) -> list[Integers]:
    """The rows of each label."""
    return np.split(_order(labels), np.cumsum(np.bincount(labels))[:-1])


def _order(labels: Integers) -> Integers:
    return np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")  # by radix


def totals(labels: Integers, values: Floats) -> Floats:
    """The sum of `values` for each label."""
    return np.bincount(labels, values).astype(np.float64, copy=False)


def per_group(combine: np.ufunc, labels: Integers, values: Array) -> Array:
    """Reduce `values` over each label. No label may be skipped."""
    order = _order(labels)
    return combine.reduceat(
        values.take(order, axis=0), np.flatnonzero(np.diff(labels[order], prepend=-1))
    )


def moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean and the covariance."""
    shares = weights / weights.sum()
    offsets = points - (mean := shares @ points)
    return mean, (offsets.T * shares) @ offsets


def principal_axes(points: Floats, weights: Floats) -> Floats:
    """The points centred, turned so that variance falls from column to column, and within ±1."""
    offsets = points - points[0]
    offsets /= np.abs(offsets).max() or 1.0
    mean, covariance = moments(offsets, weights)
    return (offsets - mean) @ np.linalg.eigh(covariance)[1][:, ::-1]


def slope(heights: Floats, radii: Floats) -> float:
    """How steadily density falls away from a centre: near 1 for a mound, 0 for a ring or slab."""
    heights, radii = heights - heights.mean(), radii - radii.mean()
    return -float(heights @ radii / (np.linalg.norm(heights) * np.linalg.norm(radii) or 1.0))
