"""Small tables: too few rows to show a dip in density, but enough to show a wide gap."""

import math

import numpy as np

from swarmkit.kernels import Floats
from swarmkit_apc.peaks.basins import spanning_tree
from swarmkit_apc.shared.hierarchy import Basis, Splits

_LEAST_POINTS, _MOST_POINTS = 5, 80
_EVIDENCE_PER_DOUBLING = 3.0


def wide_gaps(points: Floats) -> Splits | None:
    """The shortest spanning tree, cut at the edges that are far longer than all the others."""
    if not _LEAST_POINTS <= len(points) <= _MOST_POINTS:
        return None
    edges, lengths = spanning_tree(
        points / np.ptp(points, axis=0).max(),
        np.arange(len(points)),
        np.zeros(len(points), np.intp),
    )
    order = np.argsort(-lengths, kind="stable")
    edges, lengths = edges[order], lengths[order]
    splits = Splits.unfounded(edges)
    chance = 1 + 2 / math.sqrt(points.shape[1])  # distances grow alike as features are added
    for wide in 1 + np.flatnonzero(lengths[:-1] > chance * lengths[1:])[::-1]:
        smallest = np.bincount(splits.cut(wide + 1)).min()
        least = (
            chance * lengths[wide] * (2 if smallest == 2 else 1)
        )  # a pair is often apart by luck
        if smallest > 1 and lengths[wide - 1] > least:
            lead = np.log2(lengths[:wide] / least)
            splits.evidence[:wide], splits.bases[:wide] = _EVIDENCE_PER_DOUBLING * lead, Basis.GAP
            return splits
    return None
