"""The dissimilarity of two rows, from 0 to 1."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph

from swarmkit.kernels import Array, Floats
from swarmkit.kernels.pairs import euclidean_distances
from swarmkit.metrics import beta

_FEW_FEATURES = 3
_PLAINLY_SEPARATE = 5  # the variance of all rows, over that within the groups


def suits_euclidean(distinct: Floats) -> bool:
    """Whether there are few features, or far groups that no pair of near neighbours joins.

    The cosine sees only directions from the mean, and so joins groups that lie in one line.
    """
    count, features = distinct.shape
    if features <= _FEW_FEATURES or count < 10:
        return True
    graph = kneighbors_graph(distinct - distinct.mean(axis=0), min(max(count // 10, 4), 10))
    return beta(distinct, connected_components(graph, directed=False)[1]) > _PLAINLY_SEPARATE


def directions(rows: Floats) -> Floats:
    """Standardised rows at unit length, whose squared distance is twice the cosine distance."""
    varying = rows[:, np.ptp(rows, axis=0) > 0]
    varying = varying / np.ptp(varying, axis=0)  # so that no square underflows
    scores = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    scores = np.column_stack((scores, ~scores.any(axis=1)))  # the mean itself has cosine 0 to all
    return scores / np.linalg.norm(scores, axis=1, keepdims=True)


def pairwise(points: Floats, squared: bool, threads: int) -> Array:
    """All distances or their squares, as float32 and divided by the greatest."""
    points = (points - points[0]) / (np.ptp(points, axis=0).max() or 1.0)  # into float32's range
    points = np.ascontiguousarray(points)
    matrix = euclidean_distances(points, points, np.float32, threads)
    if squared:
        matrix *= matrix
    matrix /= matrix.max() or 1.0
    return matrix


def normalised(matrix: Array) -> Array:
    """A metric's matrix, made symmetric, as float32 and divided by the greatest entry."""
    shares = np.maximum(matrix / (matrix.max() or 1.0), 0, dtype=np.float32)
    shares = np.add(shares, shares.T, order="C")
    np.fill_diagonal(shares, 0)
    return np.divide(shares, shares.max() or 1.0, out=shares)
