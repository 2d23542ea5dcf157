"""The best way found to split each cluster in two, by Hartigan's method with two means."""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf, spread
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.groups import (
    group_order,
    hartigan_factor,
    kernel_weights,
    squared_distance,
    weight_of,
)
from swarmkit_kmeans import tuning
from swarmkit_kmeans.candidates import working_centers
from swarmkit_kmeans.clustering import Clustering, Data, prefetch_row

_JOB_VALUES = 2**20  # of the rows that a thread takes at a time


class Splits(NamedTuple):
    gains: Floats  # for each cluster, the fall in SSE
    leaving: Array  # for each row, whether it goes to the new half


def find_splits(
    data: Data, clustering: Clustering, tried: Array, distances: Floats, rng: np.random.Generator
) -> Splits:
    """Each `tried` cluster is first cut across the line from its mean to a row that is drawn by
    weight × distance. The others get a gain of 0."""
    labels, centers = clustering.labels, working_centers(data, clustering)
    order, (k, features) = group_order(labels), centers.shape
    starts = np.append(0, np.bincount(labels, minlength=k).cumsum())
    splits = Splits(np.zeros(k), np.zeros(len(labels), np.bool_))
    draws = rng.random(len(centers))
    clusters = centers, clustering.masses, starts, draws

    def split(job: Array) -> None:
        halves = np.empty((2, features), centers.dtype), np.empty(2)
        weights = kernel_weights(data.weights)
        _split(data.rows, weights, distances, order, *clusters, job, *halves, *splits)

    jobs = np.diff(starts)[tried].cumsum() * (features + 32) // _JOB_VALUES
    spread(split, np.split(tried, np.flatnonzero(np.diff(jobs)) + 1), data.threads)
    return Splits(np.nan_to_num(splits.gains, posinf=0.0), splits.leaving)


@leaf
def _split(
    rows: Array,
    weights: Floats,
    distances: Floats,
    order: Array,
    centers: Array,
    masses: Floats,
    starts: Array,
    draws: Floats,
    clusters: Array,
    means: Array,
    half_masses: Floats,
    gains: Floats,
    leaving: Array,
) -> None:
    for cluster in clusters:
        members = order[starts[cluster] : starts[cluster + 1]]
        seed = _draw(members, weights, distances, draws[cluster])
        if seed < 0 or not masses[cluster] > weight_of(weights, seed) * (1 + 1e-6):
            continue
        for feature in range(rows.shape[1]):
            means[0, feature], means[1, feature] = centers[cluster, feature], rows[seed, feature]
        half_masses[0], half_masses[1] = masses[cluster], 0.0
        _cross(rows, seed, weight_of(weights, seed), means, half_masses, leaving)
        # The law of cosines tells which rows are on the seed's side of the mean.
        for place, row in enumerate(members):
            prefetch_row(rows, members, place)
            spare = half_masses[0] > weight_of(weights, row) * (1 + 1e-6) and row != seed
            if spare and squared_distance(rows, row, rows, seed) < distances[row] + distances[seed]:
                _cross(rows, row, weight_of(weights, row), means, half_masses, leaving)
        for _ in range(tuning.SPLIT_PASSES):
            moved = False
            for row in members:
                side, weight = int(leaving[row]), weight_of(weights, row)
                saving = hartigan_factor(half_masses[side], -weight)
                saving *= squared_distance(rows, row, means, side)
                cost = hartigan_factor(half_masses[1 - side], weight)
                if cost * squared_distance(rows, row, means, 1 - side) < saving:
                    _cross(rows, row, weight, means, half_masses, leaving)
                    moved = True
            if not moved:
                break
        between = squared_distance(means, 0, means, 1)  # Ward's formula
        gains[cluster] = between * half_masses[0] * half_masses[1] / masses[cluster]


@inlined
def _draw(members: Array, weights: Floats, distances: Floats, fraction: float) -> int:
    """The member at that fraction of the total of weight × distance; −1 if that is 0."""
    sse, chosen = 0.0, -1
    for row in members:
        sse += weight_of(weights, row) * distances[row]
    left = fraction * sse
    for row in members:
        share = weight_of(weights, row) * distances[row]
        chosen = natural(row) if share > 0 and left >= 0 else chosen
        left -= share
    return chosen


@inlined
def _cross(
    rows: Array, row: int, weight: float, means: Array, masses: Floats, leaving: Array
) -> None:
    """Move a row to the other half."""
    source, target = int(leaving[row]), 1 - int(leaving[row])
    leaving[row] = target
    masses[source] -= weight
    masses[target] += weight
    push = means.dtype.type(weight / masses[source])
    pull = means.dtype.type(weight / masses[target])
    for feature in range(rows.shape[1]):
        means[source, feature] -= push * (rows[row, feature] - means[source, feature])
    for feature in range(rows.shape[1]):
        means[target, feature] += pull * (rows[row, feature] - means[target, feature])
