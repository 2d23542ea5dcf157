"""Whether the rows themselves have a valley between components, as the mixture supposes."""

import numpy as np

from swarmkit.kernels import Array, Floats

_PLACES = np.array([0.0, 1.0, 0.4, 0.5, 0.6])  # on a line with the two means at 0 and 1
_BANDWIDTH, _RIDGE = 0.1, 0.1
_LEAST_ROWS, _PARTNERS = 5, 2


def greatest_overlap(columns: Floats, weights: Floats, probabilities: Floats) -> float:
    """The greatest `_overlap` of a component with those that it shares most rows with."""
    labels, weights = probabilities.argmax(axis=1), weights / weights.mean()
    shared = probabilities.T @ probabilities
    np.fill_diagonal(shared, -1)
    is_large = np.bincount(labels, minlength=len(shared)) >= _LEAST_ROWS
    pairs = {
        (min(a, b), max(a, b))
        for a, partners in enumerate(np.argsort(-shared)[:, :_PARTNERS].tolist())
        for b in partners
        if a != b and is_large[a] and is_large[b]
    }
    return max((_overlap(columns, weights, labels == a, labels == b) for a, b in pairs), default=0)


def _overlap(columns: Floats, weights: Floats, one: Array, other: Array) -> float:
    """On Fisher's discriminant, the least density between two groups over that at their means."""
    means = np.array([np.average(columns[:, side], 1, weights[side]) for side in (one, other)])
    both = one | other
    offsets, gap = columns[:, both] - means[other[both] * 1].T, means[1] - means[0]
    scatter = (offsets * weights[both]) @ offsets.T
    ridge = _RIDGE * np.trace(scatter) / len(gap) + 1e-9
    direction = np.linalg.solve(scatter + ridge * np.eye(len(gap)), gap)
    places = direction @ offsets / (direction @ gap + 1e-300) + other[both]
    densities = np.exp(-0.5 * ((places - _PLACES[:, None]) / _BANDWIDTH) ** 2) @ weights[both] + 0.5
    return float(densities[2:].min() / np.sqrt(densities[0] * densities[1]))
