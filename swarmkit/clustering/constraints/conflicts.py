"""Refusing constraints that plainly cannot be met. To decide that in general is NP-complete."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from swarmkit.clustering.constraints.specification import ClusterConstraints, graph
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.wording import listing

_MOST_SHOWN = 12
_CLIQUE_TRIES = 200
_MOST_HEAVY = 2_000  # rows for which there must be room one by one


class Conflict(ValueError):
    """Links that cannot all be met. Its `rows` stand for the {} in its `complaint`."""

    def __init__(self, complaint: str, rows: Any) -> None:
        super().__init__(complaint, rows)
        self.complaint, self.rows = complaint, np.asarray(rows)

    def __str__(self) -> str:
        return self.complaint.format(listing(list(map(str, self.rows)), _MOST_SHOWN))


def require_possible(
    constraints: ClusterConstraints, k: int | None, weights: Floats | None
) -> None:
    if k is None:
        raise ValueError("size limits and links need k, the number of clusters")
    _check_sizes(constraints, k)
    if constraints.capacity is not None:
        _check_capacity(constraints, constraints.capacity)
    if constraints.linked:
        _check_contradictions(constraints)
        _check_units(constraints, k, weights)
        _check_cannot_links(constraints, k)


def _check_sizes(constraints: ClusterConstraints, k: int) -> None:
    count, least, most = constraints.count, constraints.min_size, constraints.max_size
    if least > most != count:
        raise ValueError(f"min_size = {least} is above max_size = {most}")
    if k * least > count:
        raise ValueError(
            f"{k} clusters with min_size = {least} need {k * least} rows, but there are {count}"
        )
    if k * most < count:
        raise ValueError(
            f"{k} clusters with max_size = {most} hold only {k * most} rows, but there are {count}"
        )


def _check_capacity(constraints: ClusterConstraints, capacity: Floats) -> None:
    demands, limits = constraints.demands, constraints.most_loads
    if demands.sum() > limits.sum():
        raise ValueError(
            f"the rows weigh {demands.sum():,.10g} in all, but the capacities of the "
            f"{len(limits)} clusters add up to only {capacity.sum():,.10g}"
        )
    beyond = f"more than the largest capacity, {capacity.max():,.10g}"
    if demands.max() > limits.max():
        raise Conflict(f"row {{}} weighs {demands.max():,.10g}, {beyond}", [demands.argmax()])
    if (too_heavy := np.bincount(constraints.units + 1, demands)[1:] > limits.max()).any():
        rows = np.flatnonzero(constraints.units == too_heavy.argmax())
        together = f"{demands[rows].sum():,.10g}"
        raise Conflict(f"must_link joins rows {{}}, which weigh {together}, {beyond}", rows)
    # A cluster holds no more of the m heaviest rows than its capacity over the least of them.
    heaviest = np.sort(demands[demands > 0])[::-1]
    counts = np.unique(np.append(np.arange(_MOST_HEAVY) + 1, len(heaviest)).clip(1, len(heaviest)))
    places = np.floor(limits / heaviest[counts - 1, np.newaxis]).sum(axis=1)
    if (is_short := places < counts).any():
        count, room = counts[is_short][0], places[is_short][0]
        raise ValueError(
            f"{count:,} rows weigh {heaviest[count - 1]:,.10g} or more, but the capacities of the "
            f"{len(limits)} clusters have room for only {room:,.0f} such rows"
        )
    lightest = np.sort(demands)[: constraints.min_size].sum()
    if lightest > limits.min():
        raise ValueError(
            f"any min_size = {constraints.min_size} rows weigh {lightest:,.10g} or more, "
            f"but a cluster has the capacity {capacity.min():,.10g}"
        )


def _check_contradictions(constraints: ClusterConstraints) -> None:
    firsts, seconds = constraints.units[constraints.cannot_link].T
    if (firsts == seconds).any():
        a, b = constraints.cannot_link[firsts == seconds][0]
        if a == b:
            raise Conflict("cannot_link pairs row {} with itself", [a])
        raise Conflict(
            "must_link joins rows {}, but cannot_link keeps the first from the last",
            _path(graph(constraints.must_link, constraints.count), a, b),
        )


def _check_units(constraints: ClusterConstraints, k: int, weights: Floats | None) -> None:
    units, sizes = constraints.units, constraints.unit_sizes
    largest, left = np.flatnonzero(units == sizes.argmax()), constraints.count - sizes.max()
    joined = f"must_link joins {len(largest)} rows ({{}})"
    if len(largest) > constraints.max_size:
        raise Conflict(f"{joined}, more than max_size = {constraints.max_size}", largest)
    if left < (needed := (k - 1) * max(constraints.min_size, 1)):
        raise Conflict(f"{joined}, leaving {left} where the other clusters need {needed}", largest)
    weighty = units if weights is None else units[weights > 0]
    if (pieces := np.count_nonzero(weighty < 0) + len(np.unique(weighty[weighty >= 0]))) < k:
        raise ValueError(f"must_link joins the rows into {pieces} groups, fewer than k = {k}")
    if len(halves := np.flatnonzero(2 * sizes > constraints.max_size)) > k:
        raise Conflict(
            f"must_link makes {len(halves)} groups (those of rows {{}}) of which no two fit in "
            f"max_size = {constraints.max_size}, but k = {k}",
            np.sort(_first_rows(constraints)[halves]),
        )


def _check_cannot_links(constraints: ClusterConstraints, k: int) -> None:
    through = ", with the rows that must_link joins to them," * bool(len(constraints.must_link))
    if clique := _clique(*constraints.units_apart, k + 1):
        raise Conflict(
            f"cannot_link keeps rows {{}}{through} all apart, which takes {k + 1} clusters, "
            f"but k = {k}",
            np.sort(_first_rows(constraints)[clique]),
        )
    if k == 2 and len(
        cycle := _odd_cycle(constraints.units[constraints.cannot_link], len(constraints.unit_sizes))
    ):
        raise Conflict(
            f"cannot_link puts rows {{}}{through} in a ring of odd length, which takes 3 clusters, "
            "but k = 2",
            _first_rows(constraints)[cycle],
        )


def _first_rows(constraints: ClusterConstraints) -> Integers:
    return constraints.rules.linked_rows[constraints.rules.unit_starts[:-1]]


def _clique(starts: Integers, others: Integers, size: int) -> list[int]:
    """That many nodes that all neighbour each other, if a greedy search finds them."""
    degrees = np.diff(starts)
    for node in np.argsort(-degrees)[:_CLIQUE_TRIES]:
        members, common = [node], others[starts[node] : starts[node + 1]]
        while 0 < size - len(members) <= len(common):
            members.append(node := common[degrees[common].argmax()])
            common = np.intersect1d(common, others[starts[node] : starts[node + 1]], True)
        if len(members) == size:
            return members
    return []


def _odd_cycle(pairs: Integers, count: int) -> Sequence[int]:
    """The nodes of a cycle of odd length, if there is one.

    In the graph's bipartite double cover, only such a cycle joins the two copies of a node.
    """
    from scipy.sparse.csgraph import connected_components

    double = graph(
        np.concatenate((pairs + np.array([0, count]), pairs + np.array([count, 0]))), 2 * count
    )
    upper, lower = connected_components(double)[1].reshape(2, count)
    if not (upper == lower).any():
        return []
    start = int((upper == lower).argmax())
    walk = [node % count for node in _path(double, start, start + count)]
    while walk[1] == walk[-2]:  # the way to the cycle and back
        walk = walk[1:-1]
    return walk[:-1]


def _path(links: Any, start: int, end: int) -> list[int]:
    from scipy.sparse.csgraph import breadth_first_order

    toward_end, path = breadth_first_order(links, end)[1], [start]
    while path[-1] != end:
        path.append(toward_end[path[-1]])
    return path
