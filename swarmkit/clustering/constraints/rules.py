"""Counting what a partition breaks, and placing linked rows so that it breaks little.

Labels are float64 here, as in a candidate.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.kernels import inlined, layout, leaf
from swarmkit.kernels.minkowski import raised, reduced_distances
from swarmkit.kernels.vectors.blocks import to_blocks
from swarmkit.kernels.vectors.simd import LANES, store


class Rules(NamedTuple):
    min_size: int
    max_size: int
    linked_rows: Integers  # unit by unit
    unit_starts: Integers
    must_link_starts: Integers  # for each row
    must_links: Integers
    cannot_link_starts: Integers
    cannot_links: Integers


RULES = layout(
    Rules, min_size=int64, max_size=int64, **dict.fromkeys(Rules._fields[2:], int64[::1])
)


@inlined
def size_violation(rules: Rules, size: int) -> int:
    return max(rules.min_size - size, 0) + max(size - rules.max_size, 0)


@inlined
def broken_links(rules: Rules, labels: Floats, row: int, label: float) -> int:
    """How many of a row's links it would break with this label."""
    broken = 0
    for at in range(rules.must_link_starts[row], rules.must_link_starts[row + 1]):
        broken += rules.must_links[at] != row and labels[rules.must_links[at]] != label
    for at in range(rules.cannot_link_starts[row], rules.cannot_link_starts[row + 1]):
        broken += labels[rules.cannot_links[at]] == label
    return broken


@inlined
def violation_given_sizes(rules: Rules, labels: Floats, sizes: Integers) -> float:
    """`violation`, reading only the labels of linked rows."""
    total = 0.0
    for size in sizes:
        total += size_violation(rules, size)
    for row in rules.linked_rows:
        total += broken_links(rules, labels, row, labels[row]) / 2  # seen from both ends
    return total


@leaf
def violation(rules: Rules, labels: Floats, sizes: Integers) -> float:
    """The rows by which clusters are too small or large, plus the broken links. Fills `sizes`."""
    for cluster in range(len(sizes)):
        sizes[cluster] = 0
    for label in labels:
        sizes[min(max(int(label + 0.5), 0), len(sizes) - 1)] += 1
    return violation_given_sizes(rules, labels, sizes)


class Placement(NamedTuple):
    """The linked rows, and room to place them."""

    blocks: Floats
    weights: Floats
    r: float
    exponent: float
    costs: Floats  # [k][linked row], before weighting
    conflicts: Integers  # [k]
    labels: Floats  # of all rows, though only those of linked rows are written

    @classmethod
    def of(
        cls, rules: Rules, data: Array, weights: Floats | None, k: int, r: float, exponent: float
    ) -> "Placement":
        rows = rules.linked_rows
        blocks = to_blocks(data[rows], np.float64)
        # The least weight still takes a row to its nearest centre.
        shares = np.ones(len(rows)) if weights is None else np.maximum(weights[rows], 1e-150)
        scratch = np.empty((k, len(blocks) * LANES)), np.empty(k, np.int64), np.empty(len(data))
        return cls(blocks, shares, float(r), exponent, *scratch)


PLACEMENT = layout(
    Placement,
    blocks=float64[:, :, ::1],
    weights=float64[::1],
    r=float64,
    exponent=float64,
    costs=float64[:, ::1],
    conflicts=int64[::1],
    labels=float64[::1],
)


@leaf
def place_units(rules: Rules, placement: Placement, centers: Floats, sizes: Integers) -> float:
    """Give each unit in turn the cheapest centre among those that break the fewest cannot-links.

    Adds the rows to `sizes`, and returns their cost.
    """
    blocks, weights, r, exponent, costs, conflicts, labels = placement
    for block in range(len(blocks)):
        for center in range(len(centers)):
            distance = reduced_distances(blocks, block, centers, center, r)
            store(costs, (center, block * LANES), raised(distance, exponent))
    for row in rules.linked_rows:
        labels[row] = -1
    total = 0.0
    for unit in range(len(rules.unit_starts) - 1):
        start, stop = rules.unit_starts[unit], rules.unit_starts[unit + 1]
        _count_conflicts(rules, labels, start, stop, conflicts)
        chosen, least = 0, math.inf
        for center in range(len(centers)):
            cost = 0.0
            for at in range(start, stop):
                cost += weights[at] * costs[center, at]
            if conflicts[center] < conflicts[chosen] or (
                conflicts[center] == conflicts[chosen] and cost < least
            ):
                chosen, least = center, cost
        for at in range(start, stop):
            labels[rules.linked_rows[at]] = chosen
        sizes[chosen] += stop - start
        total += least
    return total


@inlined
def _count_conflicts(
    rules: Rules, labels: Floats, start: int, stop: int, conflicts: Integers
) -> None:
    for center in range(len(conflicts)):
        conflicts[center] = 0
    for row in rules.linked_rows[start:stop]:
        for other in rules.cannot_links[
            rules.cannot_link_starts[row] : rules.cannot_link_starts[row + 1]
        ]:
            if labels[other] >= 0:
                conflicts[int(labels[other])] += 1
