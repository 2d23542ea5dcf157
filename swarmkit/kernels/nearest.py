"""Each row's nearest centre, exactly, for rows as the user holds them."""

import numpy as np

from swarmkit.kernels import Array, Floats, leaf, spans, spread
from swarmkit.kernels.blocks import aligned, block_count, fill_blocks, nearest_in_block, readonly
from swarmkit.kernels.simd import LANES, store

_SPAN = 256 * LANES


def nearest_centers(rows: Array, centers: Array, threads: int = 1) -> tuple[Array, Floats]:
    """The label (int32) of each row's nearest centre, and the squared distance to it (float64).

    `rows` is C-ordered float32 or float64, and is not copied. Ties go to the lowest label.
    """
    count, features = rows.shape
    rows, centers = readonly(rows), np.array(centers, np.float64, order="C")
    labels = np.empty(block_count(count) * LANES, np.int32)
    distances = np.empty(len(labels))

    def assign(span: tuple[int, int]) -> None:
        start, stop = span
        scratch = aligned((1, features, LANES), np.float64)
        _assign(
            rows[start:stop],
            centers,
            np.zeros(features),
            scratch,
            labels[start:],
            distances[start:],
        )

    spread(assign, spans(count, _SPAN), threads)
    return labels[:count], distances[:count]


@leaf
def _assign(
    rows: Array, centers: Array, origin: Array, scratch: Array, labels: Array, distances: Array
) -> None:
    for start in range(0, len(rows), LANES):
        fill_blocks(rows[start : start + LANES], origin, 1.0, scratch)
        best, label = nearest_in_block(scratch, np.int64(0), centers)
        store(distances, start, best)
        store(labels, start, label)
