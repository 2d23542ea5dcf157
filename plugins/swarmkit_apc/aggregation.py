"""APC as in Ghosh et al. (2008): form clusters (section 3.1), then merge them (section 3.2)."""

import math
from typing import TYPE_CHECKING

import numpy as np

import swarmkit
from swarmkit.kernels import Floats, Integers, inlined, kernel
from swarmkit.kernels.groups import squared_distance
from swarmkit.kernels.linkage import link_by_average
from swarmkit.kernels.pairs import euclidean_distances
from swarmkit.kernels.vectors.blocks import to_blocks
from swarmkit_apc import constants
from swarmkit_apc.climbing import StepRule, climb
from swarmkit_apc.shared.arrays import leading_axes, members, reduced, totals
from swarmkit_apc.shared.fitting import Sample
from swarmkit_apc.shared.hierarchy import Basis, Hierarchy, Splits
from swarmkit_apc.shared.valleys import axes_for, critical_z, find_valley
from swarmkit_apc.vectors import find_within, mean_distances, set_row

if TYPE_CHECKING:
    from swarmkit_apc import PheromoneDensity


def fit_apc(method: "PheromoneDensity", run: swarmkit.Run) -> Hierarchy:
    """Both phases. The default δ shrinks until the first leaves at least k clusters."""
    sample = Sample.draw(run, method.sample, rescale=method.scale == "minmax")
    points, weights = sample.anchors.points.astype(np.float64, copy=False), sample.weights
    k, delta = sample.problem.k or 1, method.delta or _default_delta(points)
    while (clusters := form_clusters(points, weights, delta, method, run.threads)).max() + 1 < k:
        if method.delta or delta < 1e-150:
            raise ValueError(
                f"apc: delta = {delta:g} leaves {clusters.max() + 1} of the k = {k} clusters; "
                "lower delta, or leave it out"
            )
        delta *= 0.8
    splits = merge_clusters(points, weights, clusters)
    return sample.hierarchy(splits, int(clusters.max()) + 1, run.threads, delta)


def form_clusters(
    points: Floats, weights: Floats, delta: float, method: "PheromoneDensity", threads: int
) -> Integers:
    """The pseudo code of section 3.1. No climb depends on another, so all are made first."""
    literal = method.step == "literal"
    rule = StepRule(float(method.eta), literal, method.max_steps or (100_000 if literal else 1_000))
    summits, densities = climb(points, weights, delta, rule, threads)
    return _assign(
        to_blocks(points, np.float64), summits, densities, float(delta), float(method.threshold)
    )


@kernel
def _assign(
    points: Floats, summits: Floats, densities: Floats, delta: float, threshold: float
) -> Integers:
    """Each unassigned ant joins a matching centre, or its summit becomes a new centre Z."""
    clusters, count = np.full(len(summits), -1), 0
    centers = np.full(points.shape, math.inf)
    founders, near = np.full(len(summits), -1), np.full(len(summits), -1)
    for ant in range(len(summits)):
        if clusters[ant] >= 0:
            continue
        found = find_within(centers, (0, count), summits, ant, 2 * delta, near)
        clusters[ant] = _matching_center(near[:found], founders, summits, densities, ant, threshold)
        if clusters[ant] >= 0:
            continue
        set_row(centers, count, summits[ant])
        clusters[ant], founders[count] = count, ant
        found = find_within(points, (ant, len(summits)), summits, ant, delta / 2, near)
        for other in near[:found]:
            if clusters[other] < 0:
                clusters[other] = count
        count += 1
    return clusters


@inlined
def _matching_center(
    near: Integers, founders: Integers, summits: Floats, densities: Floats, ant: int, least: float
) -> int:
    """Of the centres within 2δ, the nearest whose density ratio is above `least`; −1 if none."""
    match, nearest = -1, math.inf
    for center in near:
        ratio = densities[founders[center]] / densities[ant]
        distance = squared_distance(summits, ant, summits, founders[center])
        if min(ratio, 1 / ratio) > least and distance < nearest:
            match, nearest = center, distance
    return match


def merge_clusters(points: Floats, weights: Floats, clusters: Integers) -> Splits:
    """Section 3.2: average linkage over the clusters, all the way to one."""
    firsts = np.unique(clusters, return_index=True)[1]
    sizes = totals(clusters, weights)
    merges, _ = link_by_average(mean_distances(points, weights, clusters), sizes)
    evidence = np.maximum.accumulate(_valley_evidence(reduced(points), weights, clusters, merges))
    bases = np.where(evidence > -math.inf, Basis.VALLEY, Basis.LINKAGE)
    others = np.flatnonzero(firsts[clusters] != np.arange(len(points)))
    within = Splits.unfounded(np.column_stack([firsts[clusters[others]], others]))
    return Splits.joined(within, Splits(firsts[merges], evidence, bases)).strongest_first()


def _default_delta(points: Floats) -> float:
    """A share of the distance within which a typical point has √n others."""
    distances = euclidean_distances(points[:: len(points) // 200 + 1], points, np.float64)
    distances.partition(rank := min(math.isqrt(len(points)), len(points) - 1))
    return constants.DELTA_SHARE * float(np.median(distances[:, rank])) or 1.0


def _valley_evidence(
    points: Floats, weights: Floats, clusters: Integers, merges: Integers
) -> Floats:
    """For each merge, the z of the valley between its sides less the critical z. It decides k."""
    evidence, sides, columns = np.full(len(merges), -math.inf), members(clusters), points.T.copy()
    for step, (kept, gone) in enumerate(merges.tolist()):
        rows, cut = np.concatenate([sides[kept], sides[gone]]), len(sides[kept])
        sides[kept], sides[gone] = rows, rows[:0]
        if min(cut, len(rows) - cut) >= constants.LEAST_APC_CLUSTER:
            leading, _ = leading_axes(columns.take(rows, 1), weights[rows], axes_for(len(rows)))
            side = (np.arange(len(rows)) >= cut).astype(np.float64)
            z = find_valley(leading, weights[rows], side, 0, constants.VALLEY_DEPTHS[1][1])
            z -= constants.APC_SELECTION_PENALTY
            evidence[step] = z - critical_z(len(merges) - step + 1, *leading.shape)
    return evidence
