"""How unlike two rows are, from 0 to 1."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from swarmkit.kernels import Array, Floats, spans, spread
from swarmkit.metrics import beta

_FEW_FEATURES = 3
_PLAINLY_SEPARATE = 5  # the variance of all rows, over that within the groups
_ROWS_AT_ONCE = 128


def suits_euclidean(distinct: Floats) -> bool:
    """Whether there are few features, or far groups that no pair of near neighbours joins.

    The cosine sees only directions from the mean, and so joins groups that lie in one line.
    """
    count, features = distinct.shape
    if features <= _FEW_FEATURES or count < 10:
        return True
    reach = min(max(count // 10, 4), 10) + 1  # a row is its own nearest
    nearest = KDTree(distinct).query(distinct, reach)[1].ravel()
    graph = csr_array(
        (np.ones(len(nearest)), nearest, reach * np.arange(count + 1)), (count, count)
    )
    return beta(distinct, connected_components(graph, directed=False)[1]) > _PLAINLY_SEPARATE


def directions(rows: Floats) -> Floats:
    """Standardised rows at unit length, whose squared distance is twice the cosine distance."""
    varying = rows[:, np.ptp(rows, axis=0) > 0]
    varying = varying / np.ptp(varying, axis=0)  # so that no square underflows
    scores = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    scores = np.column_stack((scores, ~scores.any(axis=1)))  # the mean itself has cosine 0 to all
    return scores / np.linalg.norm(scores, axis=1, keepdims=True)


def pairwise(points: Floats, metric: str, threads: int) -> Array:
    """All distances as float32, divided by the greatest."""
    points = (points - points[0]) / (np.ptp(points, axis=0).max() or 1.0)  # into float32's range
    matrix = np.empty((len(points), len(points)), np.float32)

    def fill(span: tuple[int, int]) -> None:
        matrix[slice(*span)] = cdist(points[slice(*span)], points, metric)

    spread(fill, spans(len(points), _ROWS_AT_ONCE), threads)
    matrix /= matrix.max() or 1.0
    return matrix
