"""The second opinion: is a cluster really several mounds that touch?

Cut it into two, three and four k-means cells in its leading principal components. It splits where
every pair of cells across the cut are mounds with a valley between them. Arcs of one ring have
valleys between them too, but they are no mounds.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.groups import group_means
from swarmkit.kernels.nearest import nearest_centers
from swarmkit_apc.hierarchy import HALVES, VALLEY
from swarmkit_apc.shapes import principal_axes, slope
from swarmkit_apc.terrain import Terrain
from swarmkit_apc.valleys import Valley, axes_for, chance_level, find_valley

_POINTS_PER_CELL = 25
_LEAST_SLOPE, _USUAL_SLOPE, _Z_PER_SLOPE = 0.6, 0.82, 4.0
_NEARLY = -0.7  # a weaker valley among three or four cells says less than plain halves do
_NO_VALLEY = -3.0  # the evidence for halves, which are on offer where there are many features


class Offer(NamedTuple):
    """A way to split a cluster. `gain` is the squared error that it would remove."""

    evidence: float
    basis: int
    leaving: Integers
    gain: float


def best_offer(terrain: Terrain, region: Integers, rivals: int, most_cells: int = 4) -> Offer:
    """The best-founded way to cut these points in two. Its evidence is −∞ if there is none."""
    typical = terrain.is_typical(region)
    rows, outliers = region[typical], region[~typical]
    evidence, basis, sides = -math.inf, VALLEY, np.zeros(len(rows), np.int32)
    if (most := min(most_cells, len(rows) // _POINTS_PER_CELL)) < 2:
        return Offer(evidence, basis, rows[:0], 0.0)
    cloud = _Cloud.of(terrain, rows)
    for cells, centers in _ever_more_cells(cloud.points, cloud.weights, most):
        bar = chance_level(len(centers), cloud.points, rivals)
        to_beat = evidence if len(centers) == 2 else max(evidence, _NEARLY)
        z, leaving = _best_cut(cloud, cells, centers, to_beat + bar)
        if 0 < leaving.sum() < len(rows):
            evidence, basis, sides = z - bar, VALLEY, leaving.astype(np.int32)
        elif len(centers) == 2 and not terrain.can_be_drawn and np.ptp(cells):
            evidence, basis, sides = _NO_VALLEY, HALVES, cells
    means, masses = group_means(terrain.points[rows], sides, 2, cloud.weights)
    followers = outliers[nearest_centers(terrain.points[outliers], means)[0] == 1]
    gain = masses.prod() / masses.sum() * np.square(means[0] - means[1]).sum()
    return Offer(evidence, basis, np.concatenate([rows[sides == 1], followers]), gain)


class _Cloud(NamedTuple):
    points: Floats  # in the leading components
    residue: Floats  # the squared distance from those
    weights: Floats
    relief: Floats

    @classmethod
    def of(cls, terrain: Terrain, rows: Integers) -> "_Cloud":
        weights, axes = terrain.weights[rows], axes_for(len(rows))
        turned = principal_axes(terrain.points[rows], weights)
        residue = np.square(turned[:, axes:]).sum(axis=1)
        return cls(turned[:, :axes].copy(), residue, weights, terrain.relief[rows])

    def slope(self, rows: Integers) -> float:
        if len(rows) < 3:
            return 0.0
        points, weights = self.points[rows], self.weights[rows]
        offsets = points - weights @ points / weights.sum()
        radii = np.sqrt(np.einsum("ij,ij->i", offsets, offsets) + self.residue[rows])
        return slope(self.relief[rows], radii)

    def valley(self, rows: Integers, side: Array, floor: float, to_beat: float) -> Valley:
        """The valley between two cells: the more they are mounds the surer, else none."""
        z, beyond = find_valley(self.points[rows], self.weights[rows], side, 1, floor)
        if z + _Z_PER_SLOPE * (1 - _USUAL_SLOPE) > to_beat:
            steadiness = min(self.slope(rows[beyond]), self.slope(rows[~beyond]))
            if steadiness > _LEAST_SLOPE:
                return Valley(z + _Z_PER_SLOPE * (steadiness - _USUAL_SLOPE), beyond)
        return Valley(-math.inf, beyond)


def _best_cut(cloud: _Cloud, cells: Integers, centers: Floats, z: float) -> tuple[float, Array]:
    """The division of the cells whose weakest valley is deepest. None leave unless it beats z."""
    # With more axes, even a box's cells have shallow valleys, above all where three cells meet.
    floor = ((1.0, 0.95), (0.95, 0.8))[cloud.points.shape[1] > 3][len(centers) > 2]

    @functools.cache
    def valley(a: int, b: int) -> Valley:
        rows = np.flatnonzero((cells == a) | (cells == b))
        return cloud.valley(rows, cells[rows] == b, floor, z)

    pairs = list(itertools.combinations(range(len(centers)), 2))
    pairs.sort(key=lambda pair: np.linalg.norm(centers[pair[0]] - centers[pair[1]]))
    leaving = np.zeros(len(cells), bool)
    for code in range(1, 2 ** (len(centers) - 1)):
        goes = code >> np.arange(len(centers)) & 1 > 0
        across = [(a, b) for a, b in pairs if goes[a] != goes[b]]
        if all(valley(*pair).z > z for pair in across):
            a, b = min(across, key=lambda pair: valley(*pair).z)
            z, leaving = valley(a, b).z, goes[cells]
            leaving[(cells == a) | (cells == b)] = valley(a, b).beyond == goes[b]
    return z, leaving


def _ever_more_cells(points: Floats, weights: Floats, most: int) -> Iterator[tuple[Array, Floats]]:
    """k-means for k = 2 to `most`, each started by halving the widest cell of the one before."""
    cells, errors = np.zeros(len(points), np.int32), np.square(points).sum(axis=1)
    for count in range(2, most + 1):
        widest = np.flatnonzero(cells == np.bincount(cells, weights * errors).argmax())
        cells = cells.copy()
        cells[widest[principal_axes(points[widest], weights[widest])[:, 0] > 0]] = count - 1
        for _ in range(15):
            centers, _ = group_means(points, cells, count, weights)
            before, (cells, errors) = cells, nearest_centers(points, centers)
            if np.count_nonzero(cells != before) * 200 < len(cells):
                break
        yield cells, centers
