"""The quadratic that is fitted to one round."""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmkit import Floats, Integers

_RIDGE = 1e-9  # keeps the fit defined where points coincide


class Bowl(NamedTuple):
    """score ≈ constant + slope·z + curvature·|z|², for z in the design's own coordinates.

    `residual` is the deviation of what is left. Only its odd part, which differs within a mirrored
    pair, disturbs the slope. `distortion` is the quadratic form that its even part suggests.
    """

    slope: Floats
    curvature: float
    residual: float
    odd_residual: float
    distortion: Floats

    @staticmethod
    def fitted(z: Floats, order: Integers) -> "Bowl":
        """By least squares on normal scores. The second half of `z` mirrors the first."""
        (count, n), pairs = z.shape, len(z) // 2
        scores = np.empty(count)
        scores[order] = _normal_scores(count)
        terms = np.column_stack((np.ones(count), (z * z).sum(axis=1), z))
        weights = np.linalg.solve(terms.T @ terms + _RIDGE * np.eye(n + 2), scores @ terms)
        left = scores - terms @ weights
        odd, even = left[:pairs] - left[pairs:], left[:pairs] + left[pairs:]
        return Bowl(
            slope=weights[2:],
            curvature=float(weights[1]),
            residual=_deviation(left, count - n - 2),
            odd_residual=_deviation(odd, 2 * (pairs - n)),
            # Stein's identity: the mean of f(z)·(zzᵀ - I) is the mean Hessian.
            distortion=(z.T * left) @ z / (2 * count * _deviation(even, 2 * (pairs - 2))),
        )

    @property
    def contrast(self) -> float:
        """The deviation of the curvature's term over that of the residuals."""
        return self.curvature * math.sqrt(2 * len(self.slope)) / self.residual


def _deviation(residuals: Floats, freedom: int) -> float:
    return math.sqrt(residuals @ residuals / freedom) + _RIDGE


@functools.lru_cache(maxsize=16)
def _normal_scores(count: int) -> Floats:
    return special.ndtri((np.arange(count) + 0.5) / count)
