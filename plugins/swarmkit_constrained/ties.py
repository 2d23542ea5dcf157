"""Placing the linked units, which a flow cannot: they differ in size, and some must stay apart.

A placing is feasible if no enemies meet and the free rows can make up the clusters' sizes. The
flow's prices stand for what a unit's move costs those free rows.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, Stream, below, inlined, kernel, leaf, uniform

_ROUNDS = 600
_FIRST_FINE, _GROWTH, _LAST_FINE = 0.002, 1.2, 1e9  # so that the cheapest cures come first
_ROUNDING = 1e-12


class Ties(NamedTuple):
    sizes: Integers  # of the linked units, which come first among the units
    starts: Integers
    enemies: Integers
    min_size: int
    max_size: int
    free: int  # rows in no link
    loads: Integers  # [cluster]: its linked rows


class Fines(NamedTuple):
    """In units of a typical row's cost."""

    meeting: Floats  # for each entry of `enemies`
    excess: Floats  # [cluster], for each row
    shortage: Floats  # likewise
    bills: Floats  # [cluster]: scratch


@inlined
def _lack(ties: Ties, load: int) -> int:
    return max(ties.min_size - load, 0)


@inlined
def _excess(ties: Ties, load: int) -> int:
    return max(load - ties.max_size, 0)


@leaf
def _weigh(ties: Ties, labels: Array) -> int:
    """Fill `loads`. Returns the free rows left over once every cluster has its least size."""
    for cluster in range(len(ties.loads)):
        ties.loads[cluster] = 0
    for unit in range(len(ties.sizes)):
        ties.loads[labels[unit]] += ties.sizes[unit]
    spare = ties.free
    for load in ties.loads:
        spare -= _lack(ties, load)
    return spare


@inlined
def _spare_change(ties: Ties, source: int, target: int, size: int) -> int:
    before = _lack(ties, ties.loads[source]) + _lack(ties, ties.loads[target])
    return before - _lack(ties, ties.loads[source] - size) - _lack(ties, ties.loads[target] + size)


@kernel
def repair(ties: Ties, costs: Floats, prices: Floats, labels: Array, rng: Stream) -> bool:
    """Raise the fines on what is broken until nothing is (Morris's breakout). False if in vain."""
    count, k, typical = len(ties.sizes), len(prices), 0.0
    for unit in range(count):
        typical += costs[unit, below(rng, k)] / (count * ties.sizes[unit])
    fines = Fines(np.zeros(len(ties.enemies)), np.zeros(k), np.zeros(k), np.zeros(k))
    troubled, scale = np.zeros(count, np.bool_), 1 / max(typical, 1e-290)
    fine = _FIRST_FINE
    for _ in range(_ROUNDS):
        if not _raise_fines(ties, fines, fine, labels, troubled, rng):
            return True
        first = below(rng, count)
        for turn in range(count):
            unit = (first + turn) % count
            if troubled[unit]:
                for cluster in range(k):
                    cost = costs[unit, cluster] + ties.sizes[unit] * prices[cluster]
                    fines.bills[cluster] = cost * scale
                _move_to_cheapest(ties, fines, fine, labels, unit)
        fine = min(fine * _GROWTH, _LAST_FINE)
    return False


@leaf
def _raise_fines(
    ties: Ties, fines: Fines, fine: float, labels: Array, troubled: Array, rng: Stream
) -> bool:
    """Marks the units that could mend something, and says whether there is any."""
    short = _weigh(ties, labels) < 0
    for cluster in range(len(ties.loads)):
        if _excess(ties, ties.loads[cluster]):
            fines.excess[cluster] += fine * uniform(rng)
        if short and _lack(ties, ties.loads[cluster]):
            fines.shortage[cluster] += fine * uniform(rng)
    broken = False
    for unit in range(len(ties.sizes)):
        troubled[unit] = short or ties.loads[labels[unit]] > ties.max_size
        for at in range(ties.starts[unit], ties.starts[unit + 1]):
            if labels[ties.enemies[at]] == labels[unit]:
                troubled[unit] = True
                fines.meeting[at] += fine * uniform(rng)
        broken |= troubled[unit]
    return broken


@leaf
def _move_to_cheapest(ties: Ties, fines: Fines, fine: float, labels: Array, unit: int) -> None:
    """`bills` comes with the unit's costs. Any breach adds `fine`, and what it has run up."""
    size, bills, best = ties.sizes[unit], fines.bills, labels[unit]
    ties.loads[best] -= size
    for cluster, load in enumerate(ties.loads):
        excess = _excess(ties, load + size) - _excess(ties, load)
        relief = _lack(ties, load) - _lack(ties, load + size)
        bills[cluster] += (fine + fines.excess[cluster]) * excess - fines.shortage[cluster] * relief
    for at in range(ties.starts[unit], ties.starts[unit + 1]):
        bills[labels[ties.enemies[at]]] += fine + fines.meeting[at]
    for cluster in range(len(bills)):
        best = cluster if bills[cluster] < bills[best] else best
    labels[unit] = best
    ties.loads[best] += size


@kernel
def improve(ties: Ties, costs: Floats, prices: Floats, labels: Array) -> bool:
    """Swap Kempe chains where that gains and fits. A unit with no enemy there moves alone."""
    count, spare, moved = len(ties.sizes), _weigh(ties, labels), False
    chain, marks = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for target in range(len(prices)):
        for unit in range(count):
            source = labels[unit]
            toll, mark = prices[target] - prices[source], 1 + target * len(prices) + source
            if (
                marks[unit] == mark
                or costs[unit, target] + ties.sizes[unit] * toll >= costs[unit, source]
            ):
                continue
            length = _trace_chain(ties, labels, unit, target, chain, marks, mark)
            before, after, size = 0.0, 0.0, 0
            for member in chain[:length]:
                before += costs[member, labels[member]]
                after += costs[member, source + target - labels[member]]
                size += ties.sizes[member] if labels[member] == source else -ties.sizes[member]
            fits = max(ties.loads[source] - size, ties.loads[target] + size) <= ties.max_size
            left = spare + _spare_change(ties, source, target, size)
            if fits and left >= 0 and after + size * toll < before * (1 - _ROUNDING):
                for member in chain[:length]:
                    labels[member] = source + target - labels[member]
                ties.loads[source] -= size
                ties.loads[target] += size
                spare, moved = left, True
    return moved


@leaf
def _trace_chain(
    ties: Ties, labels: Array, unit: int, target: int, chain: Integers, marks: Integers, mark: int
) -> int:
    """The unit, its enemies in `target`, their enemies in its own cluster, and so on."""
    source, done, length = labels[unit], 0, 1
    chain[0], marks[unit] = unit, mark
    while done < length:
        member = chain[done]
        for enemy in ties.enemies[ties.starts[member] : ties.starts[member + 1]]:
            if marks[enemy] != mark and labels[enemy] == source + target - labels[member]:
                chain[length], marks[enemy] = enemy, mark
                length += 1
        done += 1
    return length
