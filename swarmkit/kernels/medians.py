"""The point that costs least for one group of rows, under a Minkowski objective."""

import math

import numpy as np

from swarmkit.kernels import Floats, leaf
from swarmkit.kernels.groups import squared_distance

_MOST_STEPS, _SETTLED = 500, 1e-12


def minkowski_center(rows: Floats, weights: Floats, mean: Floats, r: float, p: float) -> Floats:
    """The c that minimises Σ weight · ‖row − c‖_r^p, searched for from the group's mean."""
    if (r, p) == (1, 1):
        return np.quantile(rows, 0.5, axis=0, weights=weights, method="inverted_cdf")
    if (r, p) == (2, 1):
        center = np.array([mean])
        _weiszfeld(rows, weights, center, np.empty(len(mean)))
        return center[0]
    return _descend(rows, weights, mean, r, p)


@leaf
def _weiszfeld(rows: Floats, weights: Floats, center: Floats, resultant: Floats) -> None:
    """The geometric median, with Vardi and Zhang's step for a centre that lies on a row.

    `resultant` is the weighted sum of the unit vectors to the rows, `closeness` is Σ weight /
    distance, and `coincident` is the weight of the rows at the centre.
    """
    previous = math.inf
    for _ in range(_MOST_STEPS):
        for feature in range(len(resultant)):
            resultant[feature] = 0.0
        cost = closeness = coincident = squared_norm = 0.0
        for row in range(len(rows)):
            distance = math.sqrt(squared_distance(rows, row, center, 0))
            if distance == 0:
                coincident += weights[row]
                continue
            cost, closeness = cost + weights[row] * distance, closeness + weights[row] / distance
            for feature in range(len(resultant)):
                gap = rows[row, feature] - center[0, feature]
                resultant[feature] += weights[row] / distance * gap
        for component in resultant:
            squared_norm += component * component
        if math.sqrt(squared_norm) <= coincident or previous - cost <= _SETTLED * cost:
            return
        previous = cost
        share = 1 - coincident / math.sqrt(squared_norm)
        for feature in range(len(resultant)):
            center[0, feature] += share * resultant[feature] / closeness


def _descend(rows: Floats, weights: Floats, mean: Floats, r: float, p: float) -> Floats:
    from scipy.optimize import minimize

    scale = np.abs(rows - mean).max() or 1.0
    scaled, shares = (rows - mean) / scale, weights / weights.sum()

    def cost_and_slope(center: Floats) -> tuple[float, Floats]:
        gaps = center - scaled
        distances = np.maximum(np.linalg.norm(gaps, r, axis=1), 1e-150)
        slopes = np.sign(gaps) * np.minimum(np.abs(gaps) / distances[:, None], 1) ** (r - 1)
        return shares @ distances**p, p * (shares * distances ** (p - 1)) @ slopes

    options = {"ftol": _SETTLED, "gtol": 0.0}
    found = minimize(cost_and_slope, 0 * mean, jac=True, method="L-BFGS-B", options=options)
    return mean + scale * found.x
