"""The two spaces of a clustering: k centres in a row, and one label for each row."""

import functools
from collections.abc import Sequence

import numpy as np

from swarmkit.clustering.inputs import as_rows
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.threads import spans
from swarmkit.spaces import Box, Labels

_MOST_SITES = 1_024  # rows that a centre can jump to
_MOST_MATCHED = 2 * 10**7  # pairs of centres that `align` matches in about a second
_REMOVAL_CANDIDATES = 4  # centres among which `child` moves the one least needed
_CHANCE_OF_OTHERS_CENTER = 0.25


class Centers(Box):
    """The coordinates of k centres, one after another, within `ranges`. The first are `fixed`."""

    def __init__(
        self,
        rows: Rows,
        k: int,
        weights: Floats | None,
        ranges: tuple[Floats, Floats],
        fixed: Floats,
    ) -> None:
        self.k, self._rows, self._weights, self._fixed = k, rows, weights, fixed
        self.size, self._ranges = k * len(ranges[0]), ranges
        self.integral = np.zeros(self.size, bool)
        self.is_point = k == len(fixed) or np.array_equal(*ranges)

    # Many wide centres have millions of bounds, which most of their searches never read.
    @functools.cached_property
    def lower(self) -> Floats:  # type: ignore[override]
        return np.append(self._fixed, np.tile(self._ranges[0], self.k - len(self._fixed)))

    @functools.cached_property
    def upper(self) -> Floats:  # type: ignore[override]
        return np.append(self._fixed, np.tile(self._ranges[1], self.k - len(self._fixed)))

    def initial(self, rng: np.random.Generator, count: int) -> Floats:
        """Centres on k different rows, since uniform ones would leave clusters empty."""
        from swarmkit.clustering.survey import first_distinct

        data, weights = self._rows.coordinates, self._weights
        rows = np.arange(len(data)) if weights is None else np.flatnonzero(weights)
        deals = spans(count, len(rows) // self.k)
        picks = np.concatenate(
            [rng.choice(rows, (stop - start, self.k), replace=False) for start, stop in deals]
        )
        # Different rows may still be equal, so the first candidate is made sure of.
        offered = np.append(picks[0], self._distinct_rows)
        picks[0] = offered[first_distinct(as_rows(data[offered]), None, self.k)]
        x = data[picks].reshape(count, -1).astype(np.float64)
        x[:, : self._fixed.size] = self._fixed.ravel()
        return x

    @functools.cached_property
    def _distinct_rows(self) -> Integers:
        return self._rows.first_distinct(self.k, self._weights)

    def align(self, x: Floats) -> Floats:
        """The candidates, each with its centres matched to the first's, if that is quick."""
        if len(x) * self.k**2 > _MOST_MATCHED or len(self._fixed):
            return x
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial.distance import cdist

        sets = x.reshape(len(x), self.k, -1)
        orders = [linear_sum_assignment(cdist(sets[0], each, "sqeuclidean"))[1] for each in sets]
        return np.take_along_axis(sets, np.array(orders)[..., np.newaxis], 1).reshape(x.shape)

    def jumps(self) -> Sequence[Neighbourhood]:
        """Also a centre's move to a row, since no step leads from one group of rows to another."""
        from swarmkit.clustering.operators import Sites, center_to_row

        data = self._rows.coordinates
        if len(data) > _MOST_SITES:
            data = data[np.random.default_rng(0).choice(len(data), _MOST_SITES, replace=False)]
        sites = Sites(data.astype(np.float64, copy=False))
        return [*super().jumps(), Neighbourhood(center_to_row, sites, cost=data.shape[1])]

    def constrained_steps(self) -> Sequence[Neighbourhood]:
        """None: sizes and links change in jumps, so there is no smooth boundary to follow."""
        return ()

    def child(self, rng: np.random.Generator, own: Floats, other: Floats) -> Floats:
        """Move a centre that is little needed to one of the other's, or to a row far from any.

        The second is the mutation of HG-means (Gribel and Vidal 2019).
        """
        from swarmkit.kernels.nearest import nearest_centers

        data, weights, centers = self._rows.coordinates, self._weights, own.reshape(self.k, -1)
        labels, costs = nearest_centers(data, centers, 1)
        # Removing a centre costs about its weight times the squared distance to the next one.
        few = rng.integers(self.k, size=_REMOVAL_CANDIDATES)
        gaps = np.sort(((centers[few, np.newaxis] - centers) ** 2).sum(axis=2))[:, :2].max(axis=1)
        moved = few[(gaps * np.bincount(labels, weights, self.k)[few]).argmin()]
        child = centers.copy()
        if rng.random() < _CHANCE_OF_OTHERS_CENTER:
            child[moved] = other.reshape(centers.shape)[rng.integers(self.k)]
        else:
            totals = (costs if weights is None else costs * weights).cumsum()
            child[moved] = data[totals.searchsorted(rng.random() * totals[-1])]
        return self.repair(child.ravel()) if len(self._fixed) else child.ravel()


class RowLabels(Labels):
    """The number of each row's cluster."""

    def __init__(self, rows: Rows, k: int) -> None:
        super().__init__(len(rows), k)
        self._rows = rows

    def crossover(self, index: float) -> Crossover:
        """One-point crossover, as in Murthy and Chowdhury (1996)."""
        from swarmkit.spaces.label_operators import one_point

        return Crossover(one_point)

    def coarse_steps(self, share: float) -> Sequence[Neighbourhood]:
        """Close rows change their label together: Sung and Jin's (2000) packing and releasing.

        Each level keeps half of the joins of the one before.
        """
        joins = self.size - max(2 * self.k, int(np.ceil(share * self.size)))
        if joins <= 0 or not self._rows.have_coordinates:
            return ()
        from swarmkit.clustering.operators import Groups, relabel_group
        from swarmkit.clustering.packing import packings

        return [
            Neighbourhood(
                relabel_group, Groups(rows, starts, self.k), self.k - 1, positions=len(starts) - 1
            )
            for rows, starts in packings(self._rows.coordinates, joins)
        ]
