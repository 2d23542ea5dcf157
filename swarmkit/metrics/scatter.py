"""The Beta index."""

import math
from typing import Any

import numpy as np

from swarmkit.kernels.groups import group_error
from swarmkit.metrics.labelled import Clusters


def beta(X: Any, labels: Any, *, noise: Any = None) -> float:
    """The total sum of squares over the sum within clusters: 1 or more, and higher is better."""
    clusters = Clusters.of(X, labels, noise)
    between = float(clusters.sizes @ np.square(clusters.offsets()).sum(axis=1))
    within = group_error(clusters.rows, clusters.codes, clusters.means, None)
    if within == 0:
        return math.inf if between else 1.0
    return 1 + between / within
