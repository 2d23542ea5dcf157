"""From the piles on the grid to clusters."""

import math

import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Array, Floats, leaf
from swarmkit.kernels.groups import group_means
from swarmkit_atta.grid import LAST_RADIUS

_SMALLEST_PILE = 3


def find_piles(places: Array, side: int) -> Array:
    """Agglomerate by weighted single link, until the links are longer than the last radius."""
    pairs = KDTree(places, boxsize=side).query_pairs(LAST_RADIUS, output_type="ndarray")
    gaps = np.abs(places[pairs[:, 0]] - places[pairs[:, 1]])
    lengths = np.hypot(*np.minimum(gaps, side - gaps).T)
    order = np.lexsort((*pairs.T, lengths))
    piles, sizes = np.arange(len(places)), np.ones(len(places))
    following = np.arange(1, len(pairs) + 2) % (len(pairs) + 1)
    _agglomerate(pairs[order], lengths[order], following, piles, sizes)
    return piles


@leaf
def _agglomerate(
    pairs: Array, lengths: Floats, following: Array, piles: Array, sizes: Floats
) -> None:
    """From its last entry, `following` chains the pairs that may join two piles, shortest first."""
    head = len(pairs)
    while True:
        shortest, kept, merged = LAST_RADIUS + 1e-9, -1, -1
        previous, pair = head, following[head]
        while pair != head and lengths[pair] < shortest:
            a, b = piles[pairs[pair, 0]], piles[pairs[pair, 1]]
            if a == b:
                following[previous] = following[pair]
            else:
                balance = min(sizes[a], sizes[b]) / max(sizes[a], sizes[b])
                link = lengths[pair] * (1 + math.log10(1 + 9 * balance))
                if link < shortest:
                    shortest, kept, merged = link, a, b
                previous = pair
            pair = following[pair]
        if kept < 0:
            return
        sizes[kept] += sizes[merged]
        for row in range(len(piles)):
            piles[row] = kept if piles[row] == merged else piles[row]


def absorb_small_piles(piles: Array, dissimilarities: Array) -> Array:
    """A row that the last move left alone, or with one other, joins its most similar row's pile."""
    settled = np.bincount(piles)[piles] >= _SMALLEST_PILE
    if settled.any():
        for row in np.flatnonzero(~settled):
            piles[row] = piles[settled][dissimilarities[row, settled].argmin()]
    return piles


def split_piles(rows: Floats, piles: Array, k: int) -> Array:
    """Halve the pile of greatest SSE across its principal axis, until there are k."""
    piles = piles.astype(np.int32)
    for count in range(piles.max() + 1, k):
        gaps = rows - group_means(rows, piles, count, None)[0][piles]
        members = np.flatnonzero(piles == np.bincount(piles, (gaps**2).sum(axis=1)).argmax())
        along = (gaps[members] * np.linalg.svd(gaps[members], False)[2][0]).sum(axis=1)
        piles[members[along > along.mean()]] = count
    return piles


def merge_piles(points: Floats, piles: Array, k: int) -> Array:
    """Join piles by Ward's rule until k are left. How near two piles lie on the grid is chance."""
    count = int(piles.max()) + 1
    means, sizes = group_means(points, piles.astype(np.int32), count, None)
    clusters = np.arange(count)

    def costs_with(pile: int) -> Floats:
        costs = ((means - means[pile]) ** 2).sum(axis=1) / (1 / sizes + 1 / sizes[pile])
        return np.where((clusters == np.arange(count)) & (clusters != pile), costs, np.inf)

    costs = np.array([costs_with(pile) for pile in range(count)])
    for _ in range(count - k):
        kept, merged = divmod(int(costs.argmin()), count)
        means[kept] = np.average(means[[kept, merged]], axis=0, weights=sizes[[kept, merged]])
        sizes[kept] += sizes[merged]
        clusters[clusters == merged] = kept
        costs[merged] = costs[:, merged] = np.inf
        costs[kept] = costs[:, kept] = costs_with(kept)
    return np.unique(clusters, return_inverse=True)[1][piles]
