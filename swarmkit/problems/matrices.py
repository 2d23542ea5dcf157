"""Checking the matrices that define a problem."""

import numpy as np
from numpy.typing import ArrayLike

from swarmkit import Floats


def square_matrix(name: str, given: ArrayLike, with_diagonal: bool = True) -> Floats:
    """A float64 copy. If the diagonal is not used, it may hold anything, and becomes 0."""
    try:
        matrix = np.array(given, np.float64, order="C")
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a square matrix of numbers, not {given!r:.80}") from None
    if matrix.ndim != 2 or not 0 < len(matrix) == matrix.shape[1]:
        raise ValueError(
            f"{name} must be a square matrix, not of shape {matrix.shape}; "
            "scipy.spatial.distance.cdist(points, points) makes one from coordinates"
        )
    if not with_diagonal:
        np.fill_diagonal(matrix, 0)
    if not (is_finite := np.isfinite(matrix)).all():
        i, j = np.argwhere(~is_finite)[0]
        raise ValueError(
            f"{name}[{i}, {j}] is {matrix[i, j]}; to rule a pair out, give it a large finite number"
        )
    return matrix
