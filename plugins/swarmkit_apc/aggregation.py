"""The hierarchy of `apc`: one pass of climbing ants, then average linkage."""

import math
from typing import TYPE_CHECKING

import numpy as np

from swarmkit.kernels import Floats, Integers, kernel, leaf
from swarmkit.kernels.linkage import link_by_average
from swarmkit.kernels.pairs import euclidean_distances
from swarmkit.kernels.vectors.blocks import distances_to_one, to_blocks
from swarmkit.kernels.vectors.simd import LANES, broadcast, fma, lane, mask_bits, sqrt
from swarmkit_apc.hierarchy import LINKAGE, SPACING, VALLEY, Splits
from swarmkit_apc.pheromone import Gait, ascend
from swarmkit_apc.shapes import condensed, leading_axes, members, totals
from swarmkit_apc.valleys import axes_for, chance_level, find_valley

if TYPE_CHECKING:
    from swarmkit_apc import PheromoneDensity

_LEAST_CLUSTER = 10
_SPREAD = 0.3
_PICKED = 1.0  # the ants' groups already end at chance valleys, which raises the bar


def aggregate(
    points: Floats, weights: Floats, method: "PheromoneDensity", k: int, threads: int
) -> tuple[Splits, float]:
    """The splits down to the ants' groups, of which there are at least k, and the δ used."""
    delta = method.delta or _default_delta(points)
    while (groups := gather(points, weights, delta, method, threads)).max() + 1 < k:
        if method.delta or delta < 1e-150:
            raise ValueError(
                f"apc: delta = {delta:g} leaves {groups.max() + 1} of the k = {k} clusters; "
                "lower delta, or leave it out"
            )
        delta *= 0.8
    founders = np.unique(groups, return_index=True)[1]
    merges, _ = link_by_average(_mean_distances(points, weights, groups), totals(groups, weights))
    evidence = np.maximum.accumulate(_valleys(condensed(points), weights, groups, merges))
    linked = Splits(founders[merges], evidence, np.where(evidence > -math.inf, VALLEY, LINKAGE))
    followers = np.flatnonzero(founders[groups] != np.arange(len(points)))
    edges = np.column_stack([founders[groups[followers]], followers])
    within = Splits.of(edges, np.full(len(edges), -math.inf), SPACING)
    return Splits.joined(within, linked).strongest_first(), delta


def gather(
    points: Floats, weights: Floats, delta: float, method: "PheromoneDensity", threads: int
) -> Integers:
    """The paper's single pass. No climb depends on another, so all are made first."""
    literal = method.step == "literal"
    gait = Gait(float(method.eta), literal, method.max_steps or (100_000 if literal else 1_000))
    tops, densities = ascend(points, weights, delta, gait, threads)
    return _join_or_found(
        to_blocks(points, np.float64), tops, densities, float(delta), float(method.threshold)
    )


@kernel
def _join_or_found(
    homes: Floats, tops: Floats, densities: Floats, delta: float, threshold: float
) -> Integers:
    """In row order, each free ant joins the nearest matching centre, or its top becomes one."""
    groups, count = np.full(len(tops), -1), 0
    centers, levels = np.full(homes.shape, math.inf), np.empty(len(tops))
    for ant in range(len(tops)):
        if groups[ant] >= 0:
            continue
        nearest = (2 * delta) ** 2
        for first in range(0, count, LANES):
            squares = distances_to_one(centers, first // LANES, tops, ant)
            for place in range(LANES if mask_bits(squares < nearest) else 0):
                if lane(squares, place) < nearest:
                    ratio = levels[first + place] / densities[ant]
                    if min(ratio, 1 / ratio) > threshold:
                        groups[ant], nearest = first + place, lane(squares, place)
        if groups[ant] >= 0:
            continue
        for feature in range(tops.shape[1]):
            centers[count // LANES, feature, count % LANES] = tops[ant, feature]
        for block in range(ant // LANES, len(homes)):
            taken = mask_bits(distances_to_one(homes, block, tops, ant) < (delta / 2) ** 2)
            for other in range(block * LANES, min((block + 1) * LANES, len(tops)) if taken else 0):
                if taken >> other % LANES & 1 and groups[other] < 0:
                    groups[other] = count
        groups[ant], levels[count], count = count, densities[ant], count + 1
    return groups


def _default_delta(points: Floats) -> float:
    """A share of the distance within which a typical point has √n others."""
    distances = euclidean_distances(points[:: len(points) // 200 + 1], points, np.float64)
    distances.partition(rank := min(math.isqrt(len(points)), len(points) - 1))
    return _SPREAD * float(np.median(distances[:, rank])) or 1.0


def _mean_distances(points: Floats, weights: Floats, groups: Integers) -> Floats:
    """Between each two groups, over all pairs of their members."""
    order = np.argsort(groups, kind="stable")
    points, shares = points[order], (weights / totals(groups, weights)[groups])[order]
    means = np.zeros((groups.max() + 1,) * 2)
    _add_distances(points, to_blocks(points, np.float64), shares, groups[order], means)
    return means + means.T


@leaf
def _add_distances(
    points: Floats, blocks: Floats, shares: Floats, groups: Integers, means: Floats
) -> None:
    """Fill the upper triangle. The points are sorted by group."""
    for block in range(len(blocks)):
        first, stop = block * LANES, min(block * LANES + LANES, len(points))
        sums = broadcast(0, blocks)
        for point in range(stop - 1):
            sums = fma(sqrt(distances_to_one(blocks, block, points, point)), shares[point], sums)
            if groups[point] != groups[point + 1]:
                for other in range(max(first, point + 1), stop):
                    means[groups[point], groups[other]] += lane(sums, other - first) * shares[other]
                sums = broadcast(0, blocks)


def _valleys(points: Floats, weights: Floats, groups: Integers, merges: Integers) -> Floats:
    """For each merge, by how much the valley between its sides beats chance."""
    evidence, sides, columns = np.full(len(merges), -math.inf), members(groups), points.T.copy()
    for step, (kept, gone) in enumerate(merges.tolist()):
        rows, cut = np.concatenate([sides[kept], sides[gone]]), len(sides[kept])
        sides[kept], sides[gone] = rows, rows[:0]
        if min(cut, len(rows) - cut) >= _LEAST_CLUSTER:
            leading, _ = leading_axes(columns.take(rows, 1), weights[rows], axes_for(len(rows)))
            side = (np.arange(len(rows)) >= cut).astype(np.float64)
            z = find_valley(leading, weights[rows], side, 0, 0.8)
            evidence[step] = z - _PICKED - chance_level(len(merges) - step + 1, *leading.shape)
    return evidence
