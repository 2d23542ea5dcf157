"""Rounded numbers, such as ages or ratings, whose steps would hide a density or fake a dip."""

import numpy as np
from scipy.spatial.distance import cdist

from swarmkit.kernels import Floats
from swarmkit_apc.shared.hierarchy import Splits

_MOST_POINTS, _MOST_FEATURES, _MOST_COPIES = 150, 3, 1_000
_LEAST_REPEATS = 1.3
_MOST_LAYERED_FEATURES, _PROBES = 12, 32
_LEAST_LEVELS = 4  # fewer are categories, and the gaps between them are real


def dithered(points: Floats) -> Floats:
    """The points, scattered over the rounding interval of each feature that lays them in sheets."""
    if not 1 < points.shape[1] <= _MOST_LAYERED_FEATURES or np.diff(np.sort(points.T)).all():
        return points
    steps = _steps(points, _LEAST_LEVELS)
    if not steps.any():
        return points
    distances = cdist(points[:: 1 + len(points) // _PROBES], points)
    steps[steps < 1.5 * np.median(np.partition(distances, 1)[:, 1])] = 0
    return _scattered(points, steps) if steps.any() else points


def dithered_copies(points: Floats, weights: Floats) -> tuple[Floats, Floats] | None:
    """Each point's rows scattered over its cell of the grid, or None if this is no such data.

    The first copies stand for the points, in their order.
    """
    if not 2 < len(points) <= _MOST_POINTS or points.shape[1] > _MOST_FEATURES:
        return None
    steps = _steps(points, least_levels=3)
    if not steps.all() or weights.mean() < _LEAST_REPEATS:
        return None
    counts = np.rint(weights * min(1, _MOST_COPIES / weights.sum())).clip(1).astype(np.intp)
    own = np.arange(len(points))
    owners = np.append(own, own.repeat(counts - 1))
    return _scattered(points[owners], steps), (weights / counts)[owners]


def _steps(points: Floats, least_levels: int) -> Floats:
    """What each feature is rounded to, or 0 if most of its values are not evenly spaced."""
    steps = np.zeros(points.shape[1])
    for feature, column in enumerate(points.T):
        if len(gaps := np.diff(np.unique(column))) >= least_levels - 1:
            usual = np.median(gaps)
            steps[feature] = usual * (np.mean(abs(gaps - usual) < 1e-3 * usual) > 0.5)
    return steps


def _scattered(points: Floats, steps: Floats) -> Floats:
    offsets = np.random.default_rng(0).uniform(-0.5, 0.5, points.shape)
    return points - np.median(points, axis=0) + steps * offsets


def among_first(splits: Splits, count: int) -> Splits:
    """The same hierarchy, of only the first `count` points."""
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(splits.edges) + 1))
    delegates = {point: point for point in range(count)}  # by root
    kept, edges = [], []
    for place in reversed(range(len(splits.edges))):
        a, b = splits.edges[place].tolist()
        sides = [delegates.pop(groups[end]) for end in (a, b) if groups[end] in delegates]
        groups.merge(a, b)
        if sides:
            delegates[groups[a]] = sides[0]
        if len(sides) == 2:
            kept.append(place)
            edges.append(sides)
    return Splits(np.array(edges[::-1]), splits.evidence[kept[::-1]], splits.bases[kept[::-1]])
