"""The moves and the crossover of Labels."""

from typing import NamedTuple

from numba import int64

from swarmkit.kernels import Floats, Move, Stream, below, change, inlined, layout, leaf, unpack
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
