"""Test two groups for a valley along the line that best separates them.

One dimension holds far more points a window than a neighbourhood does in many, so this finds
dips that the terrain cannot. The null hypothesis is a density f with 1/f convex along the line,
which covers Gaussian, uniform, skewed and heavy-tailed blobs.
"""

import math

import numpy as np

from swarmkit.kernels import Floats, kernel, leaf
from swarmkit_apc.shapes import (
    add_multiple,
    add_squares,
    dot,
    moments,
    summing,
    total,
    trace,
    whiten,
)

_REACHES = (0.12, 0.18, 0.25)
_PLACES = (0.3, 0.4, 0.5, 0.6, 0.7)
_BAR = 2.3
_MOST_AXES, _POINTS_PER_AXIS = 12, 20
_LEAST_SIDE = 5
_SHRINKAGE = 0.15


def axes_for(points: int) -> int:
    """How many principal components this many points can bear to be searched in."""
    return min(_MOST_AXES, max(2, points // _POINTS_PER_AXIS))


def chance_level(groups: int, axes: int, points: int, rivals: int = 1) -> float:
    """The z that a real valley among so many groups must beat.

    More groups and axes give chance more ways to make one. With few numbers z has a heavy tail,
    which tells the more, the more `rivals` (clusters) are put to the same test.
    """
    axes = max(axes, 2)
    scarcity = 150 / (points * axes) * (1 + math.log(rivals))
    return _BAR + 0.5 * math.log(groups / 2) + 0.6 * math.log(axes / 2) + scarcity


@kernel
def find_valley(columns: Floats, weights: Floats, side: Floats, refits: int, floor: float) -> float:
    """The z of the deepest valley between the points whose `side` is 0 and 1. It redraws `side`.

    Only a drop below `floor` times the expected density counts. Each refit first moves
    the points to the nearer mean, as the discriminant measures it.
    """
    z = -math.inf
    for fit in range(refits + 1):
        near = far = 0
        for point in range(len(side)):
            near += (weights[point] > 0) & (side[point] == 0)
            far += (weights[point] > 0) & (side[point] != 0)
        if min(near, far) < _LEAST_SIDE:
            break
        along, fair = _discriminant(columns, weights, side)
        place = 0.5
        if fit == refits:
            z, place = _deepest(fair, weights, floor)
        for point in range(len(side)):
            side[point] = along[point] > place
    return z


@kernel
def _discriminant(columns: Floats, weights: Floats, side: Floats) -> tuple[Floats, Floats]:
    """Places on Fisher's line, with the means at 0 and 1; and the same, less each point's pull."""
    features, count = columns.shape
    mass, far_mass = total(weights), dot(weights, side)
    share, contrast = far_mass / mass, np.empty(count)  # whose dot product is far less near mean
    for point in range(count):
        contrast[point] = weights[point] / (far_mass if side[point] else far_mass - mass)
    (offsets, pooled), gap = moments(columns, weights), np.empty(features)
    for i in range(features):
        gap[i] = dot(offsets[i], contrast)
    for i in range(features):
        add_multiple(pooled[i], -share * (1 - share) * gap[i], gap)
    whiten(offsets, pooled, _SHRINKAGE * trace(pooled) / features + 1e-12 * dot(gap, gap))
    along, squares, length = np.zeros(count), np.zeros(count), 0.0
    for i in range(features):
        stretch = dot(offsets[i], contrast)
        add_multiple(along, stretch, offsets[i])
        length += stretch * stretch
    add_squares(squares, offsets, weights)
    fair = np.empty(count)
    for point in range(count):
        aside = squares[point] / length - (along[point] / length) ** 2
        along[point] = along[point] / length + share
        # The sides were fitted to the points, and the line to the sides: take back both pulls.
        fair[point] = along[point] - 2 * aside * contrast[point]
    return along, fair


@summing
def _window(along: Floats, weights: Floats, middle: float, reach: float) -> tuple[float, float]:
    """The weight within reach of a place, and its sampling variance."""
    mass = variance = 0.0
    for point in range(len(along)):
        weight = weights[point] if abs(along[point] - middle) < reach else 0.0
        mass += weight
        variance += weight * weight
    return mass, variance


@leaf
def _deepest(along: Floats, weights: Floats, floor: float) -> tuple[float, float]:
    best, best_place = -math.inf, 0.5
    for reach in _REACHES:
        near, near_variance = _window(along, weights, 0.0, reach)
        far, far_variance = _window(along, weights, 1.0, reach)
        for place in _PLACES:
            if near * far == 0 or 0.57 - abs(place - 0.5) < 2 * reach:  # the windows overlap
                continue
            found, _ = _window(along, weights, place, reach)
            expected = 1 / ((1 - place) / near + place / far)
            a, b = (1 - place) * expected / near, place * expected / far  # each end's say
            unit = a * near_variance / near + b * far_variance / far
            doubt = expected * (a * a * near_variance / near**2 + b * b * far_variance / far**2)
            # Anscombe's root makes a count's noise nearly normal and of one size.
            drop = math.sqrt(floor * expected + 0.375 * unit) - math.sqrt(found + 0.375 * unit)
            z = 2 * drop / math.sqrt(unit + doubt)
            if z > best:
                best, best_place = z, place
    return best, best_place
