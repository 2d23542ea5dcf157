"""The hierarchy of `apc`: one pass of climbing ants, then average linkage."""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.distance import cdist

from swarmkit.kernels import Floats, Integers, spans, spread
from swarmkit.kernels.linkage import link_by_average
from swarmkit_apc.hierarchy import LINKAGE, SPACING, VALLEY, Splits
from swarmkit_apc.pheromone import ascend, lay
from swarmkit_apc.shapes import members, per_group, principal_axes, totals
from swarmkit_apc.valleys import axes_for, chance_level, find_valley

if TYPE_CHECKING:
    from swarmkit_apc import PheromoneDensity

_BATCH, _SHARE = 128, 16  # ants that climb between two looks at who is taken, and a thread's share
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
    distances = _mean_distances(points, weights, groups, threads)
    merges, _ = link_by_average(distances, totals(groups, weights))
    evidence = np.maximum.accumulate(_valleys(points, weights, groups, merges))
    linked = Splits(founders[merges], evidence, np.where(evidence > -math.inf, VALLEY, LINKAGE))
    followers = np.setdiff1d(np.arange(len(points)), founders)
    edges = np.column_stack([founders[groups[followers]], followers])
    within = Splits.of(edges, np.full(len(edges), -math.inf), SPACING)
    return Splits.joined(within, linked).strongest_first(), delta


def gather(
    points: Floats, weights: Floats, delta: float, method: "PheromoneDensity", threads: int
) -> Integers:
    """The paper's single pass, in row order: each free ant climbs, and joins or founds a centre."""
    field, literal = lay(points, weights, delta), method.step == "literal"
    steps = method.max_steps or (100_000 if literal else 1_000)
    groups = np.full(len(points), -1)
    centers, levels, count = np.empty_like(points), np.empty(len(points)), 0

    def climb(ants: Integers) -> tuple[Floats, Floats]:
        return ascend(field, points[ants], method.eta, literal, steps)

    while len(ants := np.flatnonzero(groups < 0)[:_BATCH]):
        climbs = spread(climb, [ants[slice(*s)] for s in spans(len(ants), _SHARE)], threads)
        tops, densities = map(np.concatenate, zip(*climbs, strict=True))
        for ant, top, density in zip(ants, tops[:, None], densities, strict=True):
            if groups[ant] >= 0:
                continue
            gaps = cdist(top, centers[:count])[0]
            near = np.flatnonzero(gaps < 2 * delta)
            ratios = levels[near] / density
            if len(near := near[np.minimum(ratios, 1 / ratios) > method.threshold]):
                groups[ant] = near[gaps[near].argmin()]
            else:
                groups[(groups < 0) & (cdist(top, points)[0] < delta / 2)] = groups[ant] = count
                centers[count], levels[count], count = top, density, count + 1
    return groups


def _default_delta(points: Floats) -> float:
    """A share of the distance within which a typical point has √n others."""
    distances = cdist(points[:: len(points) // 200 + 1], points)
    rank = min(math.isqrt(len(points)), len(points) - 1)
    return _SPREAD * float(np.median(np.partition(distances, rank)[:, rank])) or 1.0


def _mean_distances(points: Floats, weights: Floats, groups: Integers, threads: int) -> Floats:
    """Between each two groups, over all pairs of their members."""
    order = np.argsort(groups, kind="stable")
    points, shares = points[order], (weights / totals(groups, weights)[groups])[order]
    groups = groups[order]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    means = np.zeros((len(starts), len(starts)))

    def to_later_groups(span: tuple[int, int]) -> Floats:
        part, first = slice(*span), groups[span[0]]
        distances = cdist(points[part], points[starts[first] :]) * shares[starts[first] :]
        sums = np.add.reduceat(distances, starts[first:] - starts[first], axis=1)
        return per_group(np.add, groups[part], sums * shares[part, None])

    parts = spans(len(points), 64)
    for (start, _), sums in zip(parts, spread(to_later_groups, parts, threads), strict=True):
        means[groups[start] : groups[start] + len(sums), groups[start] :] += sums
    means = np.triu(means, 1)
    return means + means.T


def _valleys(points: Floats, weights: Floats, groups: Integers, merges: Integers) -> Floats:
    """For each merge, by how much the valley between its sides beats chance."""
    evidence, sides = np.full(len(merges), -math.inf), members(groups)
    for step, (kept, gone) in enumerate(merges):
        rows, cut = np.concatenate([sides[kept], sides[gone]]), len(sides[kept])
        sides[kept], sides[gone] = rows, rows[:0]
        if min(cut, len(rows) - cut) >= _LEAST_CLUSTER:
            leading = principal_axes(points[rows], weights[rows])[:, : axes_for(len(rows))]
            valley = find_valley(leading, weights[rows], np.arange(len(rows)) >= cut, 0, 0.8)
            evidence[step] = valley.z - _PICKED - chance_level(len(merges) - step + 1, leading)
    return evidence
