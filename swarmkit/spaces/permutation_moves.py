"""The moves of a Permutation.

For a swap, `move.at` is a place. For the others it is an item, and `move.choice` picks the item
that it is put next to. Such a move keeps its meaning when other moves shift the two along.
"""

from typing import NamedTuple

from numba import int64

from swarmkit.kernels import (
    Floats,
    Integers,
    Move,
    Stream,
    below,
    change,
    inlined,
    layout,
    leaf,
    other_than,
    uniform,
    unpack,
)
from swarmkit.kernels.arrays import natural


class Partners(NamedTuple):
    items: Integers  # [item, choice]; with no rows, every other item is a choice


_PARTNERS = layout(Partners, items=int64[:, ::1])


@leaf
def swap(context: int, rng: Stream, x: Floats, move: Move) -> None:
    _swap(x, move.at, _chosen(move, len(x)), move)


@leaf
def insert(context: int, rng: Stream, x: Floats, move: Move) -> None:
    own, other = _places(context, x, move)
    _move_stretch(x, own, own + 1, other, False, move)


@leaf
def reverse(context: int, rng: Stream, x: Floats, move: Move) -> None:
    own, other = _places(context, x, move)
    start, stop = (own + 1, other + 1) if own < other else (other, own)
    if stop - start > 1:
        _write(x, start, stop, start, True, move)


@leaf
def move_block(context: int, rng: Stream, x: Floats, move: Move) -> None:
    """The length is log-uniform, from 2 to half of the items."""
    own, other = _places(context, x, move)
    length, is_reversed = int(2 * max(len(x) / 4, 1.0) ** uniform(rng)), uniform(rng) < 0.5
    if (own < other) != is_reversed:  # the item begins the block
        start, stop = own, min(own + length, other if own < other else len(x))
    else:
        start, stop = max(own + 1 - length, 0 if own < other else other + 1), own + 1
    _move_stretch(x, start, stop, other, is_reversed, move)


@leaf
def any_move(context: int, rng: Stream, x: Floats, move: Move) -> None:
    which = below(rng, 3)
    if which == 0:
        _swap(x, move.at, other_than(rng, len(x), move.at), move)
    elif which == 1:
        insert(context, rng, x, move)
    else:
        reverse(context, rng, x, move)


@inlined
def _chosen(move: Move, size: int) -> int:
    other = move.at + 1 + move.choice
    return other - size if other >= size else other


@inlined
def _swap(x: Floats, first: int, second: int, move: Move) -> None:
    change(move, first, x[natural(second)])
    change(move, second, x[natural(first)])


@inlined
def _places(context: int, x: Floats, move: Move) -> tuple[int, int]:
    """Where the move's item and its chosen partner are."""
    partners = unpack(context, _PARTNERS).items
    item = float(move.at)
    partner = float(partners[move.at, move.choice] if len(partners) else _chosen(move, len(x)))
    own = other = 0
    for place in range(len(x)):  # with no early exit, this is vectorized
        own += place if x[place] == item else 0
        other += place if x[place] == partner else 0
    return own, other


@leaf
def _move_stretch(
    x: Floats, start: int, stop: int, other: int, is_reversed: bool, move: Move
) -> None:
    """Move `x[start:stop]` to the far side of the place `other`."""
    if other >= stop:
        _write(x, stop, other + 1, start, False, move)
        _write(x, start, stop, other + 1 - (stop - start), is_reversed, move)
    else:
        _write(x, start, stop, other, is_reversed, move)
        _write(x, other, start, other + stop - start, False, move)


@inlined
def _write(x: Floats, start: int, stop: int, target: int, is_reversed: bool, move: Move) -> None:
    """Put `x[start:stop]` at the places from `target` on."""
    source, step = (stop - 1, -1) if is_reversed else (start, 1)
    for offset in range(stop - start):
        change(move, target + offset, x[natural(source + step * offset)])
