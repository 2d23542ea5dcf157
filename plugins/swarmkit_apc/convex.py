"""The second opinion: is a cluster really several mounds that touch?

Cut it into two, three and four k-means cells in its leading principal components. It splits where
every pair of cells across the cut are mounds with a valley between them. Arcs of one ring have
valleys between them too, but they are no mounds.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, kernel
from swarmkit_apc.hierarchy import HALVES, VALLEY
from swarmkit_apc.shapes import (
    add_multiple,
    add_squares,
    dot,
    leading_axes,
    moments,
    slope,
    total,
    trace,
)
from swarmkit_apc.terrain import Terrain
from swarmkit_apc.valleys import axes_for, chance_level, find_valley

_POINTS_PER_CELL = 20
_LEAST_SLOPE, _USUAL_SLOPE, _Z_PER_SLOPE = 0.6, 0.82, 4.0
_NEARLY = -0.7  # a weaker valley among three or four cells says less than plain halves do
_NO_VALLEY = -3.0  # the evidence for halves
# The share of the expected density that a valley must fall below: for few axes and many, and for
# two cells and more. Even a box's cells have shallow valleys, above all where three meet.
_FLOORS = (1.0, 0.95), (0.95, 0.8)
_KMEANS_STEPS, _POWER_STEPS = 15, 40


class Offer(NamedTuple):
    """A way to split a cluster. `gain` is the squared error that it would remove."""

    evidence: float
    basis: int
    leaving: Integers
    gain: float


class _Cloud(NamedTuple):
    columns: Floats  # the leading components
    residue: Floats  # the squared distance from those
    weights: Floats
    relief: Floats


def best_offer(terrain: Terrain, rows: Integers, rivals: int, most_cells: int) -> Offer:
    """The best-founded way to cut these points in two. Its evidence is −∞ if there is none."""
    best = Offer(-math.inf, VALLEY, rows[:0], 0.0)
    if (most_cells := min(most_cells, len(rows) // _POINTS_PER_CELL)) < 2:
        return best
    weights, cells = terrain.typical_weights(rows), np.zeros(len(rows), np.intp)
    leading = leading_axes(terrain.columns.take(rows, axis=1), weights, axes_for(len(rows)))
    cloud = _Cloud(*leading, weights, terrain.relief[rows])
    for count in range(2, most_cells + 1):
        _add_cell(cloud.columns, weights, cells, count)
        z, leaving = _best_cut(cloud, cells, count)
        evidence, basis = z - chance_level(count, len(cloud.columns), len(rows), rivals), VALLEY
        if count == 2 and z == -math.inf:
            evidence, basis, leaving = _NO_VALLEY, HALVES, cells > 0
        to_beat = best.evidence if count == 2 else max(best.evidence, _NEARLY)
        if evidence > to_beat and (gain := _gain(cloud.columns, weights, weights * leaving)) > 0:
            best = Offer(evidence, basis, rows[leaving], gain)
    return best


def _best_cut(cloud: _Cloud, cells: Integers, count: int) -> tuple[float, Array]:
    """The division of the cells whose weakest valley is deepest: its z, and one of its sides."""
    floor = _FLOORS[len(cloud.columns) > 3][count > 2]
    pairs = list(itertools.combinations(range(count), 2))
    valleys = {pair: _valley(cloud, cells, *pair, floor) for pair in pairs}

    def weakest_across(leaving: int) -> tuple[float, int, tuple[int, int]]:  # a bit for each cell
        across = ((a, b) for a, b in pairs if (leaving >> a) & 1 != (leaving >> b) & 1)
        return min((valleys[pair][0], leaving, pair) for pair in across)

    z, leaving, pair = max(map(weakest_across, range(1, 2 ** (count - 1))))
    return z, (leaving >> valleys[pair][1]) & 1 == 1


@kernel
def _valley(cloud: _Cloud, cells: Integers, a: int, b: int, floor: float) -> tuple[float, Integers]:
    """The z between two cells, the surer the more they are mounds; and the cells, parted there."""
    weights, side, redrawn = np.empty(len(cells)), np.empty(len(cells)), cells.copy()
    for point in range(len(cells)):
        weights[point] = cloud.weights[point] * ((cells[point] == a) | (cells[point] == b))
        side[point] = cells[point] == b
    z, steadiness = find_valley(cloud.columns, weights, side, 1, floor), 1.0
    for point in range(len(cells)):
        if (cells[point] == a) | (cells[point] == b):
            redrawn[point] = b if side[point] else a
    for cell in a, b:
        inside, squares = _inside(cloud.weights, redrawn, cell), cloud.residue.copy()
        add_squares(squares, cloud.columns, inside)
        steadiness = min(steadiness, slope(cloud.relief, squares, inside))
    bonus = _Z_PER_SLOPE * (steadiness - _USUAL_SLOPE) if steadiness > _LEAST_SLOPE else -math.inf
    return z + bonus, redrawn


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
    inside = np.empty(len(cells))
    for point in range(len(cells)):
        inside[point] = weights[point] * (cells[point] == cell)
    return inside


@kernel
def _along_longest_axis(offsets: Floats, covariance: Floats) -> Floats:
    axis, turned, unit = np.empty(len(offsets)), np.empty(len(offsets)), 1 / trace(covariance)
    for i in range(len(axis)):
        axis[i] = 1 / (i + math.pi)  # any start will do that no simple axis is square to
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
    mass, gone, squares = total(weights), total(leaving), 0.0
    for column in columns:
        squares += (dot(column, leaving) / gone - dot(column, weights) / mass) ** 2
    return squares * gone * mass / (mass - gone) if 0 < gone < mass else 0.0
