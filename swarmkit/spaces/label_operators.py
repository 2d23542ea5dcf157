"""The moves and the crossovers of Labels."""

from typing import NamedTuple

import numpy as np
from numba import int64

from swarmkit.kernels import (
    Floats,
    Move,
    Stream,
    below,
    bits,
    change,
    inlined,
    layout,
    leaf,
    unpack,
)
from swarmkit.kernels.variation import one_point_crossover


class LabelCount(NamedTuple):
    k: int


_LABEL_COUNT = layout(LabelCount, k=int64)


@inlined
def chosen_label(label: float, choice: int, k: int) -> float:
    """Choices 0 to k − 2 give each of the other labels once."""
    shifted = label + 1 + choice
    return shifted - k if shifted >= k else shifted


@leaf
def relabel_one(context: int, rng: Stream, x: Floats, move: Move) -> None:
    change(move, move.at, chosen_label(x[move.at], move.choice, unpack(context, _LABEL_COUNT).k))


@leaf
def exchange(context: int, rng: Stream, x: Floats, move: Move) -> None:
    other = below(rng, len(x))
    if x[move.at] != x[other]:
        change(move, move.at, x[other])
        change(move, other, x[move.at])


@leaf
def one_point(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    one_point_crossover(rng, a, b)


@inlined
def two_cuts(rng: Stream, size: int) -> tuple[int, int]:
    """The start and the stop of a random stretch, which is not empty."""
    first, second = below(rng, size), below(rng, size)
    return min(first, second), max(first, second) + 1


@leaf
def two_point(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    start, stop = two_cuts(rng, len(a))
    for i in range(start, stop):
        a[i], b[i] = b[i], a[i]


@leaf
def uniform_crossover(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    for start in range(0, len(a), 64):
        own, other, word = a[start : start + 64], b[start : start + 64], bits(rng)
        for i in range(len(own)):
            is_exchanged = (word >> np.uint64(i)) & np.uint64(1)
            own[i], other[i] = (other[i], own[i]) if is_exchanged else (own[i], other[i])


CROSSOVERS = {"uniform": uniform_crossover, "one_point": one_point, "two_point": two_point}
