"""Test two groups for a valley along the line that best separates them.

One dimension holds far more points a window than a neighbourhood does in many, so this finds
dips that the nearest-neighbour density misses. The null hypothesis is a density f with 1/f convex
along the line, which covers Gaussian, uniform, skewed and heavy-tailed blobs.
"""

import math

import numpy as np

from swarmkit.kernels import Floats, kernel, leaf
from swarmkit.kernels.moments import (
    add_multiple,
    add_squares,
    dot,
    moments,
    summing,
    total,
    trace,
    whiten,
)
from swarmkit_apc import constants


def axes_for(points: int) -> int:
    """How many principal components to search, given so many points."""
    return min(constants.MOST_AXES, max(2, points // constants.POINTS_PER_AXIS))


def critical_z(groups: int, axes: int, points: int, rivals: int = 1) -> float:
    """The z that a valley must exceed to be significant.

    It rises with the groups and axes, which give chance more ways to make a valley. With few
    values z has a heavy tail, which matters more as more clusters (`rivals`) take the same test.
    """
    axes = max(axes, 2)
    return (
        constants.CRITICAL_Z
        + constants.Z_PER_GROUPS * math.log(groups / 2)
        + constants.Z_PER_AXES * math.log(axes / 2)
        + constants.Z_FOR_FEW_VALUES / (points * axes) * (1 + math.log(rivals))
    )


@kernel
def find_valley(columns: Floats, weights: Floats, side: Floats, refits: int, depth: float) -> float:
    """The z of the deepest valley between the points whose `side` is 0 and 1. It redraws `side`.

    Only a drop below `depth` times the expected density counts. Each refit first moves
    the points to the nearer mean, as the discriminant measures it.
    """
    z = -math.inf
    for fit in range(refits + 1):
        near = far = 0
        for point in range(len(side)):
            near += (weights[point] > 0) & (side[point] == 0)
            far += (weights[point] > 0) & (side[point] != 0)
        if min(near, far) < constants.LEAST_SIDE:
            break
        along, left_out = _discriminant(columns, weights, side)
        place = 0.5
        if fit == refits:
            z, place = _deepest(left_out, weights, depth)
        for point in range(len(side)):
            side[point] = along[point] > place
    return z


@kernel
def _discriminant(columns: Floats, weights: Floats, side: Floats) -> tuple[Floats, Floats]:
    """Places on Fisher's discriminant, with the means at 0 and 1, and the same left one out."""
    features, count = columns.shape
    mass, far_mass = total(weights), dot(weights, side)
    share, contrast = far_mass / mass, np.empty(count)  # x·contrast = far mean − near mean
    for point in range(count):
        contrast[point] = weights[point] / (far_mass if side[point] else far_mass - mass)
    (offsets, pooled), gap = moments(columns, weights), np.empty(features)
    for i in range(features):
        gap[i] = dot(offsets[i], contrast)
    for i in range(features):
        add_multiple(pooled[i], -share * (1 - share) * gap[i], gap)
    ridge = constants.DISCRIMINANT_SHRINKAGE * trace(pooled) / features + 1e-12 * dot(gap, gap)
    whiten(offsets, pooled, ridge)
    along, squares, length = np.zeros(count), np.zeros(count), 0.0
    for i in range(features):
        stretch = dot(offsets[i], contrast)
        add_multiple(along, stretch, offsets[i])
        length += stretch * stretch
    add_squares(squares, offsets, weights)
    left_out = np.empty(count)
    for point in range(count):
        leverage = squares[point] / length - (along[point] / length) ** 2
        along[point] = along[point] / length + share
        # The sides were fitted to the points, and the line to the sides: remove both biases.
        left_out[point] = along[point] - 2 * leverage * contrast[point]
    return along, left_out


@summing
def _window(along: Floats, weights: Floats, middle: float, radius: float) -> tuple[float, float]:
    """The weight within a radius of a place, and its sampling variance."""
    mass = variance = 0.0
    for point in range(len(along)):
        weight = weights[point] if abs(along[point] - middle) < radius else 0.0
        mass += weight
        variance += weight * weight
    return mass, variance


@leaf
def _deepest(along: Floats, weights: Floats, depth: float) -> tuple[float, float]:
    """The z and place of the window that falls furthest below the null hypothesis."""
    best, best_place = -math.inf, 0.5
    for radius in constants.WINDOW_RADII:
        near, near_variance = _window(along, weights, 0.0, radius)
        far, far_variance = _window(along, weights, 1.0, radius)
        for place in constants.WINDOW_PLACES:
            if near * far == 0 or 0.57 - abs(place - 0.5) < 2 * radius:  # the windows overlap
                continue
            found, _ = _window(along, weights, place, radius)
            expected = 1 / ((1 - place) / near + place / far)
            a, b = (1 - place) * expected / near, place * expected / far  # each end's influence
            unit = a * near_variance / near + b * far_variance / far
            uncertainty = expected * (
                a * a * near_variance / near**2 + b * b * far_variance / far**2
            )
            # Anscombe's root makes a count's noise nearly normal and of one size.
            drop = math.sqrt(depth * expected + 0.375 * unit) - math.sqrt(found + 0.375 * unit)
            z = 2 * drop / math.sqrt(unit + uncertainty)
            if z > best:
                best, best_place = z, place
    return best, best_place
