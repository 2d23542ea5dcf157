"""The moves that the spaces of a clustering add to those of a Box and of Labels."""

from typing import NamedTuple

from numba import float64, int64

from swarmkit.kernels import Floats, Integers, Move, Stream, below, change, layout, leaf, unpack
from swarmkit.spaces.label_operators import chosen_label


class Sites(NamedTuple):
    rows: Floats


class Groups(NamedTuple):
    """Group g is `rows[starts[g] : starts[g + 1]]`."""

    rows: Integers
    starts: Integers
    k: int


_SITES = layout(Sites, rows=float64[:, ::1])
_GROUPS = layout(Groups, rows=int64[::1], starts=int64[::1], k=int64)


@leaf
def center_to_row(context: int, rng: Stream, x: Floats, move: Move) -> None:
    """The centre that has the variable `move.at` goes to a random row."""
    rows = unpack(context, _SITES).rows
    row, first = rows[below(rng, len(rows))], move.at - move.at % rows.shape[1]
    for feature in range(len(row)):
        change(move, first + feature, row[feature])


@leaf
def relabel_group(context: int, rng: Stream, x: Floats, move: Move) -> None:
    rows, starts, k = unpack(context, _GROUPS)
    group = rows[starts[move.at] : starts[move.at + 1]]
    label = chosen_label(x[group[0]], move.choice, k)
    for row in group:
        if x[row] != label:
            change(move, row, label)
