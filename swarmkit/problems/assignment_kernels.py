"""An assignment's cost: in full in O(n²), and after a swap in O(n) (Burkard and Rendl 1984).

The cache has the distances between the facilities, so that a swap reads whole rows. Each matrix
has its transpose beside it, so that the same rows cover the columns too.
"""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.kernels import (
    Floats,
    Integers,
    Move,
    changed_indices,
    changed_values,
    inlined,
    layout,
    leaf,
    unpack,
)
from swarmkit.kernels.moments import summing


class Cache(NamedTuple):
    flows: Floats  # [i, j], and then [i, n + j] for the flow from j to i
    distances: Floats
    separations: Floats  # [slot]: the distances between the facilities, laid out like the flows
    sites: Integers  # of the candidate in hand

    @staticmethod
    def empty(flows: Floats, distances: Floats, slots: int) -> "Cache":
        both_ways = np.ascontiguousarray(np.hstack((flows, flows.T)))
        separations = np.empty((slots, *both_ways.shape))
        return Cache(both_ways, distances, separations, np.empty(len(flows), np.int64))


_MATRIX = float64[:, ::1]
_CACHE = layout(
    Cache, flows=_MATRIX, distances=_MATRIX, separations=float64[:, :, ::1], sites=int64[::1]
)


@leaf
def evaluate(context: int, x: Floats) -> tuple[float, float]:
    cache = unpack(context, _CACHE)
    _copy_sites(x, cache.sites)
    return _cost(cache), 0.0


@leaf
def load(context: int, slot: int, x: Floats) -> None:
    cache = unpack(context, _CACHE)
    _copy_sites(x, cache.sites)
    _fill_separations(cache, slot)


@leaf
def evaluate_move(
    context: int, slot: int, x: Floats, value: float, move: Move
) -> tuple[float, float]:
    cache, facilities = unpack(context, _CACHE), changed_indices(move)
    if len(facilities) != 2:
        _copy_moved_sites(x, move, cache.sites)
        return _cost(cache), 0.0
    r, s = np.uint64(facilities[0]), np.uint64(facilities[1])
    f, d = cache.flows, cache.separations[slot]
    # The rows get the four terms between r and s themselves wrong, by this product.
    mutual = (f[r, r] + f[s, s] - f[r, s] - f[s, r]) * (d[r, r] + d[s, s] - d[r, s] - d[s, r])
    return value + (_dot_of_differences(f[r], f[s], d[s], d[r]) + mutual), 0.0


@leaf
def apply_move(context: int, slot: int, x: Floats, move: Move) -> None:
    cache, facilities = unpack(context, _CACHE), changed_indices(move)
    if len(facilities) != 2:
        _copy_moved_sites(x, move, cache.sites)
        _fill_separations(cache, slot)
        return
    d, n = cache.separations[slot], np.uint64(len(x))
    r, s = np.uint64(facilities[0]), np.uint64(facilities[1])
    for j in range(2 * len(x)):
        d[r, j], d[s, j] = d[s, j], d[r, j]
    for i in range(len(x)):
        d[i, r], d[i, s] = d[i, s], d[i, r]
        d[i, n + r], d[i, n + s] = d[i, n + s], d[i, n + r]


@inlined
def _copy_sites(x: Floats, sites: Integers) -> None:
    for i in range(len(x)):
        sites[i] = x[i]


@leaf
def _copy_moved_sites(x: Floats, move: Move, sites: Integers) -> None:
    _copy_sites(x, sites)
    for i, facility in enumerate(changed_indices(move)):
        sites[facility] = changed_values(move)[i]


@leaf
def _fill_separations(cache: Cache, slot: int) -> None:
    separations, sites = cache.separations[slot], cache.sites
    for i in range(len(sites)):
        for j in range(len(sites)):
            separations[i, j] = separations[j, len(sites) + i] = cache.distances[sites[i], sites[j]]


@summing
def _cost(cache: Cache) -> float:
    flows, distances, _, sites = cache
    cost = 0.0
    for i in range(len(sites)):
        for j in range(len(sites)):
            cost += flows[i, j] * distances[np.uint64(sites[i]), np.uint64(sites[j])]
    return cost


@summing
def _dot_of_differences(a: Floats, b: Floats, c: Floats, d: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) * (c[j] - d[j])
    return total
