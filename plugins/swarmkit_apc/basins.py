"""From a terrain to the tree of its basins."""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, kernel
from swarmkit.kernels.groups import squared_distance
from swarmkit.kernels.linkage import components
from swarmkit_apc.merging import Basins, Borders, merge_all, raise_to_children
from swarmkit_apc.shapes import per_group, totals
from swarmkit_apc.terrain import Terrain, climb

_LINKED_NEIGHBORS = 16


class Tree(NamedTuple):
    """`steps` lead each point toward its peak. `merges` join peaks, children before parents."""

    steps: Integers
    merges: Integers
    evidence: Floats


def grow_tree(terrain: Terrain, regions: Integers) -> Tree:
    """Climb and merge, until each region is one group."""
    steps, ends = climb(terrain, regions)
    peaks, labels = np.unique(ends, return_inverse=True)
    merges, evidence = np.empty((len(peaks) - 1, 2), np.intp), np.empty(len(peaks) - 1)
    count = len(peaks) - 1 - regions.max()
    if count:
        borders = _borders(terrain, labels, *_links(terrain, regions, labels, peaks))
        basins = _basins(terrain, labels)
        if regions.any():  # where a boundary cuts a slope off, its top is no peak
            basins.peaks[climb(terrain, np.zeros_like(regions))[0][peaks] != peaks] -= 10
        merge_all(basins, borders, merges, evidence)
        raise_to_children(merges[:count], evidence, np.full(len(peaks), -np.inf))
    return Tree(steps, peaks[merges[:count]], evidence[:count])


def _basins(terrain: Terrain, labels: Integers) -> Basins:
    # Past e² times the usual spacing a point's say falls as 1/spacing², which bounds its scatter.
    says = np.exp(2 * np.clip(terrain.altitude - np.median(terrain.altitude) + 2, -100, 0))
    masses = totals(labels, says)
    means = per_group(np.add, labels, terrain.points * says[:, None]) / masses[:, None]
    return Basins(
        peaks=per_group(np.maximum, labels, terrain.heights),
        variances=per_group(np.add, labels, terrain.variances),
        sizes=np.bincount(labels).astype(np.float64),
        altitudes=totals(labels, terrain.altitude),
        masses=masses,
        means=means,
        scatters=totals(labels, says * ((terrain.points - means[labels]) ** 2).sum(axis=1)),
    )


def _links(
    terrain: Terrain, regions: Integers, labels: Integers, peaks: Integers
) -> tuple[Integers, Floats]:
    """Pairs of near points in different basins, enough to connect each region; their lengths."""
    near = terrain.neighbors[:, :_LINKED_NEIGHBORS]
    crossing = (labels[near] != labels[:, None]) & (regions[near] == regions[:, None])
    links = np.column_stack([np.nonzero(crossing)[0], near[crossing]])
    lengths = terrain.distances[:, :_LINKED_NEIGHBORS][crossing]
    islands = components(len(peaks), labels[links])
    if islands.max() == regions.max():
        return links, lengths
    parents, squared = _spanning_tree(terrain.points[peaks], islands, regions[peaks])
    spans = (islands[parents] != islands) & np.isfinite(squared)
    bridges = np.column_stack([peaks[spans], peaks[parents[spans]]])
    gaps = np.maximum(np.sqrt(squared[spans]), lengths.min(initial=terrain.distances.min()))
    return np.concatenate([links, bridges]), np.concatenate([lengths, gaps])


def _borders(terrain: Terrain, labels: Integers, links: Integers, lengths: Floats) -> Borders:
    """A link is no higher than its ends, nor than the density that its length implies."""
    start, stop = links.T
    bridged = np.minimum(terrain.lifts[start], terrain.lifts[stop]) - np.log(lengths)[:, None]
    levels = np.minimum(np.minimum(terrain.heights[start], terrain.heights[stop]), bridged)
    low, high = np.minimum(labels[start], labels[stop]), np.maximum(labels[start], labels[stop])
    pairs, border = np.unique(low * len(labels) + high, return_inverse=True)
    return Borders(
        ends=np.column_stack(np.divmod(pairs, len(labels))),
        saddles=per_group(np.maximum, border, levels),
        links=np.bincount(border).astype(np.float64),
    )


@kernel
def _spanning_tree(points: Floats, islands: Integers, regions: Integers) -> tuple[Integers, Floats]:
    """Prim's parents and squared lengths. Travel is free on an island, barred between regions."""
    parents, costs = np.zeros(len(points), np.intp), np.full(len(points), np.inf)
    waiting, newest = np.arange(len(points)), 0
    for joined in range(1, len(points)):
        cheapest = joined
        for place in range(joined, len(points)):
            point = waiting[place]
            if regions[point] == regions[newest] and costs[point] > 0:
                cost = 0.0
                if islands[point] != islands[newest]:
                    cost = squared_distance(points, point, points, newest)
                if cost < costs[point]:
                    parents[point], costs[point] = newest, cost
            if costs[point] < costs[waiting[cheapest]]:
                cheapest = place
        newest, waiting[cheapest] = waiting[cheapest], waiting[joined]
    return parents, costs
