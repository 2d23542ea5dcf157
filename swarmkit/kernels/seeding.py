"""Starting centres, and rows drawn in proportion to what they cost."""

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, leaf, linked, uniform
from swarmkit.kernels.table import Table
from swarmkit.kernels.vectors.blocks import distances_to_four, distances_to_one
from swarmkit.kernels.vectors.simd import LANES, broadcast, fma, load, minimum, store, total

_MOST_MISSES = 3  # draws in a row that save too little, and one more for every 16 centres


def plus_plus(table: Table, k: int, rng: Stream, rounds: int = 1) -> tuple[Array, float]:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): each centre is the best of 4 × `rounds`.

    Returns k of the table's rows, by their positions, and the SSE about them in the table's units.
    """
    positions, totals = np.empty(k, np.intp), np.empty(len(table.blocks))
    _seed(table, rng, table.rows[:0], rounds, 0.0, _far_distances(table), totals, positions)
    return positions, totals[-1]


def further_seeds(table: Table, centers: Floats, most: int, least: float, rng: Stream) -> Array:
    """The positions of up to `most` rows where further centres would each save `least`."""
    positions, totals = np.empty(most, np.intp), np.empty(len(table.blocks))
    given = centers.astype(table.rows.dtype)
    return positions[: _seed(table, rng, given, 1, least, _far_distances(table), totals, positions)]


def _far_distances(table: Table) -> Array:
    """For each row, a squared distance that no centre within the table's range exceeds."""
    return np.full_like(table.weights, 4 * table.rows.shape[1])


@leaf
def _seed(
    table: Table,
    rng: Stream,
    given: Array,
    rounds: int,
    least: float,
    distances: Array,
    totals: Floats,
    positions: Array,
) -> int:
    for center in range(len(given)):
        _add_center(table, given, center, distances)
    accumulate(table.weights, distances, totals)
    count = misses = 0
    while count < len(positions) and misses < _MOST_MISSES + len(given) // 16:
        chosen, most = 0, -1.0
        for _ in range(rounds):
            row, saving = best_of_four(table, rng, distances, totals)
            if saving > most:
                chosen, most = row, saving
        misses = misses + 1 if most < least else 0
        if not misses:
            positions[count] = chosen
            count += 1
            _add_center(table, table.rows, chosen, distances)
            accumulate(table.weights, distances, totals)
    return count


@linked
@leaf
def _add_center(table: Table, centers: Array, center: int, distances: Array) -> None:
    """Lower the rows' distances to those from one more centre."""
    for block in range(len(table.blocks)):
        to_center = distances_to_one(table.blocks, block, centers, center)
        store(distances, block * LANES, minimum(to_center, load(distances, block * LANES)))


@linked
@leaf
def accumulate(weights: Array, costs: Array, totals: Floats) -> None:
    """The running total of weight × cost at the end of each block, for `draw`."""
    running = 0.0
    for block in range(len(totals)):
        running += total(load(costs, block * LANES) * load(weights, block * LANES))
        totals[block] = running


@linked
@leaf
def draw(weights: Array, rng: Stream, costs: Array, totals: Floats) -> int:
    """A row, with a chance in proportion to weight × cost."""
    left, block, size = uniform(rng) * totals[-1], 0, len(totals)
    while size > 1:
        half = size // 2
        block += half * (totals[block + half - 1] <= left)
        size -= half
    left -= totals[block - 1] if block else 0.0
    chosen = block * LANES
    for row in range(block * LANES, block * LANES + LANES):
        share = costs[row] * weights[row]
        chosen = row if (share > 0) & (left >= 0) else chosen
        left -= share
    return chosen


@linked
@leaf
def best_of_four(table: Table, rng: Stream, costs: Array, totals: Floats) -> tuple[int, float]:
    """Of four drawn rows, the one where a new centre would save most, and that saving."""
    a, b = draw(table.weights, rng, costs, totals), draw(table.weights, rng, costs, totals)
    c, d = draw(table.weights, rng, costs, totals), draw(table.weights, rng, costs, totals)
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
    return chosen, -change
