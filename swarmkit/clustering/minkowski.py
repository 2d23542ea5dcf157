"""The built-in objectives, Σ weight · ‖row − centre‖_r^p."""

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np

from swarmkit.clustering.objective import ClusterObjective, Pricing
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.parameters import parameter
from swarmkit.core.space import Space

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem

_DEFAULT_WORK = 2e11  # rows · centres · features that a search with no limit may go through
_POWER_WORK = 20  # what a feature costs under any other norm than 1, 2 and ∞, roughly


@attrs.frozen
class Minkowski(ClusterObjective):
    """The sum of Minkowski distances to the centres, each raised to the power p."""

    r: float = parameter(
        2, "the norm: 1 is city-block, inf the greatest gap", at_least=1, at_most=math.inf
    )
    p: float = parameter(2, "the power of each distance", above=0)

    @property
    def is_sse(self) -> bool:
        return self.r == self.p == 2

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        from swarmkit.kernels.groups import kernel_weights, squared_error
        from swarmkit.kernels.minkowski import cost_exponent, minkowski_error

        partition = data, labels, kernel_weights(weights), centers
        if self.is_sse:
            return squared_error(*partition)
        return minkowski_error(*partition, float(self.r), cost_exponent(self.r, self.p))

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Floats:
        centers = super().centers(data, labels, k, weights)
        if self.is_sse:
            return centers
        from swarmkit.kernels.medians import minkowski_center

        ends = np.bincount(labels, minlength=k).cumsum()[:-1]
        for center, group in zip(
            centers, np.split(labels.argsort(kind="stable"), ends), strict=True
        ):
            shares = np.ones(len(group)) if weights is None else weights[group]
            if shares.any():
                rows = data[group].astype(np.float64, copy=False)
                center[:] = minkowski_center(rows, shares, center, self.r, self.p)
        return centers

    def assign(self, data: Array, centers: Floats, threads: int) -> Array:
        if self.r == 2:
            return super().assign(data, centers, threads)
        from swarmkit.kernels.minkowski import nearest_by_minkowski

        return nearest_by_minkowski(data, centers, self.r, threads)

    def affordable(self, data: Array, k: int) -> int:
        slowdown = 1 if self.r in (1, 2, math.inf) else _POWER_WORK
        return max(1_000, int(_DEFAULT_WORK / (slowdown * data.size * k)))

    def pricing(self, problem: "ClusteringProblem", space: Space) -> Pricing:
        if space.kind == "box":
            from swarmkit.clustering.pricing.centers import CenterPricing

            return CenterPricing(problem, space, self.r, self.p)
        if self.is_sse and problem.k:
            from swarmkit.clustering.pricing.labels import LabelPricing

            return LabelPricing(problem, space)
        return super().pricing(problem, space)


@attrs.frozen
class SSE(Minkowski):
    """The sum of squared distances to the centres, which k-means minimises."""

    r: float = attrs.field(default=2, init=False)
    p: float = attrs.field(default=2, init=False)


@attrs.frozen
class Distance(Minkowski):
    """The sum of unsquared distances to the centres, which outliers sway less."""

    r: float = attrs.field(default=2, init=False)
    p: float = attrs.field(default=1, init=False)
