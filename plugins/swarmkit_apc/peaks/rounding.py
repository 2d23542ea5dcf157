"""Rounded numbers, such as ages or ratings, whose steps would look like dips in density."""

import numpy as np
from scipy.spatial.distance import cdist

from swarmkit.kernels import Floats

_MOST_FEATURES, _PROBES = 12, 32
_LEAST_LEVELS = 4  # fewer are categories, and the gaps between them are real


def dithered(points: Floats) -> Floats:
    """The points, spread over each rounding interval that is wider than their spacing."""
    if not 1 < points.shape[1] <= _MOST_FEATURES or np.diff(ordered := np.sort(points.T)).all():
        return points
    steps = np.array([_step(column) for column in ordered])
    if not steps.any():
        return points
    distances = cdist(points[:: 1 + len(points) // _PROBES], points)
    steps[steps < 1.5 * np.median(np.partition(distances, 1)[:, 1])] = 0
    offsets = np.random.default_rng(0).uniform(-0.5, 0.5, points.shape)
    return points - np.median(points, axis=0) + steps * offsets if steps.any() else points


def _step(column: Floats) -> float:
    """What most values are rounded to, or 0. Values that are far rarer than others do not count."""
    values, counts = np.unique(column, return_counts=True)
    gaps = np.diff(values[counts >= np.sort(counts)[-_LEAST_LEVELS:][0] / 10])
    if len(gaps) < _LEAST_LEVELS - 1:
        return 0.0
    usual = float(np.median(gaps))
    return usual if np.mean(abs(gaps - usual) < 1e-3 * usual) > 0.5 else 0.0
