"""The density at each point, estimated at several scales from the distances to its neighbours.

With m neighbours of geometric mean weight w at a root mean square distance r, in d dimensions, the
density is proportional to w / rᵈ. A *height* is its logarithm over d: log(w)/d − log r.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.arrays import middle_row
from swarmkit.kernels.moments import moments, summing
from swarmkit_apc import constants
from swarmkit_apc.constants import SCALES, SPIKE_RATIO
from swarmkit_apc.shared.arrays import lower_median
from swarmkit_apc.shared.neighbors import nearest_neighbors


class Density(NamedTuple):
    """`heights`, `variances` and `weight_terms` have a row a point and a column a scale."""

    points: Floats
    columns: Floats  # the points, transposed
    weights: Floats
    neighbors: Integers
    distances: Floats
    heights: Floats
    variances: Floats  # the sampling variance of each height
    weight_terms: Floats  # log(w)/d
    height: Floats  # at 8 neighbours, which the points climb
    smooth_height: Floats  # at 16, by which a cluster's shape is judged
    spikes: Array

    @property
    def is_a_line(self) -> bool:
        """Whether the data is in effect one-dimensional, both locally and as a whole."""
        halfway = self.distances[:, (self.distances.shape[1] - 1) // 2]
        growth = lower_median(self.distances[:, -1] / halfway)
        if len(self.columns) > 1 and growth < constants.LINE_RADIUS_RATIO:
            return False
        variances = np.linalg.eigvalsh(moments(self.columns, self.weights)[1])
        return bool(variances[-1] > constants.LINE_VARIANCE_SHARE * variances.sum())

    def inlier_weights(self, rows: Integers) -> Floats:
        """A cluster's weights, but 0 for its outliers, which would swamp its covariance."""
        height = self.height[rows]
        return self.weights[rows] * (height > lower_median(height) - constants.OUTLIER_DEPTH)


def estimate_density(points: Floats, weights: Floats, threads: int) -> Density:
    """The density of two or more distinct points."""
    count = len(points)
    points = points - middle_row(points)
    unit = lower_median(np.abs(points).max(axis=1)) or np.abs(points).max()
    points = (points / unit).clip(-1e50, 1e50)  # so that no fourth power overflows
    most = SCALES[-1] if points.shape[1] <= constants.LOW_DIMENSION else SCALES[-2]
    neighbors, squares = nearest_neighbors(points, min(most, count - 1), threads)
    scales = np.array([m for m in SCALES if m < count / 2 and m <= most] or [1 + count // 6])
    within = (np.arange(squares.shape[1])[:, None] < scales) * 1.0
    weights = np.maximum(weights / weights.mean(), 1e-100)
    mean_squares = squares @ (within / scales)
    logs = np.log(weights)
    log_weights = (logs[:, None] + logs[neighbors] @ within) / (scales + 1)
    distances = np.sqrt(squares, out=squares)
    inverse_dimensions = _inverse_dimensions(distances, np.clip(scales, 8, None).clip(0, count - 1))
    weight_terms = lower_median(inverse_dimensions.T) * log_weights
    variances = inverse_dimensions**2 + constants.LEAST_INVERSE_DIMENSION**2
    variances *= _regularity(distances, weights) ** 2 / scales
    heights = weight_terms - 0.5 * np.log(mean_squares)
    spikes = _spikes(weights, neighbors[:, :8], distances[:, :8])
    heights[spikes] += math.log(SPIKE_RATIO)
    return Density(
        points=points,
        columns=points.T.copy(),
        weights=weights,
        neighbors=neighbors,
        distances=distances,
        heights=heights,
        variances=variances,
        weight_terms=weight_terms,
        height=heights[:, :2][:, -1].copy(),
        smooth_height=heights[:, :3][:, -1].copy(),
        spikes=spikes,
    )


def balanced(points: Floats, threads: int) -> Floats:
    """The points, with features rescaled so that the density's gradient is as steep along each.

    The gradient is read from the mean shift of each point's neighbours, relative to their radius.
    """
    points = (points - middle_row(points)) / np.ptp(points, axis=0).max()
    for _ in range(constants.BALANCING_STEPS):
        neighbors, squares = nearest_neighbors(points, SCALES[-1], threads)
        shifts = np.array([column[neighbors].mean(axis=1) - column for column in points.T])
        steepness = (shifts**2 / squares.mean(axis=1)).mean(axis=1)
        points = points * np.sqrt(steepness / steepness.max())
    return points


def _inverse_dimensions(distances: Floats, scales: Integers) -> Floats:
    """1/d at each point and scale: doubling the neighbours multiplies the radius by 2^(1/d)."""
    growth = distances.take(scales - 1, 1) / distances.take((scales - 1) // 2, 1)
    return np.minimum(np.log2(growth), constants.MOST_INVERSE_DIMENSION)


def _spikes(weights: Floats, neighbors: Integers, distances: Floats) -> Array:
    """Rows repeated far more than those around them, such as a drawing's inks. Each is a peak."""
    spikes = weights > constants.SPIKE_SHARE * len(weights)
    around, distances = weights[neighbors[spikes]], distances[spikes]
    adjacent = np.where(distances < 2 * distances[:, :1], around, 0).max(axis=1)
    usual = np.sort(around, axis=1)[:, around.shape[1] // 2]
    isolation = np.maximum(distances[:, -1] / distances[:, 0] / 4, 1)  # 1 on any even grid
    least = np.maximum(adjacent, usual * np.maximum(SPIKE_RATIO / isolation, 2))
    spikes[spikes] = weights[spikes] > least
    return spikes & (weights[spikes].sum() > constants.SPIKES_TOTAL * len(weights))


def _regularity(distances: Floats, weights: Floats) -> float:
    """The factor by which evenly spaced points give steadier heights than random ones."""
    if distances.shape[1] < 16 or weights.std() > 0.3:
        return 1.0
    ratios = np.log(distances[:, 7] / distances[:, 1])
    return min(max(ratios.std() / (ratios.mean() or 1.0) / constants.RANDOM_ROUGHNESS, 0.5), 1.0)


@summing
def radial_decay(heights: Floats, squares: Floats, weights: Floats) -> float:
    """Minus the correlation of height and radius, among the points that have any weight.

    It is near 1 for a unimodal cluster, and near 0 for a ring or a slab.
    """
    count = h = r = hh = hr = rr = 0.0
    for point in range(len(heights)):
        counted = 1.0 if weights[point] > 0 else 0.0
        height, radius = counted * heights[point], counted * math.sqrt(squares[point])
        count, h, r = count + counted, h + height, r + radius
        hh, hr, rr = hh + height * height, hr + height * radius, rr + radius * radius
    scatters = (count * hh - h * h) * (count * rr - r * r)
    return (h * r - count * hr) / math.sqrt(scatters) if count > 2 and scatters > 0 else 0.0
