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


def require_possible(wanted: ClusterConstraints, k: int | None, weights: Floats | None) -> None:
    if k is None:
        raise ValueError("size limits and links need k, the number of clusters")
    _check_sizes(wanted, k)
    if wanted.capacity is not None:
        _check_capacity(wanted, wanted.capacity)
    if wanted.linked:
        _check_contradictions(wanted)
        _check_units(wanted, k, weights)
        _check_enemies(wanted, k)


def _check_sizes(wanted: ClusterConstraints, k: int) -> None:
    count, least, most = wanted.count, wanted.min_size, wanted.max_size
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


def _check_capacity(wanted: ClusterConstraints, capacity: Floats) -> None:
    demands, limits = wanted.demands, wanted.most_loads
    if demands.sum() > limits.sum():
        raise ValueError(
            f"the rows weigh {demands.sum():,.10g} in all, but the capacities of the "
            f"{len(limits)} clusters add up to only {capacity.sum():,.10g}"
        )
    beyond = f"more than the largest capacity, {capacity.max():,.10g}"
    if demands.max() > limits.max():
        raise Conflict(f"row {{}} weighs {demands.max():,.10g}, {beyond}", [demands.argmax()])
    for unit in np.flatnonzero(np.bincount(wanted.units + 1, demands)[1:] > limits.max()):
        rows = np.flatnonzero(wanted.units == unit)
        together = f"{demands[rows].sum():,.10g}"
        raise Conflict(f"must_link joins rows {{}}, which weigh {together}, {beyond}", rows)
    # A cluster holds no more of the m heaviest rows than its capacity over the least of them.
    heaviest = np.sort(demands[demands > 0])[::-1]
    counts = np.unique(np.append(np.arange(_MOST_HEAVY) + 1, len(heaviest)).clip(1, len(heaviest)))
    places = np.floor(limits / heaviest[counts - 1, np.newaxis]).sum(axis=1)
    for count, room in zip(counts[places < counts], places[places < counts], strict=True):
        raise ValueError(
            f"{count:,} rows weigh {heaviest[count - 1]:,.10g} or more, but the capacities of the "
            f"{len(limits)} clusters have room for only {room:,.0f} such rows"
        )
    lightest = np.sort(demands)[: wanted.min_size].sum()
    if lightest > limits.min():
        raise ValueError(
            f"any min_size = {wanted.min_size} rows weigh {lightest:,.10g} or more, "
            f"but a cluster has the capacity {capacity.min():,.10g}"
        )


def _check_contradictions(wanted: ClusterConstraints) -> None:
    firsts, seconds = wanted.units[wanted.cannot_link].T
    for a, b in wanted.cannot_link[firsts == seconds]:
        if a == b:
            raise Conflict("cannot_link pairs row {} with itself", [a])
        raise Conflict(
            "must_link joins rows {}, but cannot_link keeps the first from the last",
            _path(graph(wanted.must_link, wanted.count), a, b),
        )


def _check_units(wanted: ClusterConstraints, k: int, weights: Floats | None) -> None:
    units, sizes = wanted.units, wanted.unit_sizes
    largest, left = np.flatnonzero(units == sizes.argmax()), wanted.count - sizes.max()
    joined = f"must_link joins {len(largest)} rows ({{}})"
    if len(largest) > wanted.max_size:
        raise Conflict(f"{joined}, more than max_size = {wanted.max_size}", largest)
    if left < (needed := (k - 1) * max(wanted.min_size, 1)):
        raise Conflict(f"{joined}, leaving {left} where the other clusters need {needed}", largest)
    weighty = units if weights is None else units[weights > 0]
    if (pieces := np.count_nonzero(weighty < 0) + len(np.unique(weighty[weighty >= 0]))) < k:
        raise ValueError(f"must_link joins the rows into {pieces} groups, fewer than k = {k}")
    if len(halves := np.flatnonzero(2 * sizes > wanted.max_size)) > k:
        raise Conflict(
            f"must_link makes {len(halves)} groups (those of rows {{}}) of which no two fit in "
            f"max_size = {wanted.max_size}, but k = {k}",
            np.sort(_first_rows(wanted)[halves]),
        )


def _check_enemies(wanted: ClusterConstraints, k: int) -> None:
    through = ", with the rows that must_link joins to them," * bool(len(wanted.must_link))
    if clique := _clique(*wanted.enemies, k + 1):
        raise Conflict(
            f"cannot_link keeps rows {{}}{through} all apart, which takes {k + 1} clusters, "
            f"but k = {k}",
            np.sort(_first_rows(wanted)[clique]),
        )
    if k == 2 and len(ring := _odd_ring(wanted.units[wanted.cannot_link], len(wanted.unit_sizes))):
        raise Conflict(
            f"cannot_link puts rows {{}}{through} in a ring of odd length, which takes 3 clusters, "
            "but k = 2",
            _first_rows(wanted)[ring],
        )


def _first_rows(wanted: ClusterConstraints) -> Integers:
    return wanted.rules.linked_rows[wanted.rules.unit_starts[:-1]]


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


def _odd_ring(pairs: Integers, count: int) -> Sequence[int]:
    """Where every link crosses between two copies of the graph, only an odd ring joins twins."""
    from scipy.sparse.csgraph import connected_components

    double = graph(
        np.concatenate((pairs + np.array([0, count]), pairs + np.array([count, 0]))), 2 * count
    )
    upper, lower = connected_components(double)[1].reshape(2, count)
    for start in np.flatnonzero(upper == lower).tolist():
        walk = [node % count for node in _path(double, start, start + count)]
        while walk[1] == walk[-2]:  # the way to the ring and back
            walk = walk[1:-1]
        return walk[:-1]
    return []


def _path(links: Any, start: int, end: int) -> list[int]:
    from scipy.sparse.csgraph import breadth_first_order

    toward_end, path = breadth_first_order(links, end)[1], [start]
    while path[-1] != end:
        path.append(toward_end[path[-1]])
    return path
