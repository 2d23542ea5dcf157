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
from swarmkit_apc.shapes import principal_axes, slope
from swarmkit_apc.terrain import Terrain
from swarmkit_apc.valleys import Valley, axes_for, chance_level, find_valley

_MOST_CELLS, _POINTS_PER_CELL = 4, 25
_MOUND = 0.65


class Split(NamedTuple):
    """`evidence` is above 0 for a significant split. `leaving` are the points of the new cluster."""

    evidence: float
    leaving: Integers


def best_split(terrain: Terrain, rows: Integers) -> Split:
    """The best-founded way to cut these points in two. Its evidence is −∞ if there is none."""
    best = Split(-math.inf, rows[:0])
    most = min(_MOST_CELLS, len(rows) // _POINTS_PER_CELL)
    if most < 2:
        return best
    weights, relief = terrain.weights[rows], terrain.relief[rows]
    turned = principal_axes(terrain.points[rows], weights)
    leading = turned[:, : axes_for(len(rows))].copy()
    residue = (turned[:, leading.shape[1] :] ** 2).sum(axis=1)
    cloud = _Cloud(leading, weights, relief, residue)
    for cells, centers in _ever_more_cells(leading, weights, most):
        bar = chance_level(len(centers), leading.shape[1])
        z, leaving = _best_cut(cloud, cells, centers, best.evidence + bar)
        if 0 < leaving.sum() < len(rows):
            best = Split(z - bar, rows[leaving])
    return best


class _Cloud(NamedTuple):
    points: Floats
    weights: Floats
    relief: Floats
    residue: Floats  # the squared distance from the leading components

    def is_mound(self, rows: Integers) -> bool:
        if len(rows) < 3:
            return False
        points, weights = self.points[rows], self.weights[rows]
        offsets = points - weights @ points / weights.sum()
        radii = np.sqrt(np.einsum("ij,ij->i", offsets, offsets) + self.residue[rows])
        return slope(self.relief[rows], radii) > _MOUND


def _best_cut(cloud: _Cloud, cells: Integers, centers: Floats, z: float) -> tuple[float, Array]:
    """The division of the cells whose weakest valley is deepest. No point leaves unless it beats z."""

    @functools.cache
    def valley(a: int, b: int) -> Valley:
        rows = np.flatnonzero((cells == a) | (cells == b))
        found = find_valley(cloud.points[rows], cloud.weights[rows], cells[rows] == b, refits=1)
        if found.z > z and all(cloud.is_mound(rows[s]) for s in (found.beyond, ~found.beyond)):
            return found
        return found._replace(z=-math.inf)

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
    cells, errors = np.zeros(len(points), np.int32), (points**2).sum(axis=1)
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
