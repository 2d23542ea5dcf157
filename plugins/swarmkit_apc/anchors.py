"""The points that a hierarchy is built on, and the way from any row to one of them."""

import attrs
import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Array, Floats, Integers, spans, spread
from swarmkit.kernels.groups import group_means
from swarmkit.kernels.nearest import nearest_centers
from swarmkit_apc.shapes import members, principal_axes

LOW_DIMENSION = 4
_PATCH = 128
_SPAN = 65_536


@attrs.frozen(eq=False)
class Anchors:
    """`points` are rows in the method's own frame: `(rows[:, columns] - origin) / scale`."""

    points: Floats
    features: int
    columns: Integers
    origin: Floats
    scale: Floats
    patches: Integers | None = None
    """For a sample with many features, small groups of points that each lie in one cluster."""

    def locate(self, rows: Array, threads: int) -> Integers:
        """The anchor of each row: the nearest one, or with patches the nearest in its patch."""
        if len(self.points) == 1:
            return np.zeros(len(rows), np.int32)
        tree = KDTree(self.points)

        def search(span: tuple[int, int]) -> Integers:
            part = rows[slice(*span)].take(self.columns, axis=1)
            part = (part - self.origin) / self.scale
            if len(self.columns) <= LOW_DIMENSION:
                return tree.query(part)[1].clip(max=tree.n - 1)
            found = tree.query(part, distance_upper_bound=1e-150)[1]  # anchors find themselves
            if (new := found == tree.n).any():
                found[new] = self._scan(part[new])
            return found

        return np.concatenate(spread(search, spans(len(rows), _SPAN), threads), dtype=np.int32)

    def _scan(self, rows: Floats) -> Integers:
        if self.patches is None:
            return nearest_centers(rows, self.points)[0]
        # With many features one neighbour is mostly noise; a patch's mean is steadier and cheaper.
        patches = members(self.patches)
        means, _ = group_means(self.points, self.patches, len(patches), None)
        found = np.empty(len(rows), np.intp)
        for patch, inside in zip(patches, members(nearest_centers(rows, means)[0]), strict=False):
            found[inside] = patch[nearest_centers(rows[inside], self.points[patch])[0]]
        return found

    def with_patches(self, clusters: Integers) -> "Anchors":
        """Halve each cluster across its longest axis, again and again."""
        if len(self.columns) <= LOW_DIMENSION:
            return self
        patches, pending, count = np.empty(len(clusters), np.int32), members(clusters), 0
        while pending:
            patch = pending.pop()
            if len(patch) > _PATCH:
                along = principal_axes(self.points[patch], np.ones(len(patch)))[:, 0]
                pending += np.array_split(patch[np.argsort(along)], 2)
            else:
                patches[patch], count = count, count + 1
        return attrs.evolve(self, patches=patches)
