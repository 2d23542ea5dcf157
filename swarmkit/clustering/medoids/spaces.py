"""The two spaces of medoids: their row numbers, and their places along an order of the rows."""

import functools
from collections.abc import Sequence

import numpy as np

from swarmkit.clustering.pairs import Pairs
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.space import Space
from swarmkit.spaces import Box

_SCALES = 8  # of a step: the nearest of 1, 2, 4, ... 128 random rows
_LEAF_ROWS, _MOST_SPLITS = 4, 12


class Medoids(Space):
    """The numbers of k rows, of which the first are `fixed`. A repeated one is a violation."""

    kind = "medoids"
    dtype = np.int64

    def __init__(self, pairs: Pairs, k: int, weights: Floats | None, fixed: Integers) -> None:
        self.size, self.pairs, self._weights, self.fixed = k, pairs, weights, fixed
        self.lower, self.upper = np.zeros(k), np.full(k, len(pairs.rows) - 1.0)
        self.lower[: len(fixed)] = self.upper[: len(fixed)] = fixed
        self.integral = np.ones(k, bool)

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Different rows, which have weight."""
        usable = np.ones(len(self.pairs.rows), bool) if self._weights is None else self._weights > 0
        usable[self.fixed] = False
        x, rows = np.tile(self.lower, (count, 1)), np.flatnonzero(usable)
        for free in x[:, len(self.fixed) :]:
            free[:] = rng.choice(rows, len(free), replace=False)
        return x

    def steps(self) -> Sequence[Neighbourhood]:
        """A medoid gives way to a row near it or far; without the matrix, to any row."""
        from swarmkit.clustering.medoids.operators import Swaps, swap

        has_matrix, count = self.pairs.fit_in_matrix, len(self.pairs.rows)
        swaps = Swaps(self.pairs.matrix if has_matrix else np.empty((0, 0)), count, len(self.fixed))
        return [Neighbourhood(swap, swaps, choices=_SCALES)]

    def crossover(self, index: float) -> Crossover:
        """Uniform crossover of the medoids that the parents do not share."""
        from swarmkit.clustering.medoids.operators import exchange_unshared

        return Crossover(exchange_unshared)


class MedoidKeys(Box):
    """For methods that are defined on reals: a value x stands for the row `order[⌊x⌋]`.

    Rows that are close in `order` are alike, so a short step leads to a similar medoid.
    """

    def __init__(self, medoids: Medoids) -> None:
        self.medoids = medoids
        lower = np.minimum(np.arange(medoids.size), len(medoids.fixed))
        is_free = lower == len(medoids.fixed)
        super().__init__(lower, np.where(is_free, len(medoids.pairs.rows) - 1e-6, lower))

    @functools.cached_property
    def order(self) -> Integers:
        """The fixed rows, and then the others."""
        pairs, fixed = self.medoids.pairs, self.medoids.fixed
        others = np.setdiff1d(np.arange(len(pairs.rows)), fixed)
        return np.concatenate((fixed, _seriated(pairs, others, 0, _MOST_SPLITS)))

    def initial(self, rng: np.random.Generator, count: int) -> Floats:
        return self.align(self.encode(self.medoids.decode(self.medoids.sample(rng, count))))

    def decode(self, x: Floats) -> Integers:
        return self.order[x.astype(np.int64)]

    def encode(self, decoded: Integers) -> Floats:
        return self.repair(self.order.argsort()[decoded].astype(np.float64) + 0.5)

    def align(self, x: Floats) -> Floats:
        return np.sort(x)

    def constrained_steps(self) -> Sequence[Neighbourhood]:
        """None: constraints change in jumps, so there is no smooth boundary to follow."""
        return ()


def _seriated(pairs: Pairs, rows: Integers, previous: int, splits: int) -> Integers:
    """Rows in order along the line between two far ones, and each half likewise.

    The order starts at the end that is nearer to the row `previous`.
    """
    if len(rows) < 2:
        return rows
    last = rows[pairs.between(rows, np.array([previous])).argmax()]
    to_last = pairs.between(rows, np.array([last]))[:, 0]
    to_first = pairs.between(rows, rows[[to_last.argmax()]])[:, 0]
    rows = rows[(to_first - to_last).argsort(kind="stable")]
    if len(rows) <= _LEAF_ROWS or not splits:
        return rows
    head = _seriated(pairs, rows[: len(rows) // 2], previous, splits - 1)
    return np.concatenate((head, _seriated(pairs, rows[len(rows) // 2 :], head[-1], splits - 1)))
