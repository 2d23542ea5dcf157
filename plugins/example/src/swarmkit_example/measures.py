"""A clustering objective and a validity index."""

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats, parameter


@attrs.frozen
class Capped(swarmkit.ClusterObjective):
    """Squared distances to the centres, capped so that outliers cannot pull a centre."""

    radius: float = parameter(3.0, "the distance beyond which all rows cost the same", above=0)

    def cost(self, data: Array, labels: Array, centers: Floats, weights: Floats | None) -> float:
        costs = np.minimum(((data - centers[labels]) ** 2).sum(axis=1), self.radius**2)
        return float(costs.sum() if weights is None else costs @ weights)


def dunn(data: Array, labels: Array) -> float:
    """The least distance between two clusters over the greatest within one (Dunn 1974)."""
    data, labels = np.asarray(data), np.asarray(labels)
    between, within = np.inf, 0.0
    for row, label in zip(data, labels, strict=True):  # row by row, to hold no n × n matrix
        distances, same = np.linalg.norm(data - row, axis=1), labels == label
        between = distances.min(where=~same, initial=between)
        within = distances.max(where=same, initial=within)
    return float(between / within) if within and between < np.inf else np.nan
