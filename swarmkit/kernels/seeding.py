"""Starting centres, and rows drawn in proportion to what they cost."""

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, leaf, uniform
from swarmkit.kernels.blocks import distances_to_four, distances_to_one
from swarmkit.kernels.simd import LANES, broadcast, fma, load, minimum, store, total
from swarmkit.kernels.table import Table


def plus_plus(table: Table, k: int, rng: Stream) -> tuple[Array, float]:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): the best of four draws for each centre.

    Returns k of the table's rows, by their places, and the SSE about them in the table's units.
    """
    places, distances = np.empty(k, np.intp), np.ones_like(table.weights)
    return places, _plus_plus(table, rng, distances, np.empty(len(table.blocks)), places)


@leaf
def _plus_plus(table: Table, rng: Stream, distances: Array, totals: Floats, places: Array) -> float:
    accumulate(table, distances, totals)
    for center in range(len(places)):
        if center:
            places[center] = best_of_four(table, rng, distances, totals)
        else:
            places[center] = draw(table, rng, distances, totals)
        for block in range(len(table.blocks)):
            to_row = distances_to_one(table.blocks, block, table.rows, places[center])
            known = load(distances, block * LANES) if center else to_row
            store(distances, block * LANES, minimum(to_row, known))
        accumulate(table, distances, totals)
    return totals[-1]


@leaf
def accumulate(table: Table, costs: Array, totals: Floats) -> None:
    """The running total of weight × cost at the end of each block, for `draw`."""
    running = 0.0
    for block in range(len(totals)):
        running += total(load(costs, block * LANES) * load(table.weights, block * LANES))
        totals[block] = running


@leaf
def draw(table: Table, rng: Stream, costs: Array, totals: Floats) -> int:
    """A row, with a chance in proportion to weight × cost."""
    left, block, size = uniform(rng) * totals[-1], 0, len(totals)
    while size > 1:
        half = size // 2
        block += half * (totals[block + half - 1] <= left)
        size -= half
    left -= totals[block - 1] if block else 0.0
    chosen = block * LANES
    for row in range(block * LANES, block * LANES + LANES):
        share = costs[row] * table.weights[row]
        chosen = row if (share > 0) & (left >= 0) else chosen
        left -= share
    return chosen


@leaf
def best_of_four(table: Table, rng: Stream, costs: Array, totals: Floats) -> int:
    """Of four drawn rows, the one where a new centre would save most."""
    a, b = draw(table, rng, costs, totals), draw(table, rng, costs, totals)
    c, d = draw(table, rng, costs, totals), draw(table, rng, costs, totals)
    with_a = with_b = with_c = with_d = broadcast(0, costs)
    for block in range(len(table.blocks)):
        now, weights = load(costs, block * LANES), load(table.weights, block * LANES)
        to_a, to_b, to_c, to_d = distances_to_four(table.blocks, block, table.rows, a, b, c, d)
        with_a = fma(minimum(to_a - now, 0), weights, with_a)
        with_b = fma(minimum(to_b - now, 0), weights, with_b)
        with_c = fma(minimum(to_c - now, 0), weights, with_c)
        with_d = fma(minimum(to_d - now, 0), weights, with_d)
    chosen, change = a, total(with_a)
    for row, other in (b, total(with_b)), (c, total(with_c)), (d, total(with_d)):
        if other < change:
            chosen, change = row, other
    return chosen
