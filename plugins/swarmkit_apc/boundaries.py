"""Redraw the ragged boundaries between mounds that touch, by a few steps of a mixture model."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit_apc.shapes import members, moments, slope
from swarmkit_apc.terrain import Terrain

_STEPS = 8
_FREEDOM = 8  # of Student's t, whose tails forgive outliers
_MOUND = 0.6
_LEAST_SIZE = 5
_NEIGHBORS, _MORE_CROSSINGS = 8, 1.7
_CAUTION = 3  # times the shrinkage of OAS, since the points were also used to pick the cluster


def smooth_boundaries(terrain: Terrain, labels: Integers, among: Array) -> Integers:
    """New labels, in which points may have moved between the clusters marked in `among`."""
    before = _crossings(terrain, labels)
    touching = (before > 0) & among & among[:, None]
    np.fill_diagonal(touching, False)
    groups = [rows[terrain.is_typical(rows)] for rows in members(labels)]
    mounds = np.array(
        [
            near.any() and _is_mound(terrain, rows)
            for near, rows in zip(touching, groups, strict=True)
        ]
    )
    touching &= mounds & mounds[:, None]
    if not touching.any():
        return labels
    redrawn = _fit_mixture(terrain, labels, touching, np.concatenate(groups))
    # The model is wrong for clusters that it tears up, or where it parts many more neighbours.
    intact = np.bincount(labels, redrawn == labels) > 0.6 * np.bincount(labels)
    allowed = (
        (_crossings(terrain, redrawn, len(before)) <= _MORE_CROSSINGS * before + 2)
        & intact
        & intact[:, None]
    )
    return np.where(allowed[labels, redrawn], redrawn, labels)


def _crossings(terrain: Terrain, labels: Integers, count: int = 0) -> Floats:
    """The links between each two clusters, those to nearer neighbours counting for more."""
    count = count or labels.max() + 1
    near = terrain.neighbors[:, :_NEIGHBORS]
    pairs = labels[:, None] * count + labels[near]
    strengths = np.broadcast_to(1 / np.arange(1, near.shape[1] + 1), near.shape)
    links = np.bincount(pairs.ravel(), strengths.ravel(), count * count).reshape(count, count)
    return np.add(links, links.T, dtype=np.float64)


def _is_mound(terrain: Terrain, rows: Integers) -> bool:
    if len(rows) < _LEAST_SIZE:
        return False
    squared, _ = _mahalanobis(terrain.points[rows], terrain.weights[rows], len(rows), 0.1)
    return slope(terrain.relief[rows], np.sqrt(squared)) > _MOUND


def _fit_mixture(
    terrain: Terrain, labels: Integers, touching: Array, typical: Integers
) -> Integers:
    """EM, in which each cluster competes only for its own points and those of its neighbours."""
    reach = {
        cluster: np.flatnonzero(touching[cluster, labels] | (labels == cluster))
        for cluster in np.flatnonzero(touching.any(axis=1))
    }
    shares = {cluster: (labels[rows] == cluster) * 1.0 for cluster, rows in reach.items()}
    redrawn, counted = labels.copy(), np.bincount(typical, minlength=len(labels))
    for _ in range(_STEPS):
        total, best = np.full((2, len(labels)), -np.inf)
        fits = {}
        for cluster, rows in reach.items():
            fit = fits[cluster] = _log_density(terrain, rows, shares[cluster] * counted[rows])
            total[rows] = np.logaddexp(total[rows], fit)
            redrawn[rows[fit > best[rows]]] = cluster
            best[rows] = np.maximum(best[rows], fit)
        shares = {c: np.exp(fit - total[reach[c]]) + 1e-100 for c, fit in fits.items()}
    return redrawn


def _log_density(terrain: Terrain, rows: Integers, shares: Floats) -> Floats:
    weights, features = terrain.weights[rows] * shares, terrain.points.shape[1]
    squared, log_volume = _mahalanobis(terrain.points[rows], weights, shares.sum(), 0.01)
    return (
        np.log(weights.sum())
        - log_volume
        - (_FREEDOM + features) / 2 * np.log1p(squared / _FREEDOM)
    )


def _mahalanobis(
    points: Floats, weights: Floats, size: float, least: float
) -> tuple[Floats, float]:
    """Squared distances from the mean, and the log of the ellipsoid's volume.

    The covariance is shrunk toward a sphere, by `least` or as its `size` points call for.
    """
    mean, covariance = moments(points, weights)
    level = np.trace(covariance) / len(mean) or 1.0
    variances, axes = np.linalg.eigh(covariance / level)
    squares = variances @ variances
    excess = (size + 1) * max(squares - len(mean), 1e-12)
    shrinkage = np.clip(_CAUTION * (squares + len(mean) ** 2) / excess, least, 1.0)
    deviations = np.sqrt(level) * np.sqrt((1 - shrinkage) * variances + shrinkage)
    white = (points - mean) @ (axes / deviations)
    return np.einsum("ij,ij->i", white, white), np.log(deviations).sum()
