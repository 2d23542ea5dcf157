"""Exact nearest neighbours, by SciPy's KD-tree or, with many features, scikit-learn's products."""

import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Floats, Integers, spans, spread

_TREE_FEATURES = 12  # beyond this a tree prunes too little
_TREE_WORK = 3e8  # points² · features that a tree gets through while scikit-learn loads


def nearest_neighbors(points: Floats, count: int, threads: int) -> tuple[Integers, Floats]:
    """For each of the distinct points, its `count` nearest others and their distances."""
    if points.shape[1] <= _TREE_FEATURES or len(points) * points.size < _TREE_WORK:
        tree = KDTree(points, leafsize=32, balanced_tree=False)
        found = tree.query(points[tree.indices], count + 1, workers=threads)  # in cache
        back = np.argsort(tree.indices)
        distances, neighbors = (part[back, 1:] for part in found)
    else:
        neighbors, distances = _by_products(points, count, threads)
    return neighbors, np.maximum(distances, 1e-100 * distances.max())


def _by_products(points: Floats, count: int, threads: int) -> tuple[Integers, Floats]:
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import threadpool_limits

    search = NearestNeighbors(n_neighbors=count, algorithm="brute")
    with threadpool_limits(threads, "openmp"):
        neighbors = search.fit(points - np.median(points, axis=0)).kneighbors(return_distance=False)

    def measure(span: tuple[int, int]) -> Floats:  # anew, since products cancel digits
        gaps = points[neighbors[slice(*span)]] - points[slice(*span), None]
        return np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps))

    distances = np.concatenate(spread(measure, spans(len(points), 32), threads))
    order = np.lexsort((neighbors, distances))
    return np.take_along_axis(neighbors, order, 1), np.take_along_axis(distances, order, 1)
