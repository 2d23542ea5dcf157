"""The points that a hierarchy is built on, and the way from any row to one of them."""

import functools
from collections.abc import Callable

import attrs
import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Array, Floats, Integers, spans, spread
from swarmkit.kernels.nearest import nearest_centers, nearest_labels
from swarmkit_apc.constants import LOW_DIMENSION
from swarmkit_apc.shared.arrays import members
from swarmkit_apc.shared.neighbors import SortedPoints

_PATCH_SIZE = 120
_ROWS_PER_JOB, _VALUES_PER_JOB = 2**17, 2**23


@attrs.frozen(eq=False)
class Anchors:
    """`points` are rows in the method's own frame: `(rows[:, columns] - origin) / scale`."""

    points: Array
    features: int
    columns: Integers
    origin: Floats
    scale: Floats
    patches: Floats | None = None
    """For a sample: the means of small groups of points that each lie in one cluster."""

    def locate(self, rows: Array, threads: int) -> Integers:
        """The anchor of each row: the nearest one, or with patches the nearest in its patch."""
        search = self._searcher()

        def find(span: tuple[int, int]) -> Integers:
            part = rows[slice(*span)].take(self.columns, axis=1)
            return search((part - self.origin) / self.scale)

        jobs = spans(len(rows), min(_ROWS_PER_JOB, 1 + _VALUES_PER_JOB // self.features))
        return np.concatenate(spread(find, jobs, threads), dtype=np.int32)

    def _searcher(self) -> Callable[[Floats], Integers]:
        if self.patches is not None:
            homes = members(nearest_labels(self.points, self.patches))
            return functools.partial(self._search_patches, self.patches, homes)
        if len(self.columns) <= LOW_DIMENSION:
            tree = KDTree(self.points)
            return lambda rows: tree.query(rows)[1].clip(max=tree.n - 1)  # n if it overflowed
        return lambda rows: nearest_labels(rows, self.points)

    def _search_patches(self, patches: Floats, homes: list[Integers], rows: Floats) -> Integers:
        # Quicker than a tree, and with many features a mean is steadier than any one neighbour.
        found = np.empty(len(rows), np.int32)
        for home, inside in zip(homes, members(nearest_labels(rows, patches)), strict=False):
            if len(inside):
                found[inside] = home[nearest_centers(rows.take(inside, 0), self.points[home])[0]]
        return found

    def with_patches(self, clusters: Integers) -> "Anchors":
        """The same anchors, with each of their clusters cut into patches of near points."""
        ordered = [SortedPoints.of(self.points[rows]).points for rows in members(clusters)]
        runs = [
            run for each in ordered for run in np.array_split(each, 1 + len(each) // _PATCH_SIZE)
        ]
        patches = np.array([run.mean(axis=0, dtype=np.float64) for run in runs])
        used = np.unique(nearest_labels(self.points, patches))
        return attrs.evolve(self, patches=patches[used])
