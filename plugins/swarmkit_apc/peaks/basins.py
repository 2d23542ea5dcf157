"""Hill climbing: the basin of each density peak, the borders between basins, and their tree."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, kernel, leaf
from swarmkit.kernels.groups import squared_distance
from swarmkit.kernels.linkage import components
from swarmkit_apc import constants
from swarmkit_apc.peaks.density import Density
from swarmkit_apc.peaks.merging import (
    Basins,
    Borders,
    add_border_evidence,
    join_basins,
    merge_all,
    raise_to_children,
)
from swarmkit_apc.shared.arrays import lower_median


class Tree(NamedTuple):
    """`steps` lead each point toward its peak. `merges` join peaks, children before parents."""

    steps: Integers
    merges: Integers
    evidence: Floats


def grow_tree(density: Density, regions: Integers) -> Tree:
    """Climb and merge, until each region is one group."""
    steps, peak_of = np.empty((2, len(regions)), np.intp)
    basins = _singletons(density)
    _climb(density, regions, steps, peak_of, basins)
    links, lengths = _links(density, regions, peak_of)
    peaks = np.flatnonzero(peak_of == np.arange(len(peak_of)))
    parts = components(len(peak_of), peak_of[links])[peaks]
    if parts.max() > regions.max():
        bridges, spans = spanning_tree(density.points[peaks], parts, regions[peaks])
        links, lengths = np.concatenate([links, peaks[bridges]]), np.append(lengths, spans)
    count = len(peaks) - 1 - regions.max()
    merges, evidence = np.empty((count, 2), np.intp), np.empty(count)
    merge_all(basins, _borders(density, peak_of, links, lengths), merges, evidence)
    add_border_evidence(density.neighbors, peak_of, merges, evidence)
    raise_to_children(merges, evidence, np.full(len(peak_of), -np.inf))
    return Tree(steps, merges, evidence)


def _singletons(density: Density) -> Basins:
    """A basin for each point."""
    # Beyond e² times the usual spacing, mass falls as 1/spacing², which bounds a point's scatter.
    masses = np.exp(2 * np.clip(density.height - lower_median(density.height) + 2, -100, 0))
    return Basins(
        peaks=density.heights.copy(),
        variances=density.variances.copy(),
        sizes=np.ones(len(masses)),
        height_sums=density.height.copy(),
        masses=masses,
        means=density.points.copy(),
        scatters=np.zeros(len(masses)),
    )


@leaf
def _climb(
    density: Density, regions: Integers, steps: Integers, peak_of: Integers, basins: Basins
) -> None:
    """Each point steps to the highest of its nearest in its region, and joins its peak's basin."""
    height, reach = density.height, min(constants.STEP_CHOICES, max(1, len(steps) // 4))
    for point in range(len(steps)):
        best = point
        for other in density.neighbors[point, : 0 if density.spikes[point] else reach]:
            is_higher = (height[other], other) > (height[best], best)
            if is_higher and regions[other] == regions[point]:
                best = other
        steps[point] = peak_of[point] = best
    for point in range(len(steps)):
        while peak_of[point] != peak_of[peak_of[point]]:
            peak_of[point] = peak_of[peak_of[point]]
        if peak_of[point] != point:
            join_basins(basins, peak_of[point], point)


def _links(density: Density, regions: Integers, peak_of: Integers) -> tuple[Integers, Floats]:
    """Pairs of near points in different basins of one region, and their lengths."""
    near = density.neighbors[:, : constants.LINKED_NEIGHBORS].copy()
    crossing = np.flatnonzero(
        (peak_of[near] != peak_of[:, None]) & (regions[near] == regions[:, None])
    )
    links = np.column_stack([crossing // near.shape[1], near.take(crossing)])
    return links, density.distances[:, : constants.LINKED_NEIGHBORS].take(crossing)


@kernel
def _borders(density: Density, peak_of: Integers, links: Integers, lengths: Floats) -> Borders:
    """The saddle between each two basins, which is the height of their highest link.

    A link is no higher than its two ends, nor than the density that its length implies.
    """
    heights, weight_terms, count = density.heights, density.weight_terms, 0
    pairs, saddles = np.empty((len(links), 2), np.intp), np.empty((len(links), heights.shape[1]))
    sizes = np.zeros(len(links))
    # The borders of each basin form a linked list.
    latest, earlier = np.full(len(peak_of), -1), np.empty(len(links), np.intp)
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        low, high = min(peak_of[a], peak_of[b]), max(peak_of[a], peak_of[b])
        border = latest[low]
        while border >= 0 and pairs[border, 1] != high:
            border = earlier[border]
        if border < 0:
            border, count = count, count + 1
            pairs[border, 0], pairs[border, 1] = low, high
            earlier[border], latest[low] = latest[low], border
        log_length = math.log(lengths[link])
        for scale in range(heights.shape[1]):
            bridged = min(weight_terms[a, scale], weight_terms[b, scale]) - log_length
            level = min(heights[a, scale], heights[b, scale], bridged)
            saddles[border, scale] = max(saddles[border, scale], level) if sizes[border] else level
        sizes[border] += 1
    return Borders(pairs[:count], saddles[:count], sizes[:count])


def spanning_tree(points: Floats, parts: Integers, regions: Integers) -> tuple[Integers, Floats]:
    """The shortest edges that connect the graph components of each region, and their lengths.

    SciPy's spanning tree would need the matrix of all distances.
    """
    parents, squares = _prim(points, parts.astype(np.intp), regions)
    far = np.flatnonzero((parts[parents] != parts) & np.isfinite(squares))
    return np.column_stack([parents[far], far]), np.sqrt(squares[far]).clip(1e-100)


@kernel
def _prim(points: Floats, parts: Integers, regions: Integers) -> tuple[Integers, Floats]:
    """Prim's parents and squared lengths. An edge costs 0 within a part, ∞ between regions."""
    parents, costs = np.zeros(len(points), np.intp), np.full(len(points), np.inf)
    waiting, newest = np.arange(len(points)), 0
    for joined in range(1, len(points)):
        cheapest = joined
        for place in range(joined, len(points)):
            point = waiting[place]
            if regions[point] == regions[newest] and costs[point] > 0:
                cost = 0.0
                if parts[point] != parts[newest]:
                    cost = squared_distance(points, point, points, newest)
                if cost < costs[point]:
                    parents[point], costs[point] = newest, cost
            if costs[point] < costs[waiting[cheapest]]:
                cheapest = place
        newest, waiting[cheapest] = waiting[cheapest], waiting[joined]
    return parents, costs
