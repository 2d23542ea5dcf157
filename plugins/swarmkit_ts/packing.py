"""Packing close rows into units that move together, by single linkage."""

from typing import NamedTuple

import numpy as np

from swarmkit import ClusteringProblem, Run
from swarmkit.kernels import Array, Integers

_NEIGHBORS = 8  # of each row, among which the links are sought
_EXACT_ROWS = 5_000  # beyond these, a near neighbour may stand in for the nearest
_MOST_FEATURES = 16  # that a tree still prunes well in
_AXIS_ROWS = 500  # from which the principal axes are estimated


class Units(NamedTuple):
    """Unit u is `rows[starts[u] : starts[u + 1]]`."""

    rows: Integers
    starts: Integers


def most_joins(run: Run, share: float) -> int:
    """The joins that leave that many units for each row, and at least two for each cluster."""
    problem = run.problem
    if not isinstance(problem, ClusteringProblem) or not problem.k:
        return 0
    rows = len(problem.data)
    return max(rows - max(2 * problem.k, int(np.ceil(share * rows))), 0)


def units_after(run: Run, joins: int) -> Units:
    """The units that the closest joins make."""
    if run.cache.get("joins") != joins:
        units = _components(run, joins) if joins else np.arange(run.space.size)
        starts = np.append(0, np.bincount(units).cumsum())
        run.cache.update(joins=joins, units=Units(units.argsort(kind="stable"), starts))
    return run.cache["units"]


def _components(run: Run, joins: int) -> Array:
    from swarmkit.kernels.linkage import components

    problem = ClusteringProblem.require(run.problem)
    if "links" not in run.cache:
        run.cache["links"] = _shortest_links(_reduced(problem.data))
    return components(len(problem.data), run.cache["links"][:, :joins].T)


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
