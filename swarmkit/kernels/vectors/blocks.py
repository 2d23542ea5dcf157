"""Rows stored as blocks, `[n / 32][d][32]`, so that one vector holds one feature of 32 rows."""

from typing import Any

import numpy as np

from swarmkit.kernels import Array, inlined, leaf
from swarmkit.kernels.arrays import aligned, readonly
from swarmkit.kernels.vectors.simd import LANES, Vector, broadcast, fma, load, minimum, select


def block_count(rows: int) -> int:
    """How many blocks hold that many rows."""
    return -(-rows // LANES)


def to_blocks(rows: Array, dtype: Any, origin: Array | None = None, scale: float = 1.0) -> Array:
    """`(rows - origin) * scale`, as blocks of `dtype`. Spare lanes repeat the last row."""
    count, features = rows.shape
    blocks = aligned((block_count(count), features, LANES), dtype)
    origin = np.zeros(features) if origin is None else np.array(origin, np.float64)
    fill_blocks(readonly(rows), origin, float(scale), blocks)
    return blocks


def padded(values: Array, dtype: Any) -> Array:
    """One value a row, such as weights, with zeros up to the end of the last block."""
    out = aligned((block_count(len(values)) * LANES,), dtype)
    out[: len(values)] = values
    out[len(values) :] = 0
    return out


@leaf
def fill_blocks(rows: Array, origin: Array, scale: float, blocks: Array) -> None:
    """The kernel of `to_blocks`."""
    for block in range(len(blocks)):
        for lane in range(LANES):
            row = min(block * LANES + lane, len(rows) - 1)
            for feature in range(rows.shape[1]):
                blocks[block, feature, lane] = (rows[row, feature] - origin[feature]) * scale


@inlined
def add_square(squares: Vector, gap: Vector) -> Vector:
    """`squares + gap²`, in one instruction where the CPU has it."""
    return fma(gap, gap, squares)


@inlined
def distances_to_one(blocks: Array, block: int, centers: Array, center: int) -> Vector:
    """The squared distances from a block's rows to `centers[center]`."""
    distances = broadcast(0, blocks)
    for feature in range(blocks.shape[1]):
        distances = add_square(distances, load(blocks, (block, feature)) - centers[center, feature])
    return distances


@inlined
def distances_to_four(
    blocks: Array, block: int, centers: Array, a: int, b: int, c: int, d: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """`distances_to_one` for four centres, which keeps the CPU's pipelines full."""
    to_a = to_b = to_c = to_d = broadcast(0, blocks)
    for feature in range(blocks.shape[1]):
        x = load(blocks, (block, feature))
        to_a = add_square(to_a, x - centers[a, feature])  # one gap at a time fits the registers
        to_b = add_square(to_b, x - centers[b, feature])
        to_c = add_square(to_c, x - centers[c, feature])
        to_d = add_square(to_d, x - centers[d, feature])
    return to_a, to_b, to_c, to_d


@inlined
def keep_least(best: Vector, label: Vector, cost: Vector, center: int) -> tuple[Vector, Vector]:
    """The running least cost and its centre, after seeing one more. A tie keeps the earlier."""
    return minimum(cost, best), select(cost < best, center, label)


@inlined
def nearest_in_block(blocks: Array, block: int, centers: Array) -> tuple[Vector, Vector]:
    """For a block's rows, the least squared distance to a centre, and that centre (int32).

    `centers` is (k, d), best of the blocks' dtype. Ties go to the lowest index.
    """
    best, label = broadcast(np.inf, blocks), broadcast(0, np.int32)
    fours = len(centers) // 4 * 4
    for j in range(0, fours, 4):
        a, b, c, d = distances_to_four(blocks, block, centers, j, j + 1, j + 2, j + 3)
        best, label = keep_least(best, label, a, j)
        best, label = keep_least(best, label, b, j + 1)
        best, label = keep_least(best, label, c, j + 2)
        best, label = keep_least(best, label, d, j + 3)
    for j in range(fours, len(centers)):
        best, label = keep_least(best, label, distances_to_one(blocks, block, centers, j), j)
    return best, label
