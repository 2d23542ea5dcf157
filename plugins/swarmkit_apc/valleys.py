"""Test two groups for a valley along the line that best separates them.

One dimension holds far more points a window than a neighbourhood does in many, so this finds
dips that the terrain cannot. The null hypothesis is a density f with 1/f convex along the line,
which covers Gaussian, uniform, skewed and heavy-tailed blobs.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, leaf
from swarmkit_apc.shapes import moments

_REACHES = (0.12, 0.18, 0.25)
_PLACES = (0.3, 0.4, 0.5, 0.6, 0.7)
_BAR = 2.3
_MOST_AXES, _POINTS_PER_AXIS = 12, 20
_LEAST_SIDE = 5
_SHRINKAGE = 0.15


class Valley(NamedTuple):
    """`z` is its significance, and `beyond` marks the points on its far side."""

    z: float
    beyond: Array


def axes_for(points: int) -> int:
    """How many principal components this many points can bear to be searched in."""
    return min(_MOST_AXES, max(2, points // _POINTS_PER_AXIS))


def chance_level(groups: int, points: Floats, rivals: int = 1) -> float:
    """The z that a real valley among so many groups of these points must beat.

    More groups and axes give chance more ways to make one. With few numbers z has a heavy tail,
    which tells the more, the more `rivals` (clusters) are put to the same test.
    """
    axes = max(points.shape[1], 2)
    scarcity = 150 / (len(points) * axes) * (1 + math.log(rivals))
    return _BAR + 0.5 * math.log(groups / 2) + 0.6 * math.log(axes / 2) + scarcity


def find_valley(points: Floats, weights: Floats, side: Array, refits: int, floor: float) -> Valley:
    """The deepest valley between the means of the points in and out of `side`.

    Only a drop below `floor` times the expected density counts. Each refit first moves
    the points to the nearer mean, as the discriminant measures it.
    """
    if min(side.sum(), (~side).sum()) < _LEAST_SIDE:
        return Valley(-math.inf, side)
    along, pull = _discriminant(points, weights, side)
    if refits:
        return find_valley(points, weights, along > 0.5, refits - 1, floor)
    # The sides were fitted to the points, and the line to the sides: take back both pulls.
    z, place = _deepest(along - 2 * pull, weights, floor)
    return Valley(z, along > place)


def _discriminant(points: Floats, weights: Floats, side: Array) -> tuple[Floats, Floats]:
    """Places on Fisher's line, with the means at 0 and 1, and each point's pull on its own."""
    features = points.shape[1]
    shares = np.array([weights[~side].sum(), weights[side].sum()])
    start, near = moments(points[~side], weights[~side])
    stop, far = moments(points[side], weights[side])
    pooled = (shares[0] * near + shares[1] * far) / shares.sum()
    ridge = _SHRINKAGE * np.trace(pooled) / features + 1e-12 * (stop - start) @ (stop - start)
    whiten = np.linalg.inv(np.linalg.cholesky(pooled + (ridge + 1e-200) * np.eye(features))).T
    white, line = (points - start) @ whiten, (stop - start) @ whiten
    length = line @ line or 1.0
    along = white @ line / length
    aside = np.einsum("ij,ij->i", white, white) / length - along**2
    return along, weights * aside / np.where(side, shares[1], -shares[0])


@leaf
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
