"""From a terrain to the tree of its basins."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, kernel, leaf
from swarmkit.kernels.groups import squared_distance
from swarmkit.kernels.linkage import components
from swarmkit_apc.merging import (
    Basins,
    Borders,
    add_fronts,
    join_basins,
    merge_all,
    raise_to_children,
)
from swarmkit_apc.shapes import middle
from swarmkit_apc.terrain import Terrain

_STEP_CHOICES, _LINKED_NEIGHBORS = 5, 16


class Tree(NamedTuple):
    """`steps` lead each point toward its peak. `merges` join peaks, children before parents."""

    steps: Integers
    merges: Integers
    evidence: Floats


def grow_tree(terrain: Terrain, regions: Integers) -> Tree:
    """Climb and merge, until each region is one group."""
    steps, ends = np.empty((2, len(regions)), np.intp)
    basins = _lone_points(terrain)
    _climb(terrain, regions, steps, ends, basins)
    links, lengths = _links(terrain, regions, ends)
    peaks = np.flatnonzero(ends == np.arange(len(ends)))
    islands = components(len(ends), ends[links])[peaks]
    if islands.max() > regions.max():
        bridges, spans = spanning_tree(terrain.points[peaks], islands, regions[peaks])
        links, lengths = np.concatenate([links, peaks[bridges]]), np.append(lengths, spans)
    count = len(peaks) - 1 - regions.max()
    merges, evidence = np.empty((count, 2), np.intp), np.empty(count)
    merge_all(basins, _borders(terrain, ends, links, lengths), merges, evidence)
    add_fronts(terrain.neighbors, ends, merges, evidence)
    raise_to_children(merges, evidence, np.full(len(ends), -np.inf))
    return Tree(steps, merges, evidence)


def _lone_points(terrain: Terrain) -> Basins:
    # Past e² times the usual spacing a point's say falls as 1/spacing², which bounds its scatter.
    says = np.exp(2 * np.clip(terrain.altitude - middle(terrain.altitude) + 2, -100, 0))
    return Basins(
        peaks=terrain.heights.copy(),
        variances=terrain.variances.copy(),
        sizes=np.ones(len(says)),
        altitudes=terrain.altitude.copy(),
        masses=says,
        means=terrain.points.copy(),
        scatters=np.zeros(len(says)),
    )


@leaf
def _climb(
    terrain: Terrain, regions: Integers, steps: Integers, ends: Integers, basins: Basins
) -> None:
    """Each point steps to the highest of its nearest in its region, and joins its peak's basin."""
    altitude, reach = terrain.altitude, min(_STEP_CHOICES, max(1, len(steps) // 4))
    for point in range(len(steps)):
        best = point
        for other in terrain.neighbors[point, : 0 if terrain.spikes[point] else reach]:
            is_higher = (altitude[other], other) > (altitude[best], best)
            if is_higher and regions[other] == regions[point]:
                best = other
        steps[point] = ends[point] = best
    for point in range(len(steps)):
        while ends[point] != ends[ends[point]]:
            ends[point] = ends[ends[point]]
        if ends[point] != point:
            join_basins(basins, ends[point], point)


def _links(terrain: Terrain, regions: Integers, ends: Integers) -> tuple[Integers, Floats]:
    """Pairs of near points in different basins of one region, and their lengths."""
    near = terrain.neighbors[:, :_LINKED_NEIGHBORS].copy()
    crossing = np.flatnonzero((ends[near] != ends[:, None]) & (regions[near] == regions[:, None]))
    links = np.column_stack([crossing // near.shape[1], near.take(crossing)])
    return links, terrain.distances[:, :_LINKED_NEIGHBORS].take(crossing)


@kernel
def _borders(terrain: Terrain, ends: Integers, links: Integers, lengths: Floats) -> Borders:
    """A link is no higher than its ends, nor than the density that its length implies."""
    heights, lifts, count = terrain.heights, terrain.lifts, 0
    pairs, saddles = np.empty((len(links), 2), np.intp), np.empty((len(links), heights.shape[1]))
    sizes = np.zeros(len(links))
    latest, earlier = np.full(len(ends), -1), np.empty(len(links), np.intp)  # a list a basin
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        low, high = min(ends[a], ends[b]), max(ends[a], ends[b])
        border = latest[low]
        while border >= 0 and pairs[border, 1] != high:
            border = earlier[border]
        if border < 0:
            border, count = count, count + 1
            pairs[border, 0], pairs[border, 1] = low, high
            earlier[border], latest[low] = latest[low], border
        fall = math.log(lengths[link])
        for scale in range(heights.shape[1]):
            bridged = min(lifts[a, scale], lifts[b, scale]) - fall
            level = min(heights[a, scale], heights[b, scale], bridged)
            saddles[border, scale] = max(saddles[border, scale], level) if sizes[border] else level
        sizes[border] += 1
    return Borders(pairs[:count], saddles[:count], sizes[:count])


def spanning_tree(points: Floats, islands: Integers, regions: Integers) -> tuple[Integers, Floats]:
    """The shortest bridges that connect the islands of each region, and their lengths."""
    parents, squares = _prim(points, islands.astype(np.intp), regions)
    far = np.flatnonzero((islands[parents] != islands) & np.isfinite(squares))
    return np.column_stack([parents[far], far]), np.sqrt(squares[far]).clip(1e-100)


@kernel
def _prim(points: Floats, islands: Integers, regions: Integers) -> tuple[Integers, Floats]:
    """Parents and squared lengths. Travel is free on an island, and barred between regions."""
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
