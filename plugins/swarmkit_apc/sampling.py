"""The distinct, weighted points that stand for a table of any size."""

import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.nearest import nearest_centers
from swarmkit_apc.shapes import totals

_PILOT_ROWS, _PROBE_ROWS = 96, 4_000
_MOST_STRAYS = 1_000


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
        return rows[weighty], weights[weighty]
    strays = _strays(rows, rng, threads)[weighty]
    common = _draw(weighty[~strays], weights, size, rng)
    rare = _draw(weighty[strays], weights, _MOST_STRAYS, rng)
    points, masses = rows[np.append(common[0], rare[0])], np.append(common[1], rare[1])
    if least > 1 and len(distinct(points, masses)[0]) < least:
        # Nearly all rows are copies of a few, or k is vast.
        points, masses, _ = distinct(rows[weighty], weights[weighty])
        kept = np.sort(np.argsort(-masses, kind="stable")[: max(size, least)])
        points, masses = points[kept], masses[kept]
    return points, masses


def distinct(rows: Array, weights: Floats) -> tuple[Floats, Floats, Integers]:
    """Each distinct row in order of first appearance, its copies' weight, and each row's number."""
    points = np.add(rows, 0.0, dtype=np.float64, order="C")  # −0 becomes 0
    keys = points.view(np.dtype((np.void, points[0].nbytes))).ravel().tolist()
    numbers: dict[object, int] = {}
    copies = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    firsts = np.diff(np.maximum.accumulate(copies), prepend=-1) > 0
    return points[firsts], totals(copies, weights), copies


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
