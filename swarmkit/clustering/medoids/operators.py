"""The move and the crossover of Medoids."""

from typing import NamedTuple

from numba import float64, int64, types

from swarmkit.kernels import (
    Floats,
    Move,
    Stream,
    below,
    change,
    inlined,
    layout,
    leaf,
    uniform,
    unpack,
)

MATRIX = types.Array(float64, 2, "C", readonly=True)


class Swaps(NamedTuple):
    matrix: Floats  # empty if there is none
    rows: int
    fixed: int


_SWAPS = layout(Swaps, matrix=MATRIX, rows=int64, fixed=int64)


@inlined
def is_among(x: Floats, row: float) -> bool:
    copies = 0
    for medoid in x:
        copies += medoid == row
    return copies > 0


@leaf
def swap(context: int, rng: Stream, x: Floats, move: Move) -> None:
    """The medoid `move.at` gives way to the nearest of 2^`move.choice` random rows."""
    matrix, count, fixed = unpack(context, _SWAPS)
    medoid, chosen = int(x[move.at]), below(rng, count)
    for _ in range(min(2**move.choice, len(matrix) // 2) - 1):
        row = below(rng, count)
        if row != medoid and matrix[medoid, row] < matrix[medoid, chosen]:
            chosen = row
    if move.at >= fixed and not is_among(x, chosen):
        change(move, move.at, chosen)


@leaf
def exchange_unshared(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    for at in range(len(a)):
        if uniform(rng) < 0.5 and not (is_among(a, b[at]) or is_among(b, a[at])):
            a[at], b[at] = b[at], a[at]
