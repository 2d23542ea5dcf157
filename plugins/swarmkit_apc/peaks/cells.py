"""Split a cluster that is really several unimodal ones that touch.

It is cut into two, three and four k-means cells in its leading principal components. It splits
where every pair of cells across the cut is unimodal and has a valley between them. The arcs of a
ring have valleys between them too, but their density does not fall away from a centre.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, kernel
from swarmkit.kernels.moments import add_multiple, add_squares, dot, moments, total, trace
from swarmkit_apc import constants
from swarmkit_apc.peaks.density import Density, radial_decay
from swarmkit_apc.shared.arrays import leading_axes
from swarmkit_apc.shared.hierarchy import Basis
from swarmkit_apc.shared.valleys import axes_for, critical_z, find_valley

_KMEANS_STEPS, _POWER_STEPS = 15, 40


class Proposal(NamedTuple):
    """A way to split a cluster. `gain` is the squared error that it would remove."""

    evidence: float
    basis: Basis
    leaving: Integers
    gain: float


class _Projection(NamedTuple):
    columns: Floats  # the leading components
    residuals: Floats  # the squared distance from those
    weights: Floats
    smooth_height: Floats


def best_proposal(density: Density, rows: Integers, rivals: int, most_cells: int) -> Proposal:
    """The best-supported way to cut these points in two. Its evidence is −∞ if there is none."""
    best = Proposal(-math.inf, Basis.VALLEY, rows[:0], 0.0)
    if (most_cells := min(most_cells, len(rows) // constants.POINTS_PER_CELL)) < 2:
        return best
    weights, cells = density.inlier_weights(rows), np.zeros(len(rows), np.intp)
    leading = leading_axes(density.columns.take(rows, axis=1), weights, axes_for(len(rows)))
    projection = _Projection(*leading, weights, density.smooth_height[rows])
    for count in range(2, most_cells + 1):
        _add_cell(projection.columns, weights, cells, count)
        z, leaving = _best_cut(projection, cells, count)
        evidence = z - critical_z(count, len(projection.columns), len(rows), rivals)
        basis = Basis.VALLEY
        if count == 2 and z == -math.inf:
            evidence, basis, leaving = constants.EVIDENCE_OF_HALVES, Basis.HALVES, cells > 0
        least = constants.LEAST_EVIDENCE_OF_MANY_CELLS if count > 2 else -math.inf
        if evidence > max(best.evidence, least):
            gain = _gain(projection.columns, weights, weights * leaving)
            best = Proposal(evidence, basis, rows[leaving], gain) if gain > 0 else best
    return best


def _best_cut(projection: _Projection, cells: Integers, count: int) -> tuple[float, Array]:
    """The division of the cells whose weakest valley is deepest: its z, and one of its sides."""
    depth = constants.VALLEY_DEPTHS[len(projection.columns) > 3][count > 2]
    pairs = list(itertools.combinations(range(count), 2))
    valleys = {pair: _valley(projection, cells, *pair, depth) for pair in pairs}

    def weakest_across(leaving: int) -> tuple[float, int, tuple[int, int]]:  # a bit for each cell
        across = ((a, b) for a, b in pairs if (leaving >> a) & 1 != (leaving >> b) & 1)
        return min((valleys[pair][0], leaving, pair) for pair in across)

    z, leaving, pair = max(map(weakest_across, range(1, 2 ** (count - 1))))
    return z, (leaving >> valleys[pair][1]) & 1 == 1


@kernel
def _valley(
    projection: _Projection, cells: Integers, a: int, b: int, depth: float
) -> tuple[float, Integers]:
    """The z between two cells, adjusted for how unimodal they are, and the cells parted there."""
    weights, side, redrawn = np.empty(len(cells)), np.empty(len(cells)), cells.copy()
    for point in range(len(cells)):
        weights[point] = projection.weights[point] * ((cells[point] == a) | (cells[point] == b))
        side[point] = cells[point] == b
    z, decay = find_valley(projection.columns, weights, side, 1, depth), 1.0
    for point in range(len(cells)):
        if (cells[point] == a) | (cells[point] == b):
            redrawn[point] = b if side[point] else a
    for cell in a, b:
        inside, squares = _inside(projection.weights, redrawn, cell), projection.residuals.copy()
        add_squares(squares, projection.columns, inside)
        decay = min(decay, radial_decay(projection.smooth_height, squares, inside))
    if decay <= constants.LEAST_DECAY:
        return -math.inf, redrawn
    return z + constants.Z_PER_DECAY * (decay - constants.USUAL_DECAY), redrawn


@kernel
def _add_cell(columns: Floats, weights: Floats, cells: Integers, count: int) -> None:
    """k-means with one more cell, started by halving the widest across its longest axis."""
    widest, most, along = 0, 0.0, np.zeros(len(cells))
    for cell in range(count - 1):
        inside = _inside(weights, cells, cell)
        offsets, covariance = moments(columns, inside)
        error = trace(covariance) * total(inside)
        if error > most:
            widest, most, along = cell, error, _along_longest_axis(offsets, covariance)
    for point in range(len(cells)):
        if (cells[point] == widest) & (along[point] > 0):
            cells[point] = count - 1
    for _ in range(_KMEANS_STEPS):
        before, least, moved = cells.copy(), np.full(len(cells), math.inf), 0
        for cell in range(count):
            squares = np.zeros(len(cells))
            add_squares(squares, columns, _inside(weights, before, cell))
            for point in range(len(cells)):
                if squares[point] < least[point]:
                    least[point], cells[point] = squares[point], cell
        for point in range(len(cells)):
            moved += cells[point] != before[point]
        if moved * 200 < len(cells):
            break


@kernel
def _inside(weights: Floats, cells: Integers, cell: int) -> Floats:
    """The weights of one cell's points, and 0 for the others."""
    inside = np.empty(len(cells))
    for point in range(len(cells)):
        inside[point] = weights[point] * (cells[point] == cell)
    return inside


@kernel
def _along_longest_axis(offsets: Floats, covariance: Floats) -> Floats:
    """The first principal component by power iteration, quicker here than a call to LAPACK."""
    axis, turned, unit = np.empty(len(offsets)), np.empty(len(offsets)), 1 / trace(covariance)
    for i in range(len(axis)):
        axis[i] = 1 / (i + math.pi)  # orthogonal to no simple axis
    for _ in range(_POWER_STEPS):
        for i in range(len(axis)):
            turned[i] = dot(covariance[i], axis) * unit
        axis, turned = turned, axis
    along = np.zeros(offsets.shape[1])
    for i in range(len(axis)):
        add_multiple(along, axis[i], offsets[i])
    return along


@kernel
def _gain(columns: Floats, weights: Floats, leaving: Floats) -> float:
    """The fall in the sum of squared errors when the weights `leaving` form their own cluster."""
    mass, gone, squares = total(weights), total(leaving), 0.0
    for column in columns:
        squares += (dot(column, leaving) / gone - dot(column, weights) / mass) ** 2
    return squares * gone * mass / (mass - gone) if 0 < gone < mass else 0.0
