"""From a run to the hierarchy of `peaks`."""

import numpy as np

import swarmkit
from swarmkit_apc.constants import LEAST_BALANCED, LOW_DIMENSION, SAMPLE_ROWS, SAMPLE_VALUES
from swarmkit_apc.peaks.density import balanced
from swarmkit_apc.peaks.rounding import dithered
from swarmkit_apc.peaks.splitting import find_splits
from swarmkit_apc.shared.arrays import reduced
from swarmkit_apc.shared.fitting import Sample
from swarmkit_apc.shared.hierarchy import Hierarchy


def fit_peaks(run: swarmkit.Run, size: int | None) -> Hierarchy:
    """The hierarchy of a sample of at most `size` rows, carried to all rows."""
    problem = swarmkit.ClusteringProblem.require(run.problem)
    features = np.count_nonzero(problem.upper > problem.lower) or 1
    size = size or int(np.clip(SAMPLE_VALUES // features, *SAMPLE_ROWS))
    sample = Sample.draw(run, size, rescale=False)
    points, weights = reduced(sample.anchors.points), sample.weights
    splits = find_splits(points := dithered(points), weights, run.threads)
    if splits.found == 1 and 1 < points.shape[1] <= LOW_DIMENSION and len(points) >= LEAST_BALANCED:
        # Standardising can squeeze the gaps of a drawing until neighbourhoods span them.
        rescaled = find_splits(balanced(points, run.threads), weights, run.threads)
        splits = rescaled if rescaled.found > 1 else splits
    return sample.hierarchy(splits, len(points), run.threads)
