"""The distinct, weighted points that stand for a table of any size."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.nearest import nearest_centers
from swarmkit_apc.shapes import totals

_PILOT_ROWS, _PROBE_ROWS = 96, 4_000
_MOST_STRAYS = 1_000


def sample_points(
    rows: Array,
    weights: Floats | None,
    size: int,
    least: int,
    rng: np.random.Generator,
    threads: int,
) -> tuple[Floats, Floats]:
    """At least `least` points in row order, and the weight of the rows that each stands for.

    Up to `size` rows are all kept, and the generator is then not used.
    """
    weights = np.ones(len(rows)) if weights is None else weights
    chosen: Integers = np.flatnonzero(weights)
    masses = weights[chosen]
    if len(chosen) > size:
        strays = _strays(rows, rng, threads)[chosen]
        common = _draw(chosen[~strays], weights, size, rng)
        rare = _draw(chosen[strays], weights, _MOST_STRAYS, rng)
        chosen, masses = np.append(common[0], rare[0]), np.append(common[1], rare[1])
    points, masses = distinct(rows[chosen], masses)
    if len(points) < least:  # nearly all rows are copies of a few, or k is vast
        points, masses = distinct(rows[weights > 0], weights[weights > 0])
        kept = np.sort(np.argsort(-masses, kind="stable")[: max(size, least)])
        points, masses = points[kept], masses[kept]
    return points, masses


def distinct(rows: Array, weights: Floats) -> tuple[Floats, Floats]:
    """Each distinct row, in order of first appearance, with the total weight of its copies."""
    points = np.add(rows, 0.0, dtype=np.float64, order="C")  # −0 becomes 0
    keys = points.view(np.dtype((np.void, points[0].nbytes))).ravel()
    _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return points[first[order]], totals(copies, weights)[order]


def _strays(rows: Array, rng: np.random.Generator, threads: int) -> Array:
    """Which rows lie far from nearly all others: a plain sample would miss their small clusters."""
    # Two pilots, since one may by chance hold a row of the small cluster.
    pilots = rows[rng.integers(len(rows), size=(2, _PILOT_ROWS))]
    remoteness = np.maximum(*(nearest_centers(rows, pilot, threads)[1] for pilot in pilots))
    probe = rng.integers(len(rows), size=_PROBE_ROWS)
    usual = np.quantile(remoteness[probe], 0.98)
    strays = remoteness > 4 * usual
    # The tail of a large cluster is remote too, but near its edge. It is sampled like the rest.
    strays[strays] = (
        nearest_centers(rows[strays], rows[probe[~strays[probe]]], threads)[1] > 2 * usual
    )
    return strays


def _draw(
    among: Integers, weights: Floats, size: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    masses = weights[among]
    if len(among) <= size:
        return among, masses
    if masses.min() == masses.max():
        picks = rng.choice(len(among), size, replace=False)
    else:
        picks = rng.choice(len(among), size, p=masses / masses.sum())
    return among[np.sort(picks)], np.full(size, masses.sum() / size)
