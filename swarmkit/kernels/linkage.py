"""Joining groups: connected parts, and average linkage from groups of any size."""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.vectors.simd import (
    LANES,
    broadcast,
    lane_numbers,
    least,
    load_within,
    minimum,
    select,
)


class _Merges(NamedTuple):
    pairs: Integers  # the group that is kept, and the one that it took in
    sizes: Floats  # of those two


def components(count: int, edges: Integers) -> Integers:
    """Label the connected parts of a graph, in order of their first nodes.

    SciPy's checks would take longer than all the rest of `peaks` on a small table.
    """
    labels = np.arange(count, dtype=np.int32)
    _label_parts(np.ascontiguousarray(edges, np.intp), labels)
    return labels


@leaf
def _label_parts(edges: Integers, parents: Integers) -> None:
    """Union-find in which a parent precedes its children, so one sweep turns parents to labels."""
    for edge in range(len(edges)):
        a, b = _root(parents, edges[edge, 0]), _root(parents, edges[edge, 1])
        parents[max(a, b)] = min(a, b)
    parts = 0
    for node in range(len(parents)):
        is_root = parents[node] == node
        parents[node] = parts if is_root else parents[parents[node]]
        parts += is_root


@inlined
def _root(parents: Integers, node: int) -> int:
    while parents[node] != node:
        parents[node] = node = parents[parents[node]]
    return node


def link_by_average(distances: Floats, sizes: Floats) -> tuple[Integers, Floats]:
    """The merges, nearest first, as pairs of the group kept and the one it takes in, and heights.

    `distances` is the square matrix of mean distances between groups. It is overwritten.
    """
    count = len(sizes)
    np.fill_diagonal(distances, np.inf)
    merges = _Merges(np.empty((count - 1, 2), np.intp), np.empty((count - 1, 2)))
    heights, (chain, applied) = np.empty(count - 1), np.zeros((2, count), np.intp)
    sizes = np.ldexp(sizes, -np.frexp(sizes.max())[1], dtype=np.float64)  # lest products overflow
    _follow_chain(distances, sizes, chain, applied, merges, heights)
    order = np.argsort(heights, kind="stable")
    return merges.pairs[order], heights[order]


@leaf
def _follow_chain(
    distances: Floats,
    sizes: Floats,
    chain: Integers,
    applied: Integers,
    merges: _Merges,
    heights: Floats,
) -> None:
    """The nearest-neighbour chain, which breaks ties and rounds as SciPy's does.

    Writing a column would miss the cache at each step. So merges are applied to a group's row only
    when it is next read, and `applied` counts those that it has had.
    """
    length = first_alive = 0
    for done in range(len(heights)):
        if length == 0:
            while sizes[first_alive] == 0:
                first_alive += 1
            chain[0], length = first_alive, 1
        while True:
            tip, before = chain[length - 1], chain[max(length - 2, 0)]
            _apply_merges(distances[tip], merges, applied[tip], done)
            nearest, applied[tip] = _first_least(distances[tip]), done
            if length > 1 and distances[tip, before] <= distances[tip, nearest]:
                break
            chain[length], length = nearest, length + 1
        _apply_merges(distances[before], merges, applied[before], done)
        gone, kept = min(tip, before), max(tip, before)
        heights[done] = distances[tip, before]
        merges.pairs[done, 0], merges.pairs[done, 1] = kept, gone
        merges.sizes[done, 0], merges.sizes[done, 1] = sizes[kept], sizes[gone]
        for other in range(len(sizes)):
            distances[kept, other] = _mean(
                distances[gone, other], distances[kept, other], sizes[gone], sizes[kept]
            )
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0.0
        applied[kept], length = done + 1, length - 2


@inlined
def _apply_merges(row: Floats, merges: _Merges, start: int, stop: int) -> None:
    for merge in range(start, stop):
        kept, gone = unsigned(merges.pairs[merge, 0]), unsigned(merges.pairs[merge, 1])
        row[kept] = _mean(row[kept], row[gone], merges.sizes[merge, 0], merges.sizes[merge, 1])
        row[gone] = np.inf


@inlined
def _mean(one: float, other: float, size_of_one: float, size_of_other: float) -> float:
    return (size_of_one * one + size_of_other * other) / (size_of_one + size_of_other)


@inlined
def _first_least(row: Floats) -> int:
    lows, places, beyond = broadcast(np.inf, row), broadcast(0, np.int32), len(row)
    for start in range(0, len(row), LANES):
        here = lane_numbers() + start
        values = select(here < beyond, load_within(row, start), np.inf)
        lows, places = minimum(values, lows), select(values < lows, here, places)
    return least(select(lows == least(lows), places, beyond))
