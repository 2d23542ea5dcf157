"""The density at each point, read at several scales from the distances to its neighbours."""

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit_apc.anchors import LOW_DIMENSION
from swarmkit_apc.neighbors import nearest_neighbors
from swarmkit_apc.shapes import principal_axes

_SCALES = (4, 8, 16, 32, 64)  # numbers of neighbours
_STEP_CHOICES = 5
_SPIKE_RATIO, _SPIKE_SHARE = 30, 0.005
_THINNEST = 1.5  # beyond this the neighbours have jumped a gap, which is no noise
_OUTLYING = 3.0  # a spacing of e³ times the usual
_RANDOM_ROUGHNESS = 0.41  # a little below what `_regularity` measures on independent draws


@attrs.frozen(eq=False)
class Terrain:
    """Heights are log densities divided by the dimension, which therefore need not be known.

    `heights`, their sampling `variances` and `lifts` (the part of a height that comes from
    weights and not from spacing) have a row for each point and a column for each scale.
    """

    points: Floats
    weights: Floats
    neighbors: Integers
    distances: Floats
    heights: Floats
    variances: Floats
    lifts: Floats
    spikes: Array

    @property
    def altitude(self) -> Floats:
        """The height that points climb: that of 8 neighbours."""
        return self.heights[:, :2][:, -1]

    @property
    def relief(self) -> Floats:
        """A smoother height, of 16 neighbours, by which a cluster's shape is judged."""
        return self.heights[:, :3][:, -1]

    @property
    def can_be_drawn(self) -> bool:
        """Whether there are so few features that neighbours alone show the shapes."""
        return self.points.shape[1] <= 3

    @property
    def is_a_line(self) -> bool:
        """Whether the data has in effect one feature, both from near and from afar."""
        halfway = self.distances[:, (self.distances.shape[1] - 1) // 2]
        if self.points.shape[1] > 1 and np.median(self.distances[:, -1] / halfway) < 1.75:
            return False
        variances = principal_axes(self.points, self.weights).var(axis=0)
        return bool(variances[0] > 0.98 * variances.sum())

    def is_typical(self, rows: Integers) -> Array:
        """Which of a cluster's points are not outliers, whose distance would swamp its shape."""
        return self.altitude[rows] > np.median(self.altitude[rows]) - _OUTLYING


def survey(points: Floats, weights: Floats, threads: int) -> Terrain:
    """The terrain of two or more distinct points."""
    count = len(points)
    most = _SCALES[-1] if points.shape[1] <= LOW_DIMENSION else _SCALES[-2]
    neighbors, distances = nearest_neighbors(points, min(most, count - 1), threads)
    scales = np.array([m for m in _SCALES if m < count / 2 and m <= most] or [1 + count // 6])
    weights = np.maximum(weights / weights.mean(), 1e-100)
    spread = np.cumsum(distances**2, axis=1)[:, scales - 1] / scales
    mass = (weights[:, None] + np.cumsum(weights[neighbors], axis=1)[:, scales - 1]) / (scales + 1)
    # Doubling the neighbours multiplies the radius by 2^(1/dimension).
    outer = np.minimum(np.maximum(scales, 8), count - 1)
    thinness = np.log2(distances[:, outer - 1] / distances[:, (outer - 1) // 2])
    thinness = np.minimum(thinness, _THINNEST)
    lifts = np.median(thinness, axis=0) * np.log(mass)
    variances = (thinness**2 + 0.08**2) / scales * _regularity(distances, weights) ** 2
    heights = lifts - 0.5 * np.log(spread)
    spikes = _spikes(weights, neighbors[:, :8], distances[:, :8])
    heights[spikes] += np.log(_SPIKE_RATIO)
    return Terrain(points, weights, neighbors, distances, heights, variances, lifts, spikes)


def _spikes(weights: Floats, neighbors: Integers, distances: Floats) -> Array:
    """Rows repeated far more than those around them, such as a drawing's inks. Each is a peak."""
    around = weights[neighbors]
    adjacent = np.where(distances < 2 * distances[:, :1], around, 0).max(axis=1)
    usual = np.sort(around, axis=1)[:, around.shape[1] // 2]
    isolation = np.maximum(distances[:, -1] / distances[:, 0] / 4, 1)  # 1 on any even grid
    bar = np.maximum(adjacent, usual * np.maximum(_SPIKE_RATIO / isolation, 2))
    return (weights > bar) & (weights > _SPIKE_SHARE * weights.sum())


def _regularity(distances: Floats, weights: Floats) -> float:
    """Evenly spaced points give steadier heights than random ones, by this factor."""
    if distances.shape[1] < 16 or weights.std() > 0.3:
        return 1.0
    ratios = np.log(distances[:, 7] / distances[:, 1])
    return float(np.clip(ratios.std() / (ratios.mean() or 1.0) / _RANDOM_ROUGHNESS, 0.5, 1.0))


def climb(terrain: Terrain, regions: Integers) -> tuple[Integers, Integers]:
    """Each point's step to the highest of its nearest in its region, and the peak it leads to."""
    own = np.arange(len(regions))
    reach = min(_STEP_CHOICES, max(1, len(own) // 4))
    choices = np.column_stack([own, terrain.neighbors[:, :reach]])
    ranks = np.argsort(np.argsort(terrain.altitude, kind="stable"))
    ranks = np.where(regions[choices] == regions[:, None], ranks[choices], -1)
    steps = peaks = np.where(terrain.spikes, own, choices[own, ranks.argmax(axis=1)])
    while not np.array_equal(peaks, further := peaks[peaks]):
        peaks = further
    return steps, peaks
