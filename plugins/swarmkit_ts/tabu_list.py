"""The short-term memory of tabu search: the values that recent moves took variables away from."""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, Move, changed_indices, changed_values, inlined, leaf

_ATTRIBUTES = 8  # a move is remembered by this many of its variables, at most


class TabuList(NamedTuple):
    """One entry for each iteration of the tenure."""

    indices: Integers
    old_values: Floats
    lengths: Integers

    @staticmethod
    def empty(tenure: int) -> "TabuList":
        shape = tenure, _ATTRIBUTES
        return TabuList(np.zeros(shape, np.int64), np.zeros(shape), np.zeros(tenure, np.int64))


@inlined
def forbid_return(tabu: TabuList, iteration: int, x: Floats, move: Move) -> None:
    """Enter a move that is about to be made, in place of the oldest."""
    entry, indices = iteration % len(tabu.lengths), changed_indices(move)[:_ATTRIBUTES]
    tabu.lengths[entry] = len(indices)
    for i, index in enumerate(indices):
        tabu.indices[entry, i], tabu.old_values[entry, i] = index, x[index]


@leaf
def is_tabu(tabu: TabuList, move: Move, widths: Floats, radius: float) -> bool:
    """Whether a move undoes an entry, to within a radius that is a share of the `widths`."""
    for entry in range(len(tabu.lengths)):
        if tabu.lengths[entry] and _undoes(tabu, entry, move, widths, radius):
            return True
    return False


@inlined
def _undoes(tabu: TabuList, entry: int, move: Move, widths: Floats, radius: float) -> bool:
    indices, new, squared = changed_indices(move), changed_values(move), 0.0
    for i in range(tabu.lengths[entry]):
        index, place = tabu.indices[entry, i], 0
        while place < len(indices) and indices[place] != index:
            place += 1
        if place == len(indices):
            return False
        gap = new[place] - tabu.old_values[entry, i]
        if gap:
            squared += (gap / widths[index]) ** 2
            if squared > radius**2:
                return False
    return True
