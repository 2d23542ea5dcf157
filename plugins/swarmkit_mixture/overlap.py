"""Whether the rows themselves have valleys between the components, as a mixture supposes.

The overlap of two groups is the density at their boundary over that at their means. It is 0 for a
wide gap, about 0.45 for equal Gaussians 3.5σ apart, and about 1 for two halves of a bar.
"""

import numpy as np

from swarmkit.kernels import Array, Floats
from swarmkit_mixture import constants

_PLACES = np.array([0.0, 1.0, 0.4, 0.5, 0.6])  # on a line with the two means at 0 and 1
_BANDWIDTH, _RIDGE = 0.1, 0.1
_LEAST_DEVIATIONS = 0.25  # in a bandwidth, or groups about one mean would show chance valleys
_PSEUDO_ROWS = 2  # at each place, so that a few rows show no valley
_LEAST_ROWS, _PARTNERS = 5, 2


def mean_overlap(columns: Floats, responsibilities: Floats) -> float:
    """The mean, over components, of the greater overlap with the two that share most rows."""
    columns = _most_separating(columns, responsibilities)
    labels, weights = responsibilities.argmax(axis=0), responsibilities.sum(axis=0)
    shared = (responsibilities / weights) @ responsibilities.T
    np.fill_diagonal(shared, -1)
    is_large = np.bincount(labels, minlength=len(shared)) >= _LEAST_ROWS
    pairs = {
        (min(a, b), max(a, b))
        for a, partners in enumerate(np.argsort(-shared)[:, :_PARTNERS].tolist())
        for b in partners
        if a != b and is_large[a] and is_large[b]
    }
    greatest = np.zeros(len(shared))
    for a, b in pairs:
        both = (labels == a) | (labels == b)
        overlap = _overlap(columns[:, both], weights[both] * len(weights), labels[both] == b)
        greatest[[a, b]] = np.maximum(greatest[[a, b]], overlap)
    return float(greatest[greatest > 0].mean()) if pairs else 0.0


def _most_separating(columns: Floats, responsibilities: Floats) -> Floats:
    """The features that vary most between the components, since a discriminant costs their cube."""
    shares = responsibilities.sum(axis=1)
    sums = columns @ responsibilities.T
    between = sums**2 @ (1 / (shares + 1e-300)) - sums.sum(axis=1) ** 2
    return columns[np.sort(np.argsort(-between)[: constants.MOST_SHARED_FEATURES])]


def _overlap(columns: Floats, weights: Floats, side: Array) -> float:
    """On Fisher's discriminant, where each row is placed as if it had not helped to fit it."""
    members = np.array([~side, side]) * weights
    sizes, own = members.sum(axis=1), side * 1
    means = members @ columns.T / sizes[:, None]
    offsets, gap = columns - means[own].T, means[1] - means[0]
    scatter = (offsets * weights) @ offsets.T
    ridge = _RIDGE * np.trace(scatter) / len(gap) + 1e-9
    inverse = np.linalg.inv(scatter + ridge * np.eye(len(gap)))
    length = gap @ inverse @ gap + 1e-300
    leverages = weights * ((inverse @ offsets) * offsets).sum(axis=0)
    places = own + gap @ inverse @ offsets / length / np.maximum(1 - leverages, 0.2)
    places -= 2 * (2 * own - 1) * leverages / (length * sizes[own])
    deviation = np.sqrt((places - own) ** 2 @ weights / sizes.sum())
    bandwidth = max(_BANDWIDTH, _LEAST_DEVIATIONS * deviation)
    densities = np.exp(-0.5 * ((places - _PLACES[:, None]) / bandwidth) ** 2) @ weights
    densities += _PSEUDO_ROWS
    return float(densities[2:].min() / np.sqrt(densities[0] * densities[1]))
