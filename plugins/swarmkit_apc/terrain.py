"""The density at each point, read at several scales from the distances to its neighbours."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.arrays import middle_row
from swarmkit_apc.anchors import LOW_DIMENSION
from swarmkit_apc.neighbors import nearest_neighbors
from swarmkit_apc.shapes import middle, moments

_SCALES = (4, 8, 16, 32, 64)  # numbers of neighbours
_SPIKE_RATIO, _SPIKE_SHARE = 30, 0.005
_THINNEST = 1.5  # beyond this the neighbours have jumped a gap, which is no noise
_OUTLYING = 3.0  # a spacing of e³ times the usual
_RANDOM_ROUGHNESS = 0.41  # a little below what `_regularity` measures on independent draws


class Terrain(NamedTuple):
    """Heights are log densities divided by the dimension, which therefore need not be known.

    `heights`, their sampling `variances` and `lifts` (the part of a height that comes from
    weights and not from spacing) have a row for each point and a column for each scale.
    """

    points: Floats
    columns: Floats  # the points, transposed
    weights: Floats
    neighbors: Integers
    distances: Floats
    heights: Floats
    variances: Floats
    lifts: Floats
    altitude: Floats  # the height that points climb: that of 8 neighbours
    relief: Floats  # a smoother one, of 16 neighbours, by which a cluster's shape is judged
    spikes: Array

    @property
    def is_a_line(self) -> bool:
        """Whether the data has in effect one feature, both from near and from afar."""
        halfway = self.distances[:, (self.distances.shape[1] - 1) // 2]
        if len(self.columns) > 1 and middle(self.distances[:, -1] / halfway) < 1.75:
            return False
        variances = np.linalg.eigvalsh(moments(self.columns, self.weights)[1])
        return bool(variances[-1] > 0.98 * variances.sum())

    def typical_weights(self, rows: Integers) -> Floats:
        """A cluster's weights, but 0 for its outliers, whose distance would swamp its shape."""
        altitude = self.altitude[rows]
        return self.weights[rows] * (altitude > middle(altitude) - _OUTLYING)


def survey(points: Floats, weights: Floats, threads: int) -> Terrain:
    """The terrain of two or more distinct points."""
    count = len(points)
    points = points - middle_row(points)
    unit = middle(np.abs(points).max(axis=1)) or np.abs(points).max()
    points = (points / unit).clip(-1e50, 1e50)  # so that no fourth power overflows
    most = _SCALES[-1] if points.shape[1] <= LOW_DIMENSION else _SCALES[-2]
    neighbors, squares = nearest_neighbors(points, min(most, count - 1), threads)
    scales = np.array([m for m in _SCALES if m < count / 2 and m <= most] or [1 + count // 6])
    within = (np.arange(squares.shape[1])[:, None] < scales) * 1.0
    weights = np.maximum(weights / weights.mean(), 1e-100)
    spread = squares @ (within / scales)
    mass = (weights[:, None] + weights[neighbors] @ within) / (scales + 1)
    distances = np.sqrt(squares, out=squares)
    # Doubling the neighbours multiplies the radius by 2^(1/dimension).
    outer = np.minimum(np.maximum(scales, 8), count - 1)
    thinness = np.log2(distances.take(outer - 1, 1) / distances.take((outer - 1) // 2, 1))
    thinness = np.minimum(thinness, _THINNEST)
    lifts = middle(thinness.T) * np.log(mass)
    variances = (thinness**2 + 0.08**2) * (_regularity(distances, weights) ** 2 / scales)
    heights = lifts - 0.5 * np.log(spread)
    spikes = _spikes(weights, neighbors[:, :8], distances[:, :8])
    heights[spikes] += math.log(_SPIKE_RATIO)
    altitude, relief = heights[:, :2][:, -1].copy(), heights[:, :3][:, -1].copy()
    return Terrain(
        points, points.T.copy(), weights, neighbors, distances,
        heights, variances, lifts, altitude, relief, spikes,
    )  # fmt: skip


def _spikes(weights: Floats, neighbors: Integers, distances: Floats) -> Array:
    """Rows repeated far more than those around them, such as a drawing's inks. Each is a peak."""
    spikes = weights > _SPIKE_SHARE * len(weights)
    around, distances = weights[neighbors[spikes]], distances[spikes]
    adjacent = np.where(distances < 2 * distances[:, :1], around, 0).max(axis=1)
    usual = np.sort(around, axis=1)[:, around.shape[1] // 2]
    isolation = np.maximum(distances[:, -1] / distances[:, 0] / 4, 1)  # 1 on any even grid
    bar = np.maximum(adjacent, usual * np.maximum(_SPIKE_RATIO / isolation, 2))
    spikes[spikes] = weights[spikes] > bar
    return spikes


def _regularity(distances: Floats, weights: Floats) -> float:
    """Evenly spaced points give steadier heights than random ones, by this factor."""
    if distances.shape[1] < 16 or weights.std() > 0.3:
        return 1.0
    ratios = np.log(distances[:, 7] / distances[:, 1])
    return min(max(ratios.std() / (ratios.mean() or 1.0) / _RANDOM_ROUGHNESS, 0.5), 1.0)
