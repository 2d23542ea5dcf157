"""Coordinates for rows that have only a dissimilarity, by landmark multidimensional scaling.

De Silva and Tenenbaum (2004): classical scaling of a few rows, among which the others are placed
by their dissimilarities to them.
"""

from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.threads import spans

_LANDMARKS, _FEWEST_LANDMARKS, _LANDMARK_VALUES = 256, 32, 2**22
_MOST_AXES, _ROWS_AT_ONCE = 16, 4_096
_FAINT = 1e-8  # of the first axis's variance


@attrs.frozen(eq=False)
class Projection:
    """Plain data. As a result's model it has the `model` that was fitted to its points."""

    landmarks: Array
    means: Floats  # of the squared dissimilarities to each landmark
    axes: Floats
    model: Any = None

    @classmethod
    def fit(cls, rows: Rows, metric: Dissimilarity, rng: np.random.Generator) -> "Projection":
        width = rows.values.shape[1] if rows.are_sparse else 1
        count = min(len(rows), _LANDMARKS, max(_LANDMARK_VALUES // width, _FEWEST_LANDMARKS))
        chosen = rng.choice(len(rows), count, replace=False)
        squares = rows.between(metric, chosen, chosen).astype(np.float64) ** 2
        means = (squares := (squares + squares.T) / 2).mean(axis=0)
        variances, axes = np.linalg.eigh((means + means[:, None] - squares - means.mean()) / 2)
        # Negative variances show how far from Euclidean the rows are. Weaker axes mean nothing.
        least = max(_FAINT * variances[-1], -variances[0] / 2, 1e-300)
        kept = np.clip(np.count_nonzero(variances > least), 1, _MOST_AXES)
        scales = 2 * np.sqrt(np.maximum(variances[-kept:], least))
        return cls(rows.as_centers(chosen), means, (axes[:, -kept:] / scales)[:, ::-1].copy())

    def points(self, values: Any, metric: Dissimilarity) -> Floats:
        pieces = (values[start:stop] for start, stop in spans(values.shape[0], _ROWS_AT_ONCE))
        squares = (metric.between(piece, self.landmarks) ** 2 for piece in pieces)
        return np.concatenate([(self.means - each) @ self.axes for each in squares])

    def label(self, values: Any, metric: Dissimilarity) -> Array:
        return self.model.predict(self.points(values, metric))
