"""The steps around either method: sample the rows, then carry its splits back to every row."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

import swarmkit
from swarmkit.kernels import Floats, Integers
from swarmkit_apc.shared.anchors import Anchors
from swarmkit_apc.shared.hierarchy import Basis, Hierarchy, Splits
from swarmkit_apc.shared.sampling import distinct, sample_rows

_MOST_REPEATED_ROWS = 32


class Sample(NamedTuple):
    """The distinct, weighted points that stand for a problem's rows."""

    problem: swarmkit.ClusteringProblem
    size: int  # the most rows that were to be drawn
    anchors: Anchors
    weights: Floats
    homes: Integers  # the anchor of each row that was drawn

    @classmethod
    def draw(cls, run: swarmkit.Run, size: int, rescale: bool) -> "Sample":
        """Constant features are dropped, and with `rescale` the others are put on [0, 1]."""
        problem = swarmkit.ClusteringProblem.require(run.problem)
        least, lower, upper = problem.k or 1, problem.lower, problem.upper
        rows, weights = sample_rows(
            problem.data, problem.weights, size, least, run.rng, run.threads
        )
        if problem.weights is not None:  # rows of no weight do not count
            lower, upper = rows.min(axis=0), rows.max(axis=0)
        columns = np.flatnonzero(upper > lower) if (upper > lower).any() else np.zeros(1, np.intp)
        origin, scale = np.zeros(len(columns)), np.ones(len(columns))
        rows = rows.take(columns, axis=1)
        if rescale and (upper > lower).any():
            origin, scale = origin + lower[columns], scale * (upper - lower)[columns]
            rows = (rows - origin) / scale
        points, weights, homes = distinct(rows, weights)
        anchors = Anchors(points, len(lower), columns, origin, scale)
        return cls(problem, size, anchors, weights, homes)

    def hierarchy(
        self, splits: Splits, finest: int, threads: int, delta: float | None = None
    ) -> Hierarchy:
        """The model of all rows, given the splits of the anchors."""
        problem, size, anchors, weights, homes = self
        ungrouped = splits.found == 1 or len(weights) < 2 * splits.found
        if ungrouped and self._is_a_few_repeated_rows():
            splits.evidence[: finest - 1], splits.bases[: finest - 1] = np.inf, Basis.REPEATS
        if len(problem.data) > size:
            anchors = anchors.with_patches(splits.cut(splits.found))
        if not len(homes) == len(problem.data) <= size:
            homes = anchors.locate(problem.data, threads)
        k, shares = problem.k or splits.found, weights / weights.sum()
        return Hierarchy(k, splits.found, finest, delta, splits, anchors, shares, homes)

    def _is_a_few_repeated_rows(self) -> bool:
        """The evenly spaced steps of a rating do not count."""
        points = self.anchors.points
        if len(points) > min(_MOST_REPEATED_ROWS, float(np.median(self.weights))):
            return False
        spacing = KDTree(points).query(points, [2])[0]
        too_few = len(points) <= 2 * min(points.shape[1], 2)  # to tell a grid by
        return too_few or np.median(spacing) > min(1.001 * spacing.min(), 2)
