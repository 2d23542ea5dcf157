"""Joining groups: connected parts, and average linkage from unequal sizes, which SciPy lacks."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from swarmkit.kernels import Floats, Integers, leaf


def components(count: int, edges: Integers) -> Integers:
    """Label the connected parts of a graph, in order of their first nodes."""
    graph = coo_array((np.ones(len(edges), bool), tuple(edges.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def link_by_average(distances: Floats, sizes: Floats) -> tuple[Integers, Floats]:
    """The merges, nearest first, as pairs of a starting group from each side, and their heights.

    `distances` is the square matrix of mean distances between groups. It is overwritten.
    """
    count = len(sizes)
    merges, heights = np.empty((count - 1, 2), np.intp), np.empty(count - 1)
    _follow_chain(distances, np.array(sizes, np.float64), np.zeros(count, np.intp), merges, heights)
    order = np.argsort(heights, kind="stable")
    return merges[order], heights[order]


@leaf
def _follow_chain(
    distances: Floats, sizes: Floats, chain: Integers, merges: Integers, heights: Floats
) -> None:
    """The nearest-neighbour chain. The lower number survives a merge, so group 0 always lives."""
    last = done = 0
    while done < len(merges):
        tip, before = chain[last], chain[last - 1] if last else -1
        nearest = before
        for other in range(len(sizes)):
            alive = other != tip and sizes[other] > 0
            if alive and (nearest < 0 or distances[tip, other] < distances[tip, nearest]):
                nearest = other
        if nearest != before:
            last += 1
            chain[last] = nearest
            continue
        kept, gone = min(tip, before), max(tip, before)
        merges[done, 0], merges[done, 1], heights[done] = kept, gone, distances[tip, before]
        share = sizes[gone] / (sizes[kept] + sizes[gone])
        for other in range(len(sizes)):
            if sizes[other] > 0:
                distances[kept, other] += share * (distances[gone, other] - distances[kept, other])
                distances[other, kept] = distances[kept, other]
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0.0
        last, done = max(last - 2, 0), done + 1
