"""The points that a hierarchy is built on, and the way from any row to one of them."""

import functools
from collections.abc import Callable

import attrs
import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Array, Floats, Integers, spans, spread
from swarmkit.kernels.nearest import nearest_centers, nearest_labels
from swarmkit_apc.neighbors import Sorted
from swarmkit_apc.shapes import members

LOW_DIMENSION = 4
_PATCH = 120
_SPAN = 131_072


@attrs.frozen(eq=False)
class Anchors:
    """`points` are rows in the method's own frame: `(rows[:, columns] - origin) / scale`."""

    points: Floats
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

        return np.concatenate(spread(find, spans(len(rows), _SPAN), threads), dtype=np.int32)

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
        """Cut each cluster into runs of near points."""
        ordered = [Sorted.of(self.points[rows]).points for rows in members(clusters)]
        runs = [run for each in ordered for run in np.array_split(each, 1 + len(each) // _PATCH)]
        patches = np.array([run.mean(axis=0) for run in runs])
        inhabited = np.unique(nearest_labels(self.points, patches))
        return attrs.evolve(self, patches=patches[inhabited])
