"""The hierarchy of `peaks`: dips in density first, then valleys between mounds."""

import math

import numpy as np

from swarmkit.kernels import Floats, Integers
from swarmkit_apc.basins import grow_tree
from swarmkit_apc.hierarchy import DIP, SPACING, Splits
from swarmkit_apc.regions import Division
from swarmkit_apc.terrain import survey

_DOUBT = np.array([-1.25, 4.55])  # a dip below this range is chance, and one above it is real
_ON_A_LINE = 3.0  # there every border is a narrow neck, and chance dips score this much more
_MOST_FEATURES = 64


def find_splits(points: Floats, weights: Floats, threads: int) -> Splits:
    """Every split from one cluster down to single points. Those to make have evidence above 0."""
    if len(points) == 1:
        return Splits.of(np.empty((0, 2), np.intp), np.empty(0), DIP)
    terrain = survey(_condensed(points), weights, threads)
    tree = grow_tree(terrain, np.zeros(len(points), np.intp))
    bar = _widest_gap(tree.evidence, _DOUBT + _ON_A_LINE * terrain.is_a_line)
    division = Division(terrain, tree._replace(evidence=tree.evidence - bar))
    division.split_touching_mounds()
    division.add_spare_splits()
    # Below those, each region goes on by its dips, and each basin by its longest steps.
    inner = grow_tree(terrain, division.labels)
    ceilings = np.array([region.ceiling for region in division.regions])
    evidence = np.minimum(inner.evidence - bar, ceilings[division.labels[inner.merges[:, 0]]])
    dips = Splits.of(inner.merges, evidence, DIP)
    return Splits.joined(_steps(points, inner.steps), dips, division.splits()).strongest_first()


def _condensed(points: Floats) -> Floats:
    """Wide points in their leading principal components, since shapes cost features cubed."""
    if points.shape[1] <= _MOST_FEATURES:
        return points
    from sklearn.utils.extmath import randomized_svd

    count = min(_MOST_FEATURES, len(points) - 1)
    scores, spreads, _ = randomized_svd(
        points - points.mean(axis=0),
        count,
        n_iter=2,
        power_iteration_normalizer="LU",
        random_state=0,
    )
    return np.multiply(scores, spreads, order="C")


def _widest_gap(evidence: Floats, doubt: Floats) -> float:
    """The middle of the widest gap in the evidence, within the range where there is doubt."""
    levels = np.sort(np.append(evidence, doubt).clip(*doubt))
    widest = np.diff(levels).argmax()
    return levels[widest : widest + 2].mean()


def _steps(points: Floats, steps: Integers) -> Splits:
    climbers = np.flatnonzero(steps != np.arange(len(steps)))
    lengths = np.linalg.norm(points[climbers] - points[steps[climbers]], axis=1)
    climbers = climbers[np.argsort(lengths, kind="stable")]
    edges = np.column_stack([steps[climbers], climbers])
    return Splits.of(edges, np.full(len(edges), -math.inf), SPACING)
