"""Objectives and best-known values that several topics share."""

import numba
import numpy as np
from scipy.spatial.distance import cdist

BEST_KNOWN = {  # k, SSE, sum of distances
    "iris": (3, 78.94084, 96.65548),
    "wine": (3, 2370689.687, 16292.1846),
    "wbc": (2, 19323.174, 2964.387),
    "thyroid": (3, 28560.151, 1866.4662),
    "glass": (6, 336.06054, 210.0010),
}


def sse(data, labels):
    """The SSE of any method's labels, measured without swarmkit."""
    return sum(
        np.square(group - group.mean(axis=0, dtype=float)).sum()
        for group in (data[labels == label] for label in np.unique(labels))
    )


def squared_error(data, x):
    """The SSE about centres in a row, as the peers' objective."""
    return cdist(x.reshape(-1, data.shape[1]), data, "sqeuclidean").min(axis=0).sum()


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


@numba.njit
def compiled_rosenbrock(x):
    total = 0.0
    for i in range(len(x) - 1):
        total += 100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2
    return total


@numba.njit
def compiled_rastrigin(x):
    total = 10.0 * len(x)
    for variable in x:
        total += variable**2 - 10 * np.cos(2 * np.pi * variable)
    return total
