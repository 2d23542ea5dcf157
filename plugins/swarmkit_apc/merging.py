"""Merge neighbouring basins, the least significant dip between them first."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, inlined, kernel, leaf

# A dip that holds along a broad front is no chance, however shallow. Its evidence is a difference
# of two counts' roots: of the points that see the other side, and of the short links that cross.
_PER_LINK = 0.19


class Basins(NamedTuple):
    """A basin has its peak's row. `peaks` and `variances` (a sum) have a column for each scale."""

    peaks: Floats
    variances: Floats
    sizes: Floats
    altitudes: Floats  # a sum
    masses: Floats  # the size that `means` and `scatters` go by, in which outliers count for little
    means: Floats
    scatters: Floats


class Borders(NamedTuple):
    """A row for each pair of basins that touch: their highest link by scale, and how many links."""

    ends: Integers
    saddles: Floats
    links: Floats


@kernel
def merge_all(basins: Basins, borders: Borders, merges: Integers, evidence: Floats) -> None:
    """Fill in (survivor, absorbed) pairs until no border is left."""
    ends = borders.ends
    live = np.arange(len(ends))
    scores = np.empty(len(ends))
    border_to = np.full(len(basins.sizes), -1)
    for border in range(len(ends)):
        scores[border] = _score(basins, borders, border)
    left = len(live)
    for done in range(len(merges)):
        weakest = live[0]
        for place in range(left):
            if scores[live[place]] < scores[weakest]:
                weakest = live[place]
        survivor, absorbed = ends[weakest, 0], ends[weakest, 1]
        merges[done, 0], merges[done, 1] = survivor, absorbed
        evidence[done] = scores[weakest] + _plausibility(basins, borders, weakest)
        left = _join_borders(basins, borders, weakest, live[:left], border_to)
        join_basins(basins, survivor, absorbed)
        for border in live[:left]:
            if ends[border, 0] == survivor:
                border_to[ends[border, 1]] = -1
                scores[border] = _score(basins, borders, border)


@inlined
def _length(basins: Basins, borders: Borders, border: int, scale: int) -> float:
    """The log of the longer side's radius, in spacings at the saddle: its room for chance dips."""
    a, b = borders.ends[border, 0], borders.ends[border, 1]
    squared = max(basins.scatters[a] / basins.masses[a], basins.scatters[b] / basins.masses[b])
    return math.log1p(math.sqrt(squared) * math.exp(borders.saddles[border, scale]))


@leaf
def _score(basins: Basins, borders: Borders, border: int) -> float:
    """The dip's z-score at its clearest scale, less for long sides and more for a narrow neck."""
    a, b = borders.ends[border, 0], borders.ends[border, 1]
    clearest = -math.inf
    for scale in range(basins.peaks.shape[1]):
        dip = min(basins.peaks[a, scale], basins.peaks[b, scale]) - borders.saddles[border, scale]
        variance = basins.variances[a, scale] + basins.variances[b, scale]
        noise = math.sqrt(variance / (basins.sizes[a] + basins.sizes[b]))
        clearest = max(clearest, dip / noise - 1.2 * _length(basins, borders, border, scale))
    neck = (borders.links[border] + 1) / min(basins.sizes[a], basins.sizes[b])
    return clearest - 0.8 * math.log(neck)


@leaf
def _plausibility(basins: Basins, borders: Borders, border: int) -> float:
    """True splits more often have short, large sides of unlike density than chance ones do."""
    a, b = borders.ends[border, 0], borders.ends[border, 1]
    length = _length(basins, borders, border, min(1, basins.peaks.shape[1] - 1))
    contrast = abs(basins.altitudes[a] / basins.sizes[a] - basins.altitudes[b] / basins.sizes[b])
    size = min(basins.sizes[a], basins.sizes[b])
    contrast = min(contrast, 0.5)  # any tail has more
    crossings = _PER_LINK * math.sqrt(borders.links[border])
    return 0.5 * math.log(size) + 2 * contrast - 2 * length - crossings


