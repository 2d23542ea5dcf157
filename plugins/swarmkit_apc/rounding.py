"""Rounded numbers, such as ages: many rows on too few distinct points to show a density."""

import numpy as np

from swarmkit.kernels import Floats
from swarmkit_apc.hierarchy import Splits

_MOST_POINTS, _MOST_FEATURES, _MOST_COPIES = 150, 3, 1_000
_LEAST_REPEATS = 1.3


def unrounded(points: Floats, weights: Floats) -> tuple[Floats, Floats] | None:
    """Each point's rows scattered over its cell of the grid, or None if this is no such data.

    The first copies stand for the points, in their order.
    """
    if not 2 < len(points) <= _MOST_POINTS or points.shape[1] > _MOST_FEATURES:
        return None
    gaps = [np.diff(np.unique(column)) for column in points.T]
    on_a_grid = all(len(each) > 1 and np.median(each) < 1.001 * each.min() for each in gaps)
    if not on_a_grid or weights.mean() < _LEAST_REPEATS:
        return None
    counts = np.rint(weights * min(1, _MOST_COPIES / weights.sum())).clip(1).astype(np.intp)
    own = np.arange(len(points))
    owners = np.append(own, own.repeat(counts - 1))
    offsets = np.random.default_rng(0).uniform(-0.5, 0.5, (len(owners), len(gaps)))
    copies = (points - points[0])[owners] + offsets * [each.min() for each in gaps]
    return copies, (weights / counts)[owners]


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
