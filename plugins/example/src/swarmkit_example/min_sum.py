"""A clustering objective with kernels."""

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, ClusteringProblem, Floats, PartitionObjective, Space


@attrs.frozen
class MinSum(swarmkit.ClusterObjective):
    """The sum of the distances between all pairs of rows that share a cluster.

    Sahni and Gonzalez (1976). It favours clusters of like sizes.
    """

    prefers_labels = True

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        total, weights = 0.0, np.ones(len(data)) if weights is None else weights
        for row, label, weight in zip(data, labels, weights, strict=True):
            mates = labels == label
            total += weight * np.linalg.norm(data[mates] - row, axis=1) @ weights[mates] / 2
        return float(total)

    def on_labels(self, problem: ClusteringProblem, space: Space) -> PartitionObjective:
        from swarmkit_example.min_sum_kernels import MinSumOfLabels

        return (MinSumOfLabels if problem.k else PartitionObjective)(problem, space)
