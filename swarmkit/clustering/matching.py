"""Matching the clusters of one partition to those of another."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from swarmkit.core.arrays import Array, Floats


def match_labels(labels: Array, reference: Array, k: int, weights: Floats | None) -> Array:
    """A new number for each of the k clusters, under which the most weight keeps its `reference`.

    This is a maximum matching on the contingency table, which is sparse so that k may be large.
    """
    weights = np.ones(len(labels)) if weights is None else weights / weights.max()
    overlaps = sparse.coo_array((weights, (labels, reference)), shape=(k, k)).tocsr()
    overlaps.data += 1  # to the solver, 0 is no edge
    # A spare column for each cluster lets it stay unmatched, at the worth of no overlap.
    graph = sparse.hstack([overlaps, sparse.eye_array(k)], format="csr")
    numbers = min_weight_full_bipartite_matching(graph, maximize=True)[1].astype(np.int32)
    numbers[numbers >= k] = np.setdiff1d(np.arange(k), numbers)
    return numbers
