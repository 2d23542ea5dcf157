"""Redraw the ragged boundaries between mounds that touch, by a few steps of a mixture model."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, kernel
from swarmkit_apc.shapes import add_squares, dot, members, moments, slope, trace, whiten
from swarmkit_apc.terrain import Terrain

_STEPS = 6
_FREEDOM = 8  # of Student's t, whose tails forgive outliers
_MOUND = 0.6
_LEAST_SIZE = 5
_NEIGHBORS, _MORE_CROSSINGS = 8, 1.7
_CAUTION = 3  # times the shrinkage of OAS, since the points were also used to pick the cluster


def smooth_boundaries(terrain: Terrain, labels: Integers) -> Integers:
    """New labels, in which points may have moved between mounds."""
    groups, weights = members(labels), np.zeros(len(labels))
    before = _crossings(terrain.neighbors, labels, len(groups))
    mounds = before.sum(axis=1) > 0
    for cluster in np.flatnonzero(mounds):
        rows = groups[cluster]
        weights[rows] = terrain.typical_weights(rows)
        mounds[cluster] = _is_mound(terrain, rows, weights[rows])
    touching = (before > 0) & mounds & mounds[:, None]
    if not touching.any():
        return labels
    redrawn = _fit_mixture(terrain.columns, weights, labels, touching)
    # The model is wrong for clusters that it tears up, or where it parts many more neighbours.
    intact = np.bincount(labels, redrawn == labels) > 0.6 * np.bincount(labels)
    after = _crossings(terrain.neighbors, redrawn, len(groups))
    allowed = (after <= _MORE_CROSSINGS * before + 2) & intact & intact[:, None]
    return np.where(allowed[labels, redrawn], redrawn, labels)


@kernel
def _crossings(neighbors: Integers, labels: Integers, count: int) -> Floats:
    """The links between each two clusters, those to nearer neighbours counting for more."""
    links = np.zeros((count, count))
    for point in range(len(labels)):
        for rank in range(min(_NEIGHBORS, neighbors.shape[1])):
            a, b = labels[point], labels[neighbors[point, rank]]
            if a != b:
                links[a, b] = links[b, a] = links[a, b] + 1 / (rank + 1)
    return links


def _is_mound(terrain: Terrain, rows: Integers, weights: Floats) -> bool:
    if (size := float(np.count_nonzero(weights))) < _LEAST_SIZE:
        return False
    squares, _ = _mahalanobis(terrain.columns.take(rows, axis=1), weights, size, 0.1)
    return slope(terrain.relief[rows], squares, weights) > _MOUND


def _fit_mixture(columns: Floats, weights: Floats, labels: Integers, touching: Array) -> Integers:
    """EM, in which each cluster competes only for its own points and those of its neighbours."""
    reach = touching | np.diag(touching.any(axis=1))
    clusters, rows = np.nonzero(reach[:, labels])  # an entry for each claim to a point
    claims = [slice(group[0], group[-1] + 1) for group in members(clusters) if len(group)]
    parts = [(claim, columns.take(rows[claim], axis=1), weights[rows[claim]]) for claim in claims]
    shares, fits = (clusters == labels[rows]) * 1.0, np.empty(len(rows))
    for _ in range(_STEPS):
        for claim, part, masses in parts:
            fits[claim] = _log_density(part, masses, shares[claim])
        best = np.full(len(labels), -np.inf)
        np.maximum.at(best, rows, fits)
        shares = np.exp((fits - best[rows]).clip(-200))
        shares /= np.bincount(rows, shares)[rows]
    redrawn, won = labels.copy(), fits == best[rows]
    redrawn[rows[won]] = clusters[won]
    return redrawn


def _log_density(columns: Floats, weights: Floats, shares: Floats) -> Floats:
    size = float(shares @ (weights > 0))
    squares, log_volume = _mahalanobis(columns, weights * shares, size, 0.01)
    power = (_FREEDOM + len(columns)) / 2
    return np.log(weights @ shares) - log_volume - power * np.log1p(squares / _FREEDOM)


@kernel
def _mahalanobis(
    columns: Floats, weights: Floats, size: float, least: float
) -> tuple[Floats, float]:
    """Squared distances from the mean, and the log of the ellipsoid's volume.

    The covariance is shrunk toward a sphere, by `least` or as its `size` points call for.
    """
    offsets, covariance = moments(columns, weights)
    features, entries = len(columns), covariance.ravel()
    level = max(trace(covariance) / features, 1e-100)
    unevenness = dot(entries, entries) / level**2
    excess = (size + 1) * max(unevenness - features, 1e-12)
    shrinkage = min(max(_CAUTION * (unevenness + features**2) / excess, least), 1.0)
    for entry in range(len(entries)):
        entries[entry] *= 1 - shrinkage
    log_volume, squares = whiten(offsets, covariance, shrinkage * level), np.zeros(len(weights))
    add_squares(squares, offsets, weights)
    return squares, log_volume