@leaf
def _join_borders(
    basins: Basins, borders: Borders, gone: int, live: Integers, border_to: Integers
) -> int:
    """Hand both sides' borders to the survivor, one a neighbour, and pack those left in `live`."""
    ends, saddles = borders.ends, borders.saddles
    survivor, absorbed = ends[gone, 0], ends[gone, 1]
    left = 0
    for border in live:
        near, far = ends[border, 0], ends[border, 1]
        if far in (survivor, absorbed):
            near, far = far, near
        if border == gone:
            continue
        if near in (survivor, absorbed):
            twin = border_to[far]
            for scale in range(saddles.shape[1]):
                # From the lower side, the way to the joint peak leads over the saddle just merged.
                if basins.peaks[near, scale] < basins.peaks[survivor + absorbed - near, scale]:
                    saddles[border, scale] = min(saddles[border, scale], saddles[gone, scale])
                if twin >= 0:
                    saddles[twin, scale] = max(saddles[twin, scale], saddles[border, scale])
            if twin >= 0:
                borders.links[twin] += borders.links[border]
                continue
            border_to[far], ends[border, 0], ends[border, 1] = border, survivor, far
        live[left] = border
        left += 1
    return left


@leaf
def join_basins(basins: Basins, survivor: int, absorbed: int) -> None:
    share = basins.masses[absorbed] / (basins.masses[survivor] + basins.masses[absorbed])
    for feature in range(basins.means.shape[1]):
        gap = basins.means[absorbed, feature] - basins.means[survivor, feature]
        basins.scatters[survivor] += gap * gap * share * basins.masses[survivor]
        basins.means[survivor, feature] += gap * share
    for scale in range(basins.peaks.shape[1]):
        basins.peaks[survivor, scale] = max(
            basins.peaks[survivor, scale], basins.peaks[absorbed, scale]
        )
        basins.variances[survivor, scale] += basins.variances[absorbed, scale]
    basins.scatters[survivor] += basins.scatters[absorbed]
    basins.altitudes[survivor] += basins.altitudes[absorbed]
    basins.masses[survivor] += basins.masses[absorbed]
    basins.sizes[survivor] += basins.sizes[absorbed]


@kernel
def add_fronts(neighbors: Integers, ends: Integers, merges: Integers, evidence: Floats) -> None:
    """Credit each merge with the points that have a neighbour across it, on the side with fewer."""
    never = len(merges)
    heirs, absorbed_at = np.arange(len(ends)), np.full(len(ends), never)
    for step in range(len(merges)):
        heirs[merges[step, 1]], absorbed_at[merges[step, 1]] = merges[step, 0], step
    seen_by, credited_by = np.full(len(ends), -1), np.full(never + 1, -1)
    witnesses = np.zeros((never + 1, 2))  # by side
    for point in range(len(ends)):
        seen_by[ends[point]] = point
        for other in neighbors[point]:
            a, b, step, side = ends[point], ends[other], -1, 0
            if seen_by[b] == point:
                continue
            seen_by[b] = point
            while a != b and step != never:  # up to the merge that joins them
                step = min(absorbed_at[a], absorbed_at[b])
                side = int(absorbed_at[a] == step)
                a, b = (heirs[a], b) if side else (a, heirs[b])
            witnesses[step, side] += credited_by[step] != point
            credited_by[step] = point
    depth = math.sqrt(max(neighbors.shape[1], 32))  # more neighbours see from farther back
    for step in range(len(merges)):
        evidence[step] += math.sqrt(min(witnesses[step, 0], witnesses[step, 1]) / depth)


@leaf
def raise_to_children(merges: Integers, evidence: Floats, strongest: Floats) -> None:
    """A split is as well founded as any split that needs it. `strongest` starts at −∞."""
    for step in range(len(merges)):
        survivor, absorbed = merges[step, 0], merges[step, 1]
        evidence[step] = max(evidence[step], strongest[survivor], strongest[absorbed])
        strongest[survivor] = evidence[step]
