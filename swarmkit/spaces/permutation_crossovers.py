"""The crossovers of a Permutation. Equal parents give equal children."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.kernels import Floats, Integers, Stream, inlined, layout, leaf, uniform, unpack
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.selection import copy
from swarmkit.spaces.label_operators import two_cuts


class Scratch(NamedTuple):
    parent: Floats
    is_kept: Integers  # for each place
    places: Integers  # of each item

    @staticmethod
    def empty(size: int) -> "Scratch":
        return Scratch(np.empty(size), np.empty(size, np.int64), np.empty(size, np.int64))


_SCRATCH = layout(Scratch, parent=float64[::1], is_kept=int64[::1], places=int64[::1])


@leaf
def order(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    scratch, (start, stop) = unpack(context, _SCRATCH), two_cuts(rng, len(a))
    for place in range(len(a)):
        scratch.is_kept[place] = start <= place < stop
    _reorder_both(scratch, a, b)


@leaf
def position(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    scratch = unpack(context, _SCRATCH)
    for place in range(len(a)):
        scratch.is_kept[place] = uniform(rng) < 0.5
    _reorder_both(scratch, a, b)


@leaf
def partially_mapped(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    (parent, _, places), (start, stop) = unpack(context, _SCRATCH), two_cuts(rng, len(a))
    copy(a, parent)
    _swap_into_place(a, b, start, stop, places)
    _swap_into_place(b, parent, start, stop, places)


@leaf
def cycle(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    _, is_done, places = unpack(context, _SCRATCH)
    _locate(a, places)
    is_done[:] = False
    for first in range(len(a)):
        place, is_exchanged = first, uniform(rng) < 0.5
        while not is_done[place]:
            is_done[place], following = True, places[int(b[place])]
            if is_exchanged:
                a[place], b[place] = b[place], a[place]
            place = following


@inlined
def _locate(x: Floats, places: Integers) -> None:
    for place in range(len(x)):
        places[natural(int(x[place]))] = place


@leaf
def _reorder_both(scratch: Scratch, a: Floats, b: Floats) -> None:
    copy(a, scratch.parent)
    _reorder(a, b, scratch)
    _reorder(b, scratch.parent, scratch)


@inlined
def _reorder(child: Floats, other: Floats, scratch: Scratch) -> None:
    """Put the items that are not kept in the order that they have in `other`."""
    _, is_kept, places = scratch
    _locate(child, places)
    free = 0
    for item in other:
        if not is_kept[natural(places[natural(int(item))])]:
            while is_kept[natural(free)]:
                free += 1
            child[natural(free)] = item
            free += 1


@inlined
def _swap_into_place(child: Floats, other: Floats, start: int, stop: int, places: Integers) -> None:
    """Make `child[start:stop]` that of `other`, by swaps."""
    _locate(child, places)
    for place in range(start, stop):
        source = places[int(other[place])]
        places[int(child[place])] = source
        child[place], child[source] = child[source], child[place]


KERNELS = {"order": order, "position": position, "pmx": partially_mapped, "cycle": cycle}
