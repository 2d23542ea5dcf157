"""Exact nearest neighbours, found for a block of 32 near points at a time.

SciPy's k-d tree only orders the points: its own query is several times slower for 32 neighbours.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Array, Floats, Integers, inlined, kernel, spans, spread
from swarmkit.kernels.arrays import aligned
from swarmkit.kernels.vectors.blocks import distances_to_four, to_blocks
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    fma,
    load,
    mask_bits,
    maximum,
    minimum,
    reinterpret,
    store,
)

# A neighbour's number replaces the last bits of its squared distance, so that sorting the
# distances sorts the numbers too, and a tie goes to the earlier point.
_NUMBER_BITS = 2**24 - 1
_BLOCKS_PER_JOB = 64


class SortedPoints(NamedTuple):
    """Points in an order that keeps near ones together, and the box around each 32 of them."""

    numbers: Integers
    points: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, points: Array) -> "SortedPoints":
        tree = KDTree(points, leafsize=LANES // 2, balanced_tree=False, compact_nodes=False)
        points, starts = points.take(tree.indices, axis=0), np.arange(0, len(points), LANES)
        boxes = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        return cls(tree.indices, points, *boxes)


@inlined
def distances_to_box(blocks: Array, block: int, others: SortedPoints, box: int) -> Vector:
    """The least squared distances that a block's points can have to those in a box."""
    squares = broadcast(0, blocks)
    for feature in range(blocks.shape[1]):
        x = load(blocks, (block, feature))
        gap = x - minimum(maximum(x, others.lows[box, feature]), others.highs[box, feature])
        squares = fma(gap, gap, squares)
    return squares


def nearest_neighbors(points: Floats, count: int, threads: int) -> tuple[Integers, Floats]:
    """For each of the distinct points, its `count` nearest others and their squared distances."""
    others = SortedPoints.of(points)
    blocks = to_blocks(others.points, np.float64)
    neighbors, squares = np.empty((len(points), count), np.intp), np.empty((len(points), count))

    def search(span: tuple[int, int]) -> None:
        _search(others, blocks, span, aligned((count + 1, LANES), np.float64), neighbors, squares)

    spread(search, spans(len(blocks), _BLOCKS_PER_JOB), threads)
    return neighbors, np.maximum(squares, max(1e-200 * squares.max(), 1e-300), out=squares)


@kernel
def _search(
    others: SortedPoints,
    blocks: Floats,
    span: tuple[int, int],
    nearest: Floats,
    neighbors: Integers,
    squares: Floats,
) -> None:
    """`nearest` is scratch: in each lane, a point itself and then its nearest so far."""
    count = neighbors.shape[1]
    keys = nearest.view(np.int64)
    for block in range(*span):
        for rank in range(count + 1):
            store(nearest, rank, broadcast(np.inf, nearest))
        for turn in range(2 * max(block + 1, len(blocks) - block)):
            box = block - (turn + 1) // 2 if turn % 2 else block + turn // 2  # outward
            if 0 <= box < len(blocks) and mask_bits(
                distances_to_box(blocks, block, others, box) <= load(nearest, count)
            ):
                _insert_box(blocks, block, others, box, nearest)
        for lane, point in enumerate(others.numbers[block * LANES : (block + 1) * LANES]):
            for rank in range(count):
                neighbors[point, rank] = keys[rank + 1, lane] & _NUMBER_BITS
                keys[rank + 1, lane] &= ~_NUMBER_BITS
                squares[point, rank] = nearest[rank + 1, lane]


@inlined
def _insert_box(
    blocks: Floats, block: int, others: SortedPoints, box: int, nearest: Floats
) -> None:
    """Insert a box's points, four at a time, in every lane of `nearest`. The farthest fall off."""
    last = min((box + 1) * LANES, len(others.points)) - 1
    for i in range(box * LANES, last + 1, 4):
        a, b, c, d = distances_to_four(
            blocks, block, others.points, i, min(i + 1, last), min(i + 2, last), min(i + 3, last)
        )
        a, b = _numbered(a, others, i), _numbered(b, others, i + 1)
        c, d = _numbered(c, others, i + 2), _numbered(d, others, i + 3)
        first, least = len(nearest), minimum(minimum(a, b), minimum(c, d))
        while first and mask_bits(least < load(nearest, first - 1)):
            first -= 1
        for rank in range(first, len(nearest)):
            here = load(nearest, rank)
            here, a = minimum(here, a), maximum(here, a)
            here, b = minimum(here, b), maximum(here, b)
            here, c = minimum(here, c), maximum(here, c)
            here, d = minimum(here, d), maximum(here, d)
            store(nearest, rank, here)


@inlined
def _numbered(squares: Vector, others: SortedPoints, place: int) -> Vector:
    if place >= len(others.numbers):
        return broadcast(np.inf, squares)
    return reinterpret(
        reinterpret(squares, np.int64) & ~_NUMBER_BITS | others.numbers[place], squares
    )
