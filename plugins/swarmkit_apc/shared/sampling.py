"""The distinct, weighted points that stand for a table of any size."""

import numpy as np
from xxhash import xxh3_128_digest

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.nearest import nearest_centers
from swarmkit_apc.shared.arrays import totals

_PILOT_ROWS, _PROBE_ROWS = 96, 4_000
_MOST_REMOTE_ROWS = 1_000


def sample_rows(
    rows: Array,
    weights: Floats | None,
    size: int,
    least: int,
    rng: np.random.Generator,
    threads: int,
) -> tuple[Array, Floats]:
    """Rows of which at least `least` differ, and the weight of the rows that each stands for.

    Up to `size` rows are all kept, and the generator is then not used.
    """
    weights = np.ones(len(rows)) if weights is None else weights
    weighty = np.flatnonzero(weights)
    if len(weighty) <= size:
        return (rows if weights.all() else rows[weighty]), weights[weighty]
    remote = _remote_rows(rows, rng, threads)[weighty]
    common = _draw(weighty[~remote], weights, size, rng)
    rare = _draw(weighty[remote], weights, _MOST_REMOTE_ROWS, rng)
    points, masses = rows[np.append(common[0], rare[0])], np.append(common[1], rare[1])
    if least > 1 and len(distinct(points, masses)[0]) < least:
        # Nearly all rows are copies of a few, or k is vast.
        points, masses, _ = distinct(rows[weighty], weights[weighty])
        kept = np.sort(np.argsort(-masses, kind="stable")[: max(size, least)])
        points, masses = points[kept], masses[kept]
    return points, masses


def distinct(rows: Array, weights: Floats) -> tuple[Array, Floats, Integers]:
    """Each distinct row in order of first appearance, its copies' weight, and each row's number.

    The rows must be C-ordered and the caller's own: any −0 in them becomes 0.
    """
    if np.diff(np.sort(rows[:, 0])).all():
        return rows, np.array(weights, np.float64), np.arange(len(rows), dtype=np.int32)
    rows += 0
    numbers: dict[bytes, int] = {}  # by digest, so that wide rows are not held twice
    digests = map(xxh3_128_digest, rows)
    copies = np.array([numbers.setdefault(digest, len(numbers)) for digest in digests], np.int32)
    firsts = np.diff(np.maximum.accumulate(copies), prepend=-1) > 0
    return rows if firsts.all() else rows[firsts], totals(copies, weights), copies


def _remote_rows(rows: Array, rng: np.random.Generator, threads: int) -> Array:
    """Which rows lie far from nearly all others: a plain sample would miss their small clusters."""
    # Two pilots, since one may by chance hold a row of the small cluster.
    pilots = rows[rng.integers(len(rows), size=(2, _PILOT_ROWS))]
    remoteness = np.maximum(*(nearest_centers(rows, pilot, threads)[1] for pilot in pilots))
    probe = rng.integers(len(rows), size=_PROBE_ROWS)
    usual = np.quantile(remoteness[probe], 0.98)
    remote = remoteness > 4 * usual
    # The tail of a large cluster is remote too, but near its edge. It is sampled like the rest.
    remote[remote] = (
        nearest_centers(rows[remote], rows[probe[~remote[probe]]], threads)[1] > 2 * usual
    )
    return remote


def _draw(
    among: Integers, weights: Floats, size: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """At most `size` of these rows, drawn by weight, and the weight that each stands for."""
    masses = weights[among]
    if len(among) <= size:
        return among, masses
    if masses.min() == masses.max():
        picks = rng.choice(len(among), size, replace=False)
    else:
        picks = rng.choice(len(among), size, p=masses / masses.sum())
    return among[np.sort(picks)], np.full(size, masses.sum() / size)
