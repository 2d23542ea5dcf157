"""The distances between two sets of rows, taken from differences so that no digits are lost."""

from typing import Any

import numpy as np

from swarmkit.kernels import Array, Floats, leaf, spans, spread
from swarmkit.kernels.blocks import distances_to_four, readonly, to_blocks
from swarmkit.kernels.simd import LANES, cast, sqrt, store_within

_PIECE = 2**16  # values of the rows that stay in the cache while all points go by


def euclidean_distances(rows: Array, points: Array, dtype: Any, threads: int = 1) -> Array:
    """The distance from each row to each point, computed in float64 and kept as `dtype`."""
    blocks, distances = to_blocks(points, np.float64), np.empty((len(rows), len(points)), dtype)

    def measure(span: tuple[int, int]) -> None:
        _measure(readonly(rows[slice(*span)]), blocks, distances[slice(*span)])

    spread(measure, spans(len(rows), max(LANES, _PIECE // rows.shape[1])), threads)
    return distances


@leaf
def _measure(rows: Array, blocks: Floats, distances: Array) -> None:
    last = len(rows) - 1
    for block in range(len(blocks)):
        for row in range(0, len(rows), 4):
            four = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
            squares = distances_to_four(blocks, block, rows, four[0], four[1], four[2], four[3])
            for place in range(4):
                lengths = cast(sqrt(squares[place]), distances)
                store_within(distances[four[place]], block * LANES, lengths)
