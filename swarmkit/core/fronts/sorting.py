"""Non-dominated sorting under Deb's constrained dominance, and crowding distances.

A feasible member dominates an infeasible one, and of two infeasible ones the lower violation
dominates. Who dominates whom is kept as sets of bits, which one sort for each objective gives
(Moreno, Rodriguez, Nebro and Lozano 2021).
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.population import Population


class Sorting(NamedTuple):
    """The outcome of `sort_fronts`, and its scratch space."""

    ranks: Integers  # each member's front, from 0
    crowding: Floats
    keys: Floats
    orders: Integers  # for each objective, the members from best to worst
    members: Integers
    no_worse: Integers  # for each member, the set of those that are no worse in every objective
    better: Integers  # and of those that are better in some
    unranked: Integers  # a set too

    @staticmethod
    def empty(count: int, objectives: int) -> "Sorting":
        """Room to sort exactly `count` members."""
        words = (count + 63) // 64
        shapes = (objectives, count), count, (count, words), (count, words), words
        scratch = (np.empty(shape, np.int64) for shape in shapes)
        return Sorting(np.empty(count, np.int64), np.empty(count), np.empty(count), *scratch)


def sorted_fronts(pool: Population) -> Sorting:
    """The rank and the crowding distance of every member."""
    values = np.ascontiguousarray(pool.values)
    sorting = Sorting.empty(*values.shape)
    sort_fronts(values, np.ascontiguousarray(pool.violations), len(values), sorting)
    return sorting


@leaf
def sort_fronts(values: Floats, violations: Floats, needed: int, sorting: Sorting) -> int:
    """Rank fronts until they hold `needed` members, and give the rank of the last of them.

    Members that are left over get the rank `len(values)`.
    """
    count, ranks = len(values), sorting.ranks
    _compare(values, sorting)
    unranked, ranked, rank = sorting.unranked, 0, 0
    unranked[:] = 0
    for member in range(count):
        ranks[member], sorting.crowding[member] = count, 0.0
        unranked[member >> 6] |= np.int64(violations[member] == 0) << (member & 63)
    while ranked < needed:
        size = _next_front(unranked, sorting)
        if size == 0:
            return _rank_infeasible(violations, needed, ranked, rank, sorting)
        for member in sorting.members[:size]:
            ranks[member] = rank
            unranked[member >> 6] ^= 1 << (member & 63)
        _crowd(values, rank, sorting)
        ranked, rank = ranked + size, rank + 1
    return rank - 1


@leaf
def argsort(keys: Floats, order: Integers) -> None:
    """A stable sort by counting, which vectorises. For a population that beats comparing."""
    order[: len(keys)] = -1
    for member in range(len(keys)):
        key, place = keys[member], 0
        for rival in range(len(keys)):
            place += keys[rival] < key
        while order[place] >= 0:
            place += 1
        order[place] = member


@leaf
def _compare(values: Floats, sorting: Sorting) -> None:
    count, keys, no_worse, better = len(values), sorting.keys, sorting.no_worse, sorting.better
    no_worse[:], better[:] = -1, 0
    for objective in range(values.shape[1]):
        order = sorting.orders[objective]
        for member in range(count):
            keys[member] = values[member, objective]
        argsort(keys, order)
        for word in range(no_worse.shape[1]):
            lower = at_most = end = 0  # the members with a lower key, and with no higher one
            for place in range(count):
                own = np.uint64(order[place])
                if place == end:
                    lower = at_most
                    while end < count and keys[np.uint64(order[end])] == keys[own]:
                        at_most |= np.int64(order[end] >> 6 == word) << (order[end] & 63)
                        end += 1
                no_worse[own, word] &= at_most
                better[own, word] |= lower


@inlined
def _next_front(unranked: Integers, sorting: Sorting) -> int:
    """List in `members` the unranked members that no unranked one dominates, and count them."""
    size = 0
    for member in range(len(sorting.ranks)):
        dominators = 0
        for word in range(len(unranked)):
            dominators |= (
                sorting.no_worse[member, word] & sorting.better[member, word] & unranked[word]
            )
        sorting.members[size] = member
        size += (dominators == 0) & (unranked[member >> 6] >> (member & 63))
    return size


@leaf
def _crowd(values: Floats, rank: int, sorting: Sorting) -> None:
    """Σ over objectives of the gap between a member's two neighbours, as a share of the range."""
    front, crowding = sorting.members, sorting.crowding
    for objective in range(values.shape[1]):
        size = 0
        for member in sorting.orders[objective]:
            front[size] = member
            size += sorting.ranks[member] == rank
        first, last = front[0], front[size - 1]
        extent = values[last, objective] - values[first, objective]
        if extent > 0:
            for place in range(1, size - 1):
                gap = values[front[place + 1], objective] - values[front[place - 1], objective]
                crowding[front[place]] += gap / extent
        crowding[first] = crowding[last] = math.inf


@leaf
def _rank_infeasible(
    violations: Floats, needed: int, ranked: int, rank: int, sorting: Sorting
) -> int:
    order = sorting.members
    argsort(violations, order)
    for place in range(ranked, len(order)):
        if place > ranked and violations[order[place]] > violations[order[place - 1]]:
            if place >= needed:
                break
            rank += 1
        sorting.ranks[order[place]] = rank
    return rank
