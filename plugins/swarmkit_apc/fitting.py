"""What both methods do around their own splits: sample, then carry the result to every row."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.spatial import KDTree

import swarmkit
from swarmkit.kernels import Floats, Integers
from swarmkit_apc.anchors import LOW_DIMENSION, Anchors
from swarmkit_apc.gaps import wide_gaps
from swarmkit_apc.hierarchy import PILE, SPACING, Hierarchy, Splits
from swarmkit_apc.rounding import among_first, unlayered, unrounded
from swarmkit_apc.sampling import distinct, sample_rows

if TYPE_CHECKING:
    from swarmkit_apc import Peaks, PheromoneDensity

_MOST_PILES = 32


class _Sample(NamedTuple):
    anchors: Anchors
    weights: Floats
    homes: Integers  # the anchor of each row that is in it


def fit_peaks(method: "Peaks", run: swarmkit.Run) -> Hierarchy:
    from swarmkit_apc.peaks import find_splits

    problem = _problem(run)
    few_features = np.count_nonzero(problem.upper > problem.lower) <= LOW_DIMENSION
    size = method.sample or (20_000 if few_features else 8_000)
    sample = anchors, weights, _ = _anchor(run, size, rescale=False)
    points = anchors.points
    splits = find_splits(unlayered(points), weights, run.threads)
    # A density read from few distinct points can miss clusters that are plain to see.
    if (splits.found == 1 or points.shape[1] == 1) and (copies := unrounded(points, weights)):
        splits = _finer(splits, among_first(find_splits(*copies, run.threads), len(points)))
    splits = _finer(splits, wide_gaps(points))
    return _hierarchy(run, size, sample, splits, len(weights))


def fit_apc(method: "PheromoneDensity", run: swarmkit.Run) -> Hierarchy:
    from swarmkit_apc.aggregation import aggregate

    sample = anchors, weights, _ = _anchor(run, method.sample, rescale=method.scale == "minmax")
    splits, delta = aggregate(anchors.points, weights, method, _problem(run).k or 1, run.threads)
    groups = 1 + int(np.count_nonzero(splits.bases != SPACING))
    return _hierarchy(run, method.sample, sample, splits, groups, delta)


def _finer(splits: Splits, rival: Splits | None) -> Splits:
    return rival if rival and rival.found > splits.found else splits


def _problem(run: swarmkit.Run) -> swarmkit.ClusteringProblem:
    return swarmkit.ClusteringProblem.require(run.problem)


def _anchor(run: swarmkit.Run, size: int, rescale: bool) -> _Sample:
    problem = _problem(run)
    least = problem.k or 1
    points, weights = sample_rows(problem.data, problem.weights, size, least, run.rng, run.threads)
    lower, upper = problem.lower, problem.upper
    if problem.weights is not None:  # rows of no weight have no say
        lower, upper = points.min(axis=0), points.max(axis=0)
    columns = np.flatnonzero(upper > lower) if (upper > lower).any() else np.zeros(1, np.intp)
    origin, scale = np.zeros(len(columns)), np.ones(len(columns))
    if rescale and (upper > lower).any():
        origin, scale = origin + lower[columns], scale * (upper - lower)[columns]
    points, weights, homes = distinct((points.take(columns, axis=1) - origin) / scale, weights)
    return _Sample(Anchors(points, len(lower), columns, origin, scale), weights, homes)


def _hierarchy(
    run: swarmkit.Run,
    size: int,
    sample: _Sample,
    splits: Splits,
    finest: int,
    delta: float | None = None,
) -> Hierarchy:
    problem, (anchors, weights, homes) = _problem(run), sample
    ungrouped = splits.found == 1 or len(weights) < 2 * splits.found
    if ungrouped and _are_piles(anchors.points, weights):
        splits.evidence[: finest - 1], splits.bases[: finest - 1] = np.inf, PILE
    if len(problem.data) > size:
        anchors = anchors.with_patches(splits.cut(splits.found))
    if not len(homes) == len(problem.data) <= size:
        homes = anchors.locate(problem.data, run.threads)
    k, shares = problem.k or splits.found, weights / weights.sum()
    return Hierarchy(k, splits.found, finest, delta, splits, anchors, shares, homes)


def _are_piles(points: Floats, weights: Floats) -> bool:
    """Whether the data is a few rows repeated many times, other than the steps of a rating."""
    if len(points) > min(_MOST_PILES, np.median(weights)):
        return False
    spacing = KDTree(points).query(points, [2])[0]
    too_few = len(points) <= 2 * min(points.shape[1], 2)  # to tell a grid by
    return too_few or np.median(spacing) > min(1.001 * spacing.min(), 2)
