"""Packing close rows into groups that move together, by single linkage."""

from collections.abc import Iterator

import numpy as np

from swarmkit.core.arrays import Array, Integers
from swarmkit.kernels.linkage import components

_NEIGHBORS = 8  # of each row, among which the links are sought
_EXACT_ROWS = 5_000  # beyond these, a near neighbour may stand in for the nearest
_MOST_FEATURES = 16  # that a tree still prunes well in
_AXIS_ROWS = 500  # from which the principal axes are estimated


def packings(data: Array, joins: int) -> Iterator[tuple[Integers, Integers]]:
    """The groups after the closest `joins` joins, then after half as many, and so on down to one.

    Each is `(rows, starts)`, where group g is `rows[starts[g] : starts[g + 1]]`.
    """
    links = _shortest_links(_reduced(data))
    while joins:
        groups = components(len(data), links[:, :joins].T)
        yield groups.argsort(kind="stable"), np.append(0, np.bincount(groups).cumsum())
        joins //= 2


def _reduced(data: Array) -> Array:
    """The rows along their principal axes, where they are too many and too wide for a tree."""
    count, features = data.shape
    if features <= _MOST_FEATURES or count**2 * features <= _EXACT_ROWS**2 * _MOST_FEATURES:
        return data
    some = data[:: count // _AXIS_ROWS + 1]
    axes = np.linalg.svd(some - some.mean(axis=0), full_matrices=False)[2]
    return data @ axes[:_MOST_FEATURES].T


def _shortest_links(data: Array) -> Array:
    """The two ends of each edge of the neighbour graph's spanning forest, shortest first."""
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    count, width = len(data), min(len(data), _NEIGHBORS + 1)
    tree = KDTree(data, balanced_tree=False)
    order = tree.indices  # close rows in a row find the same nodes in the CPU's cache
    distances, ends = tree.query(data[order], width, eps=0 if count <= _EXACT_ROWS else 10)
    lengths = np.maximum(distances.ravel(), 1e-300)  # a sparse graph has no edge of length 0
    pairs = order.astype(np.int32).repeat(width), ends.ravel().astype(np.int32)
    graph = coo_array((lengths, pairs), (count, count))
    forest = csgraph.minimum_spanning_tree(graph).tocoo()
    return np.array([forest.row, forest.col])[:, forest.data.argsort(kind="stable")]
