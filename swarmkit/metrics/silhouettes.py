"""The silhouette, in linear memory and with each pair of rows measured once."""

import math
from typing import Any

import numpy as np

from swarmkit.core.threads import available_threads
from swarmkit.kernels import Floats, Integers, compiler, spans
from swarmkit.kernels.pairs import euclidean_distances
from swarmkit.metrics.labelled import Clusters

_STRIP = 256  # rows whose distances are held at once


def silhouette(X: Any, labels: Any, *, noise: Any = None) -> float:
    """How much nearer rows are to their own cluster than to the next, from −1 to 1.

    Higher is better. Its time is quadratic in the rows. A row that is alone in its cluster counts
    as 0. It is NaN for one cluster, and for as many as there are rows.
    """
    clusters = Clusters.of(X, labels, noise)
    count = len(clusters.rows)
    if not 1 < clusters.k < count:
        return math.nan
    order, edges = clusters.in_order()
    rows, codes, threads = clusters.rows[order], clusters.codes[order], available_threads()
    to_own, to_next = np.zeros(count), np.full(count, np.inf)
    for start, stop in spans(count, _STRIP):
        strip = euclidean_distances(rows[start:stop], rows[start:], np.float64, threads)
        _add_strip(strip, codes[start:stop], edges - start, to_own[start:], to_next[start:])
    with np.errstate(invalid="ignore"):
        to_own /= clusters.sizes[codes] - 1
        return float(np.nansum((to_next - to_own) / np.maximum(to_own, to_next)) / count)


@compiler(_nrt=False, fastmath={"reassoc"})
def _add_strip(
    strip: Floats, codes: Integers, edges: Integers, sums: Floats, to_next: Floats
) -> None:
    """Take in the distances from some rows to all later ones.

    Until its turn comes, a row's place in `sums` gathers its distances from the cluster at hand.
    After that, it holds those from the row's own cluster.
    """
    for row in range(len(strip)):
        own = codes[row]
        for cluster in range(own, len(edges) - 1):
            total, first, stop = 0.0, max(edges[cluster], row + 1), edges[cluster + 1]
            for later in range(np.uintp(first), np.uintp(stop)):
                total += strip[row, later]
                sums[later] += strip[row, later]
            if cluster == own:
                sums[row] += total
            else:
                to_next[row] = min(to_next[row], total / (stop - first))
        if row + 1 == edges[own + 1]:
            for later in range(row + 1, len(sums)):
                to_next[later] = min(to_next[later], sums[later] / (row + 1 - edges[own]))
                sums[later] = 0.0
