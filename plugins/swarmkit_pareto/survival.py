"""Survival by the hypervolume: whole fronts, and of the last those that contribute most."""

import math

import numpy as np

from swarmkit import Floats, Integers, Population
from swarmkit.kernels import kernel
from swarmkit.kernels.fronts import (
    MOST_FOR_HYPERVOLUME,
    contribution,
    empty_boxes,
    scaled_columns,
    sorted_fronts,
    thin_by_igd,
)

_REFERENCE_FACTOR = (
    2.0  # moves the reference point out, so that points which extend the front survive
)
_INFEASIBLE_SHARE = 0.4  # of the population, which is kept beside it


def survivors(pool: Population, count: int) -> tuple[Integers, Integers]:
    """The places of `count` members and a few infeasible ones, and their fronts. None are equal."""
    outcomes = np.column_stack((pool.values, pool.violations))
    order = np.lexsort(outcomes.T)
    is_new = np.append(True, (outcomes[order[1:]] != outcomes[order[:-1]]).any(axis=1))
    places = order[is_new]
    ranks = sorted_fronts(pool[places]).ranks
    if len(places) > count:
        last = np.partition(ranks, count - 1)[count - 1]
        earlier, tied = np.flatnonzero(ranks < last), np.flatnonzero(ranks == last)
        kept = np.append(earlier, tied[_best_of(pool.values[places[tied]], count - len(earlier))])
        kept = np.union1d(kept, _infeasible_leaders(pool[places], int(_INFEASIBLE_SHARE * count)))
        places, ranks = places[kept], ranks[kept]
    return places, ranks


def _infeasible_leaders(pool: Population, count: int) -> Integers:
    """Infeasible members that are non-dominated once the violation counts as an objective.

    They keep the population diverse, and lead to fronts that lie on a constraint (Ray, Singh,
    Isaacs and Smith 2009).
    """
    if not pool.violations.any():
        return np.empty(0, np.int64)
    outcomes = np.column_stack((pool.values, pool.violations))
    ranks = sorted_fronts(Population(pool.x, outcomes, np.zeros(len(pool)))).ranks
    leaders = np.flatnonzero((ranks == 0) & (pool.violations > 0) & (pool.violations < math.inf))
    return leaders[thin_by_igd(outcomes[leaders], count)]


def _best_of(values: Floats, count: int) -> Integers:
    values = np.minimum(values, 1e300)
    if len(values) == count or values.shape[1] > MOST_FOR_HYPERVOLUME:
        return thin_by_igd(values, count)
    return _drop_least_contributors(scaled_columns(values) / _REFERENCE_FACTOR, count)


@kernel
def _drop_least_contributors(points: Floats, count: int) -> Integers:
    """Contributions only grow as points go, so a stale one is computed again only when least."""
    size = points.shape[1]
    kept, boxes = np.arange(size), empty_boxes(len(points))
    contributions, computed_at = np.zeros(size), np.zeros(size, np.int64)
    while size > count:
        least, lowest = 0, math.inf
        for place in range(size):
            if contributions[place] < lowest:
                least, lowest = place, contributions[place]
        if computed_at[least] == size:
            size -= 1
            kept[least], contributions[least] = kept[size], contributions[size]
            computed_at[least] = 0
        else:
            contributions[least] = contribution(points, kept[least], kept[:size], boxes)
            computed_at[least] = size
    return kept[:size]
