"""Limits on the clusters' sizes and weights, and pairs of rows that must or must not share one."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from swarmkit.clustering.objective import PartitionObjective
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.parameters import check

if TYPE_CHECKING:
    from swarmkit.clustering.constraints.rules import Rules

_ROUNDING = 1e-12
_NO_PAIRS = np.empty((0, 2), np.int64)


class ClusterConstraints:
    """What a partition of `count` rows must satisfy. It is false if that is nothing.

    Sizes count rows, whatever their weights. `capacity` is the most weight in each of the k
    clusters, or None. A *unit* is a set of rows that must-links bind together, or a single row that
    has only cannot-links.
    """

    def __init__(
        self,
        count: int,
        k: int | None = None,
        weights: Floats | None = None,
        *,
        min_size: int | None = None,
        max_size: int | None = None,
        capacity: Any = None,
        must_link: Any = None,
        cannot_link: Any = None,
    ) -> None:
        for name, size, least in ("min_size", min_size, 0), ("max_size", max_size, 1):
            if size is not None:
                check(name, size, "int", at_least=least)
        self.count, self.min_size, self.max_size = count, int(min_size or 0), int(max_size or count)
        self.capacity, self._weights = _as_capacity(capacity, k), weights
        self.must_link = _as_pairs("must_link", must_link, count)
        self.cannot_link = _as_pairs("cannot_link", cannot_link, count)

    def __bool__(self) -> bool:
        has_sizes = self.min_size > 1 or self.max_size < self.count
        return has_sizes or self.linked or self.capacity is not None

    @property
    def are_numbered(self) -> bool:
        """Whether it matters which cluster has which number."""
        return self.capacity is not None and bool((self.capacity != self.capacity[0]).any())

    @functools.cached_property
    def demands(self) -> Floats:
        """What each row takes of a capacity: its weight."""
        return np.ones(self.count) if self._weights is None else self._weights

    @functools.cached_property
    def most_loads(self) -> Floats:
        """`capacity`, with room for the rounding of a sum; empty if there is none."""
        return np.empty(0) if self.capacity is None else self.capacity * (1 + _ROUNDING)

    @property
    def linked(self) -> bool:
        return bool(len(self.must_link) or len(self.cannot_link))

    def identity(self) -> dict[str, Any]:
        names = ("min_size", "max_size", "must_link", "cannot_link") if self else ()
        capacity = {} if self.capacity is None else {"capacity": self.capacity}
        return {name: getattr(self, name) for name in names} | capacity

    @functools.cached_property
    def units(self) -> Integers:
        """Each row's unit, or −1. They are numbered breadth first along the cannot-links."""
        units = np.full(self.count, -1)
        if self.linked:
            from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

            rows = np.union1d(self.must_link, self.cannot_link)
            bound = connected_components(graph(self.must_link, self.count))[1]
            units[rows] = np.unique(bound[rows], return_inverse=True)[1]
            order = reverse_cuthill_mckee(graph(units[self.cannot_link], units.max() + 1), True)
            units[rows] = order[::-1].argsort()[units[rows]]
        return units

    @functools.cached_property
    def unit_sizes(self) -> Integers:
        return np.bincount(self.units + 1)[1:]

    @functools.cached_property
    def units_apart(self) -> tuple[Integers, Integers]:
        """`(starts, others)`: unit u must stay apart from `others[starts[u] : starts[u + 1]]`."""
        return neighbours(self.units[self.cannot_link], len(self.unit_sizes))

    @functools.cached_property
    def rules(self) -> "Rules":
        """The constraints as kernels read them."""
        from swarmkit.clustering.constraints.rules import Rules

        return Rules(
            self.min_size,
            self.max_size,
            self.units.argsort(kind="stable")[self.count - self.unit_sizes.sum() :],
            np.append(0, self.unit_sizes.cumsum()),
            *neighbours(self.must_link, self.count),
            *neighbours(self.cannot_link, self.count),
        )

    def violation(self, labels: Array, k: int) -> float:
        """The rows by which clusters are too small or too large, plus the broken links, plus the
        weight beyond the capacities."""
        from swarmkit.clustering.constraints.rules import violation

        broken = violation(self.rules, labels.astype(np.float64), np.empty(k, np.int64))
        if self.capacity is None:
            return broken
        loads = np.bincount(labels, self.demands, k)
        return broken + float((loads - self.capacity)[loads > self.most_loads].sum())

    def greedy_labels(self, costs: Floats) -> Array:
        """Labels that are cheap by `costs[row, cluster]`, and often meet the constraints."""
        from swarmkit.clustering.constraints.greedy import greedy_labels

        return greedy_labels(self, costs)

    def on_centers(self, plain: PartitionObjective) -> PartitionObjective:
        """An objective of centres with these constraints added."""
        if self.capacity is not None:
            return PartitionObjective(plain.problem, plain.space)
        return plain.constrained() if self else plain

    def on_labels(self, plain: PartitionObjective) -> PartitionObjective:
        """An objective of labels with these constraints added."""
        if not self:
            return plain
        from swarmkit.clustering.evaluation.constrained_labels import ConstrainedLabels

        return ConstrainedLabels(plain)


def neighbours(pairs: Integers, count: int) -> tuple[Integers, Integers]:
    """Undirected pairs as `(starts, others)`, with each node's partners side by side."""
    codes: Integers = np.unique(np.concatenate((pairs @ [count, 1], pairs @ [1, count])))
    return np.searchsorted(codes, count * np.arange(count + 1)), codes % max(count, 1)


def graph(pairs: Integers, count: int) -> Any:
    """Undirected pairs as SciPy's graph routines take them."""
    from scipy.sparse import csr_array

    starts, others = (each.astype(np.int32) for each in neighbours(pairs, count))
    return csr_array((np.ones(len(others)), others, starts), (count, count))


def _as_capacity(given: Any, k: int | None) -> Floats | None:
    if given is None:
        return None
    if k is None:
        raise ValueError("a capacity needs k, the number of clusters")
    advice = f"capacity must be one number, or one for each of the {k} clusters"
    if np.asarray(given).dtype.kind not in "iuf":
        raise TypeError(f"{advice}, not {given!r:.60}")
    capacity = np.array(given, np.float64)
    if capacity.shape not in ((), (k,)):
        raise ValueError(f"{advice}, not of shape {capacity.shape}")
    if not (capacity > 0).all():
        raise ValueError(f"capacity must be above 0, not {capacity.min():g}")
    return np.full(k, capacity)


def _as_pairs(name: str, given: Any, count: int) -> Integers:
    """Distinct pairs, each with its lower row first."""
    if given is None:
        return _NO_PAIRS
    advice = f"{name} must be a list of pairs of row numbers, such as [(0, 5), (2, 7)]"
    try:
        pairs = np.asarray(given if hasattr(given, "shape") else [tuple(pair) for pair in given])
    except (TypeError, ValueError):
        raise ValueError(advice) from None
    if not pairs.size:
        return _NO_PAIRS
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"{advice}, not of shape {pairs.shape}")
    if pairs.dtype.kind not in "iuf" or (pairs != np.floor(pairs)).any():
        raise TypeError(f"{advice}, which are whole numbers")
    if len(outside := pairs[(pairs < 0) | (pairs >= count)]):
        raise ValueError(f"{name} has row {outside[0]}, but the rows run from 0 to {count - 1}")
    return np.unique(np.sort(pairs.astype(np.int64), axis=1), axis=0)
