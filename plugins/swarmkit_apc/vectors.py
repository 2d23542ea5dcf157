"""Vectorised kernels behind `apc`. Nothing here is particular to the paper."""

import numpy as np

from swarmkit.kernels import Floats, Integers, inlined, leaf
from swarmkit.kernels.vectors.blocks import distances_to_one, to_blocks
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    fma,
    lane,
    lowest_bit,
    mask_bits,
    select,
    sqrt,
)
from swarmkit_apc.shared.arrays import totals


@inlined
def truncated_gaussian(squares: Vector, cutoff: float) -> Vector:
    """exp(−squares), or 0 from the cutoff on.

    LLVM does not vectorise exp, so this is the 32nd power of the Taylor series of exp(−x/32).
    """
    series = fma(squares, -1 / 32**5 / 120, 1 / 32**4 / 24)
    for term in (-1 / 32**3 / 6, 1 / 32**2 / 2, -1 / 32, 1.0):
        series = fma(series, squares, term)
    series = select(squares < cutoff, series, 0)
    for _ in range(5):
        series = series * series
    return series


@leaf
def find_within(
    blocks: Floats, span: tuple[int, int], points: Floats, point: int, radius: float, out: Integers
) -> int:
    """Write to `out` the rows of `blocks` in a span that lie near a point. Returns how many."""
    count = 0
    for block in range(span[0] // LANES, (span[1] + LANES - 1) // LANES):
        near = mask_bits(distances_to_one(blocks, block, points, point) < radius**2)
        while near:
            row, near = block * LANES + lowest_bit(near), near & (near - 1)
            if span[0] <= row < span[1]:
                out[count], count = row, count + 1
    return count


@inlined
def set_row(blocks: Floats, row: int, values: Floats) -> None:
    for feature in range(len(values)):
        blocks[row // LANES, feature, row % LANES] = values[feature]


def mean_distances(points: Floats, weights: Floats, groups: Integers) -> Floats:
    """The mean distance between each two groups, over all pairs of their members."""
    order = np.argsort(groups, kind="stable")
    points, shares = points[order], (weights / totals(groups, weights)[groups])[order]
    means = np.zeros((groups.max() + 1,) * 2)
    _add_distances(points, to_blocks(points, np.float64), shares, groups[order], means)
    return means + means.T


@leaf
def _add_distances(
    points: Floats, blocks: Floats, shares: Floats, groups: Integers, means: Floats
) -> None:
    """Fill the upper triangle. The points are sorted by group."""
    for block in range(len(blocks)):
        first, stop = block * LANES, min(block * LANES + LANES, len(points))
        sums = broadcast(0, blocks)
        for point in range(stop - 1):
            sums = fma(sqrt(distances_to_one(blocks, block, points, point)), shares[point], sums)
            if groups[point] != groups[point + 1]:
                for other in range(max(first, point + 1), stop):
                    means[groups[point], groups[other]] += lane(sums, other - first) * shares[other]
                sums = broadcast(0, blocks)
