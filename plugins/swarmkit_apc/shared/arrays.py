"""Small operations on labelled points."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.groups import group_order
from swarmkit.kernels.moments import moments, principal_components
from swarmkit_apc.constants import MOST_FEATURES


def members(labels: Integers) -> list[Integers]:
    """The rows of each label."""
    order, stops = group_order(labels), np.bincount(labels).cumsum().tolist()
    return [order[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def totals(labels: Integers, values: Floats) -> Floats:
    """The sum of `values` for each label."""
    return np.bincount(labels, values).astype(np.float64, copy=False)


def lower_median(values: Floats) -> Floats:
    """Along the last axis, without the overhead of `np.median`."""
    half = (values.shape[-1] - 1) // 2
    return np.partition(values, half)[..., half]


def reduced(points: Array) -> Floats:
    """The points in at most `MOST_FEATURES` dimensions, since a covariance costs features cubed."""
    if points.shape[1] <= MOST_FEATURES:
        return points.astype(np.float64, copy=False)
    return principal_components(points, MOST_FEATURES)


def leading_axes(columns: Floats, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """Coordinates in the span of `count` principal axes, and squared distances from that span."""
    if len(columns) <= count:
        return columns, np.zeros(len(weights))
    offsets, covariance = moments(columns, weights)
    rotated = np.linalg.eigh(covariance)[1].T @ offsets
    return rotated[-count:], np.einsum("ij,ij->j", rotated[:-count], rotated[:-count])
