"""Matching the clusters of one partition to those of another."""

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from swarmkit.clustering.models import Predictor
from swarmkit.clustering.projection import Projection
from swarmkit.clustering.result import ClusterResult
from swarmkit.clustering.spaces import Centers
from swarmkit.core.arrays import Array, Floats

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem


def numbered_like_start(
    problem: "ClusteringProblem", result: ClusterResult, threads: int
) -> ClusterResult:
    """The result renumbered, unless a model, a constraint or the objective reads the numbers."""
    start, k = problem.start, result.k
    assert start is not None
    has_model = isinstance(result.model, Predictor | Projection)
    if has_model or len(problem.fixed) or problem.constraints.are_numbered:
        return result
    if start.kind == Centers.kind:  # as `init` would label the rows without any constraint
        given = problem.assign(start.x.reshape(k, -1), threads)
    else:
        given = problem.decode(start.x, start.kind, threads).labels
    numbers = match_labels(result.labels, given, k, problem.weights)
    if np.array_equal(numbers, np.arange(k)):
        return result
    labels, order = numbers[result.labels], numbers.argsort()
    centers = result.centers[order]
    medoids = None if result.medoids is None else result.medoids[order]
    value = problem.judge(labels, centers if medoids is None else medoids)[0]
    if not math.isclose(value, result.value):
        return result
    x = result.x.reshape(k, -1)[order].ravel()
    return attrs.evolve(result, x=x, labels=labels, centers=centers, medoids=medoids)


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
