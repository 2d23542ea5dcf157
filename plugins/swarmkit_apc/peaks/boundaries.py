"""Redraw the boundaries between unimodal clusters that touch, by EM on a mixture of Student's t."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, kernel
from swarmkit.kernels.moments import add_squares, dot, moments, trace, whiten
from swarmkit_apc import constants
from swarmkit_apc.peaks.density import Density, radial_decay
from swarmkit_apc.shared.arrays import members


def smooth_boundaries(density: Density, labels: Integers) -> Integers:
    """New labels, in which points may have moved between unimodal clusters."""
    groups, weights = members(labels), np.zeros(len(labels))
    before = _crossings(density.neighbors, labels, len(groups))
    unimodal = before.sum(axis=1) > 0
    for cluster in np.flatnonzero(unimodal):
        rows = groups[cluster]
        weights[rows] = density.inlier_weights(rows)
        unimodal[cluster] = _is_unimodal(density, rows, weights[rows])
    touching = (before > 0) & unimodal & unimodal[:, None]
    if not touching.any():
        return labels
    redrawn = _fit_mixture(density.columns, weights, labels, touching)
    # The model does not fit a cluster that loses many points, or whose neighbours it separates.
    kept = np.bincount(labels, redrawn == labels) / np.bincount(labels)
    intact = kept > constants.LEAST_KEPT_SHARE
    after = _crossings(density.neighbors, redrawn, len(groups))
    allowed = (after <= constants.MOST_CROSSING_GROWTH * before + 2) & intact & intact[:, None]
    return np.where(allowed[labels, redrawn], redrawn, labels)


@kernel
def _crossings(neighbors: Integers, labels: Integers, count: int) -> Floats:
    """The links between each two clusters, those to nearer neighbours counting for more."""
    links = np.zeros((count, count))
    for point in range(len(labels)):
        for rank in range(min(constants.CROSSING_NEIGHBORS, neighbors.shape[1])):
            a, b = labels[point], labels[neighbors[point, rank]]
            if a != b:
                links[a, b] = links[b, a] = links[a, b] + 1 / (rank + 1)
    return links


def _is_unimodal(density: Density, rows: Integers, weights: Floats) -> bool:
    if (size := float(np.count_nonzero(weights))) < constants.LEAST_SIDE:
        return False
    squares, _ = _mahalanobis(density.columns.take(rows, axis=1), weights, size, 0.1)
    return radial_decay(density.smooth_height[rows], squares, weights) > constants.LEAST_DECAY


def _fit_mixture(columns: Floats, weights: Floats, labels: Integers, touching: Array) -> Integers:
    """EM, in which each cluster competes only for its own points and those of its neighbours."""
    reach = touching | np.diag(touching.any(axis=1))
    clusters, rows = np.nonzero(reach[:, labels])  # each cluster with each point that it may take
    entries = [slice(group[0], group[-1] + 1) for group in members(clusters) if len(group)]
    parts = [(entry, columns.take(rows[entry], axis=1), weights[rows[entry]]) for entry in entries]
    shares, log_densities = (clusters == labels[rows]) * 1.0, np.empty(len(rows))
    for _ in range(constants.EM_STEPS):
        for entry, part, masses in parts:
            log_densities[entry] = _log_density(part, masses, shares[entry])
        best = np.full(len(labels), -np.inf)
        np.maximum.at(best, rows, log_densities)
        shares = np.exp((log_densities - best[rows]).clip(-200))
        shares /= np.bincount(rows, shares)[rows]
    redrawn, won = labels.copy(), log_densities == best[rows]
    redrawn[rows[won]] = clusters[won]
    return redrawn


def _log_density(columns: Floats, weights: Floats, shares: Floats) -> Floats:
    size = float(shares @ (weights > 0))
    squares, log_volume = _mahalanobis(columns, weights * shares, size, 0.01)
    power = (constants.DEGREES_OF_FREEDOM + len(columns)) / 2
    return (
        np.log(weights @ shares)
        - log_volume
        - power * np.log1p(squares / constants.DEGREES_OF_FREEDOM)
    )


@kernel
def _mahalanobis(
    columns: Floats, weights: Floats, size: float, least: float
) -> tuple[Floats, float]:
    """Squared distances from the mean, and the log of the ellipsoid's volume.

    The covariance is shrunk toward a sphere by OAS for `size` points (Chen, Wiesel, Eldar and
    Hero 2010), and at least by `least`.
    """
    offsets, covariance = moments(columns, weights)
    features, entries = len(columns), covariance.ravel()
    level = max(trace(covariance) / features, 1e-100)
    unevenness = dot(entries, entries) / level**2
    excess = (size + 1) * max(unevenness - features, 1e-12)
    shrinkage = min(
        max(constants.SHRINKAGE_FACTOR * (unevenness + features**2) / excess, least), 1.0
    )
    for entry in range(len(entries)):
        entries[entry] *= 1 - shrinkage
    log_volume, squares = whiten(offsets, covariance, shrinkage * level), np.zeros(len(weights))
    add_squares(squares, offsets, weights)
    return squares, log_volume
