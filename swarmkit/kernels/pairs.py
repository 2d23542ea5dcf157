"""The distances between two sets of rows, taken from differences so that no digits are lost."""

from typing import Any

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf, spans, spread
from swarmkit.kernels.arrays import readonly
from swarmkit.kernels.vectors.blocks import distances_to_four, to_blocks
from swarmkit.kernels.vectors.simd import LANES, Vector, broadcast, cast, load, sqrt, store_within

_PIECE = 2**16  # values of the rows that stay in the cache while all points go by


def euclidean_distances(
    rows: Array, points: Array, dtype: Any, threads: int = 1, *, fused: bool = True
) -> Array:
    """The distance from each row to each point, computed in float64 and kept as `dtype`.

    Unless `fused`, each square is rounded before it is added. That is slower, but gives the
    last bit of SciPy's `cdist`, for work in which ties matter.
    """
    blocks, distances = to_blocks(points, np.float64), np.empty((len(rows), len(points)), dtype)

    def measure(span: tuple[int, int]) -> None:
        _measure(readonly(rows[slice(*span)]), blocks, distances[slice(*span)], fused)

    spread(measure, spans(len(rows), max(LANES, _PIECE // rows.shape[1])), threads)
    return distances


@leaf
def _measure(rows: Array, blocks: Floats, distances: Array, fused: bool) -> None:
    last = len(rows) - 1
    for block in range(len(blocks)):
        for row in range(0, len(rows), 4):
            four = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
            if fused:
                squares = distances_to_four(blocks, block, rows, *four)
            else:
                squares = _rounded_squares(blocks, block, rows, four)
            for place in range(4):
                lengths = cast(sqrt(squares[place]), distances)
                store_within(distances[four[place]], block * LANES, lengths)


@inlined
def _rounded_squares(
    blocks: Floats, block: int, rows: Array, four: tuple[int, ...]
) -> tuple[Vector, Vector, Vector, Vector]:
    to_a = to_b = to_c = to_d = broadcast(0, blocks)
    for feature in range(blocks.shape[1]):
        x = load(blocks, (block, feature))
        a, b = x - rows[four[0], feature], x - rows[four[1], feature]
        c, d = x - rows[four[2], feature], x - rows[four[3], feature]
        to_a, to_b, to_c, to_d = to_a + a * a, to_b + b * b, to_c + c * c, to_d + d * d
    return to_a, to_b, to_c, to_d
