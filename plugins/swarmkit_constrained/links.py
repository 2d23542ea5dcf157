"""Assigning the linked units, which a flow cannot: they differ in size, and some must stay apart.

A unit is a group of must-linked rows. Their labels are feasible if no cannot-link is broken and the
free rows can make up the clusters' sizes. The flow's duals stand for what a unit's move costs
those free rows.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, Stream, below, inlined, kernel, leaf, uniform
from swarmkit_constrained import tuning

_ROUNDING = 1e-12


class Links(NamedTuple):
    sizes: Integers  # of the linked units, which come first among the units
    starts: Integers  # [unit]: where its entries in `cannot_link` begin
    cannot_link: Integers
    min_size: int
    max_size: int
    free: int  # rows in no link
    loads: Integers  # [cluster]: its linked rows


class Penalties(NamedTuple):
    """In units of a typical row's cost."""

    conflict: Floats  # for each entry of `cannot_link`
    excess: Floats  # [cluster], for each row
    shortage: Floats  # likewise
    totals: Floats  # [cluster]: scratch


@inlined
def _shortage(links: Links, load: int) -> int:
    return max(links.min_size - load, 0)


@inlined
def _excess(links: Links, load: int) -> int:
    return max(load - links.max_size, 0)


@leaf
def _count_loads(links: Links, labels: Array) -> int:
    """Fill `loads`. Returns the free rows left over once every cluster has its least size."""
    for cluster in range(len(links.loads)):
        links.loads[cluster] = 0
    for unit in range(len(links.sizes)):
        links.loads[labels[unit]] += links.sizes[unit]
    spare = links.free
    for load in links.loads:
        spare -= _shortage(links, load)
    return spare


@inlined
def _spare_change(links: Links, source: int, target: int, size: int) -> int:
    before = _shortage(links, links.loads[source]) + _shortage(links, links.loads[target])
    return (
        before
        - _shortage(links, links.loads[source] - size)
        - _shortage(links, links.loads[target] + size)
    )


@kernel
def repair(links: Links, costs: Floats, duals: Floats, labels: Array, rng: Stream) -> bool:
    """Raise the penalties of violations until none is left (Morris's breakout), or return False."""
    count, k, typical = len(links.sizes), len(duals), 0.0
    for unit in range(count):
        typical += costs[unit, below(rng, k)] / (count * links.sizes[unit])
    penalties = Penalties(np.zeros(len(links.cannot_link)), np.zeros(k), np.zeros(k), np.zeros(k))
    violating, scale = np.zeros(count, np.bool_), 1 / max(typical, 1e-290)
    penalty = tuning.FIRST_PENALTY
    for _ in range(tuning.REPAIR_ROUNDS):
        if not _raise_penalties(links, penalties, penalty, labels, violating, rng):
            return True
        first = below(rng, count)
        for turn in range(count):
            unit = (first + turn) % count
            if violating[unit]:
                for cluster in range(k):
                    cost = costs[unit, cluster] + links.sizes[unit] * duals[cluster]
                    penalties.totals[cluster] = cost * scale
                _move_to_cheapest(links, penalties, penalty, labels, unit)
        penalty = min(penalty * tuning.PENALTY_GROWTH, tuning.LAST_PENALTY)
    return False


@leaf
def _raise_penalties(
    links: Links, penalties: Penalties, penalty: float, labels: Array, violating: Array, rng: Stream
) -> bool:
    """Marks the units that could repair something, and says whether there is any."""
    short = _count_loads(links, labels) < 0
    for cluster in range(len(links.loads)):
        if _excess(links, links.loads[cluster]):
            penalties.excess[cluster] += penalty * uniform(rng)
        if short and _shortage(links, links.loads[cluster]):
            penalties.shortage[cluster] += penalty * uniform(rng)
    broken = False
    for unit in range(len(links.sizes)):
        violating[unit] = short or links.loads[labels[unit]] > links.max_size
        for at in range(links.starts[unit], links.starts[unit + 1]):
            if labels[links.cannot_link[at]] == labels[unit]:
                violating[unit] = True
                penalties.conflict[at] += penalty * uniform(rng)
        broken |= violating[unit]
    return broken


@leaf
def _move_to_cheapest(
    links: Links, penalties: Penalties, penalty: float, labels: Array, unit: int
) -> None:
    """`totals` comes with the unit's costs. A violation adds `penalty`, and its past penalties."""
    size, totals, best = links.sizes[unit], penalties.totals, labels[unit]
    links.loads[best] -= size
    for cluster, load in enumerate(links.loads):
        excess = _excess(links, load + size) - _excess(links, load)
        relief = _shortage(links, load) - _shortage(links, load + size)
        totals[cluster] += (penalty + penalties.excess[cluster]) * excess
        totals[cluster] -= penalties.shortage[cluster] * relief
    for at in range(links.starts[unit], links.starts[unit + 1]):
        totals[labels[links.cannot_link[at]]] += penalty + penalties.conflict[at]
    for cluster in range(len(totals)):
        best = cluster if totals[cluster] < totals[best] else best
    labels[unit] = best
    links.loads[best] += size


@kernel
def improve(links: Links, costs: Floats, duals: Floats, labels: Array) -> bool:
    """Swap Kempe chains where that gains and fits. A chain may be a single unit."""
    count, spare, moved = len(links.sizes), _count_loads(links, labels), False
    chain, marks = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for target in range(len(duals)):
        for unit in range(count):
            source = labels[unit]
            dual_change, mark = duals[target] - duals[source], 1 + target * len(duals) + source
            if (
                marks[unit] == mark
                or costs[unit, target] + links.sizes[unit] * dual_change >= costs[unit, source]
            ):
                continue
            length = _trace_chain(links, labels, unit, target, chain, marks, mark)
            before, after, size = 0.0, 0.0, 0
            for member in chain[:length]:
                before += costs[member, labels[member]]
                after += costs[member, source + target - labels[member]]
                size += links.sizes[member] if labels[member] == source else -links.sizes[member]
            fits = max(links.loads[source] - size, links.loads[target] + size) <= links.max_size
            left = spare + _spare_change(links, source, target, size)
            if fits and left >= 0 and after + size * dual_change < before * (1 - _ROUNDING):
                for member in chain[:length]:
                    labels[member] = source + target - labels[member]
                links.loads[source] -= size
                links.loads[target] += size
                spare, moved = left, True
    return moved


@leaf
def _trace_chain(
    links: Links, labels: Array, unit: int, target: int, chain: Integers, marks: Integers, mark: int
) -> int:
    """The unit, those in `target` that it cannot link with, theirs in its cluster, and so on."""
    source, done, length = labels[unit], 0, 1
    chain[0], marks[unit] = unit, mark
    while done < length:
        member = chain[done]
        for neighbor in links.cannot_link[links.starts[member] : links.starts[member + 1]]:
            if marks[neighbor] != mark and labels[neighbor] == source + target - labels[member]:
                chain[length], marks[neighbor] = neighbor, mark
                length += 1
        done += 1
    return length
