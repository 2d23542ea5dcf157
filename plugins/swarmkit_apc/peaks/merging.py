"""Merge neighbouring basins, the least significant dip between them first."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, inlined, kernel, leaf
from swarmkit_apc import constants


class Basins(NamedTuple):
    """A basin has its peak's row. `peaks` and `variances` (a sum) have a column for each scale."""

    peaks: Floats
    variances: Floats
    sizes: Floats
    height_sums: Floats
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
        evidence[done] = scores[weakest] + _prior(basins, borders, weakest)
        left = _join_borders(basins, borders, weakest, live[:left], border_to)
        join_basins(basins, survivor, absorbed)
        for border in live[:left]:
            if ends[border, 0] == survivor:
                border_to[ends[border, 1]] = -1
                scores[border] = _score(basins, borders, border)


@inlined
def _length(basins: Basins, borders: Borders, border: int, scale: int) -> float:
    """log(1 + the longer side's radius in spacings at the saddle). Long sides dip by chance."""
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
        clearest = max(
            clearest,
            dip / noise - constants.SCORE_PER_LENGTH * _length(basins, borders, border, scale),
        )
    neck = (borders.links[border] + 1) / min(basins.sizes[a], basins.sizes[b])
    return clearest - constants.SCORE_PER_NECK * math.log(neck)


@leaf
def _prior(basins: Basins, borders: Borders, border: int) -> float:
    """True splits tend to have short, large sides of unlike density, and few links between them.

    But a side that is far sparser than the other is often a chance clump in its long tail.
    """
    a, b = borders.ends[border, 0], borders.ends[border, 1]
    length = _length(basins, borders, border, min(1, basins.peaks.shape[1] - 1))
    contrast = abs(
        basins.height_sums[a] / basins.sizes[a] - basins.height_sums[b] / basins.sizes[b]
    )
    size = min(basins.sizes[a], basins.sizes[b])
    in_tail = min(max(contrast - constants.TAIL_CONTRAST, 0.0), 1.0)
    return (
        constants.PRIOR_PER_SIZE * math.log(size)
        + constants.PRIOR_PER_CONTRAST * min(contrast, constants.MOST_CONTRAST)
        - constants.PRIOR_IN_TAIL * in_tail
        - constants.PRIOR_PER_LENGTH * length
        - constants.PRIOR_PER_LINK * math.sqrt(borders.links[border])
    )


@leaf
def _join_borders(
    basins: Basins, borders: Borders, gone: int, live: Integers, border_to: Integers
) -> int:
    """Give both sides' borders to the survivor, one per neighbour. Returns how many stay live."""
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
            duplicate = border_to[far]
            for scale in range(saddles.shape[1]):
                # From the lower side, the way to the joint peak leads over the saddle just merged.
                if basins.peaks[near, scale] < basins.peaks[survivor + absorbed - near, scale]:
                    saddles[border, scale] = min(saddles[border, scale], saddles[gone, scale])
                if duplicate >= 0:
                    saddles[duplicate, scale] = max(
                        saddles[duplicate, scale], saddles[border, scale]
                    )
            if duplicate >= 0:
                borders.links[duplicate] += borders.links[border]
                continue
            border_to[far], ends[border, 0], ends[border, 1] = border, survivor, far
        live[left] = border
        left += 1
    return left


@leaf
def join_basins(basins: Basins, survivor: int, absorbed: int) -> None:
    """Add the statistics of one basin to those of another."""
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
    basins.height_sums[survivor] += basins.height_sums[absorbed]
    basins.masses[survivor] += basins.masses[absorbed]
    basins.sizes[survivor] += basins.sizes[absorbed]


@kernel
def add_border_evidence(
    neighbors: Integers, peak_of: Integers, merges: Integers, evidence: Floats
) -> None:
    """Add the root of the count of points with a neighbour across the dip, on the side with fewer.

    A dip that holds along a broad border is no chance, however shallow.
    """
    never = len(merges)
    parents, absorbed_at = np.arange(len(peak_of)), np.full(len(peak_of), never)
    for step in range(len(merges)):
        parents[merges[step, 1]], absorbed_at[merges[step, 1]] = merges[step, 0], step
    seen_by, credited_by = np.full(len(peak_of), -1), np.full(never + 1, -1)
    counts = np.zeros((never + 1, 2))  # by side
    for point in range(len(peak_of)):
        seen_by[peak_of[point]] = point
        for other in neighbors[point]:
            a, b, step, side = peak_of[point], peak_of[other], -1, 0
            if seen_by[b] == point:
                continue
            seen_by[b] = point
            while a != b and step != never:  # up to the merge that joins them
                step = min(absorbed_at[a], absorbed_at[b])
                side = int(absorbed_at[a] == step)
                a, b = (parents[a], b) if side else (a, parents[b])
            counts[step, side] += credited_by[step] != point
            credited_by[step] = point
    depth = math.sqrt(max(neighbors.shape[1], 32))  # more neighbours see from farther back
    for step in range(len(merges)):
        evidence[step] += math.sqrt(min(counts[step, 0], counts[step, 1]) / depth)


@leaf
def raise_to_children(merges: Integers, evidence: Floats, strongest: Floats) -> None:
    """Raise each merge's evidence to that of any merge below it. `strongest` starts at −∞."""
    for step in range(len(merges)):
        survivor, absorbed = merges[step, 0], merges[step, 1]
        evidence[step] = max(evidence[step], strongest[survivor], strongest[absorbed])
        strongest[survivor] = evidence[step]
