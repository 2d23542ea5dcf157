"""Annealing the labels of some units, with a penalty for each cluster that breaks a limit.

A move sends a unit to another cluster, and may pass one of that cluster's on. A cluster's penalty
rises for as long as it breaks a limit, as in the strategic oscillation of Díaz and Fernández
(2001), A tabu search heuristic for the generalized assignment problem.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import (
    Array,
    Floats,
    Integers,
    Stream,
    below,
    exponential,
    inlined,
    kernel,
    leaf,
    uniform,
)
from swarmkit_constrained import tuning
from swarmkit_constrained.links import Links


class Border(NamedTuple):
    """The units that may move, each known by its place in `units`."""

    units: Integers
    choices: Integers  # [place]: its best clusters, in order
    visitors: Integers  # cluster by cluster, the places that have it as first or second choice
    starts: Integers  # [cluster]: where its visitors begin


class Loads(NamedTuple):
    demands: Floats  # [unit]
    sizes: Integers
    mean_demand: float
    weights: Floats  # [cluster]
    counts: Integers
    capacity: Floats
    limits: Integers  # [0 for the least or 1 for the most][cluster], of the counts
    duals: Floats
    penalties: Floats

    @staticmethod
    def of(
        labels: Array,
        demands: Floats,
        sizes: Integers,
        capacity: Floats,
        limits: Integers,
        duals: Floats,
    ) -> "Loads":
        k = len(capacity)
        weights, counts = np.bincount(labels, demands, k), np.bincount(labels, sizes, k)
        totals = weights.astype(np.float64), counts.astype(np.int64)
        return Loads(demands, sizes, demands.mean(), *totals, capacity, limits, duals, np.empty(k))


@inlined
def _penalty(loads: Loads, cluster: int) -> float:
    """0 only within all limits. An overload pays the cluster's dual too, which it would save."""
    overload, count = loads.weights[cluster] - loads.capacity[cluster], loads.counts[cluster]
    rows = max(loads.limits[0, cluster] - count, 0) + max(count - loads.limits[1, cluster], 0)
    if overload <= 0:
        return rows * loads.penalties[cluster]
    broken = rows + tuning.LEAST_OVERLOAD + overload / loads.mean_demand
    return broken * loads.penalties[cluster] + overload * max(loads.duals[cluster], 0.0)


@inlined
def _conflicts(links: Links, labels: Array, unit: int) -> int:
    count = 0
    if unit < len(links.sizes):
        for at in range(links.starts[unit], links.starts[unit + 1]):
            count += labels[links.cannot_link[at]] == labels[unit]
    return count


@inlined
def _move(links: Links, loads: Loads, labels: Array, unit: int, target: int) -> float:
    """Relabel a unit. Gives the change in the penalties."""
    source = labels[unit]
    before = _penalty(loads, source) + _penalty(loads, target)
    before += _conflicts(links, labels, unit) * loads.penalties[source]
    labels[unit] = target
    loads.weights[source] -= loads.demands[unit]
    loads.weights[target] += loads.demands[unit]
    loads.counts[source] -= loads.sizes[unit]
    loads.counts[target] += loads.sizes[unit]
    after = _penalty(loads, source) + _penalty(loads, target)
    return after + _conflicts(links, labels, unit) * loads.penalties[target] - before


@inlined
def _destination(border: Border, place: int, rng: Stream) -> int:
    if uniform(rng) < tuning.ANYWHERE:
        return below(rng, len(border.starts) - 1)
    return border.choices[place, int(uniform(rng) ** 2 * border.choices.shape[1])]


@leaf
def _sweep(
    costs: Floats,
    links: Links,
    loads: Loads,
    border: Border,
    labels: Array,
    temperature: float,
    rng: Stream,
) -> float:
    """Offer each unit one move, by Metropolis' rule. Gives the change in cost."""
    total = 0.0
    for place, unit in enumerate(border.units):
        source, target = labels[unit], _destination(border, place, rng)
        if target == source:
            continue
        allowed, rise = temperature * exponential(rng), costs[unit, target] - costs[unit, source]
        penalty = _move(links, loads, labels, unit, target)
        if rise + penalty <= allowed:
            total += rise
            continue
        first, visitors = border.starts[target], border.starts[target + 1] - border.starts[target]
        is_kept = False
        for _ in range(min(visitors, tuning.PARTNERS)):
            other_place = border.visitors[first + below(rng, visitors)]
            other = border.units[other_place]
            onward = source if uniform(rng) < 0.5 else _destination(border, other_place, rng)
            if labels[other] != target or other == unit or onward == target:
                continue
            both = rise + costs[other, onward] - costs[other, target]
            if both + penalty + _move(links, loads, labels, other, onward) <= allowed:
                total, is_kept = total + both, True
                break
            _move(links, loads, labels, other, target)
        if not is_kept:
            _move(links, loads, labels, unit, source)
    return total


@leaf
def _adapt_penalties(links: Links, loads: Loads, labels: Array, least: float) -> bool:
    """Raise those of the clusters that break a limit, and lower the others. True if none does."""
    is_feasible = True
    for unit in range(len(links.sizes)):
        if _conflicts(links, labels, unit):
            loads.penalties[labels[unit]] *= tuning.PENALTY_RISE
            is_feasible = False
    for cluster, penalty in enumerate(loads.penalties):
        is_broken = _penalty(loads, cluster) > 0
        factor = tuning.PENALTY_RISE if is_broken else tuning.PENALTY_FALL
        loads.penalties[cluster] = min(max(penalty * factor, least), 1e12 * least)
        is_feasible &= not is_broken
    return is_feasible


@kernel
def anneal(
    costs: Floats,
    links: Links,
    loads: Loads,
    border: Border,
    labels: Array,
    scale: float,
    rng: Stream,
) -> bool:
    """Leave the cheapest feasible labels that are met, or give False. `scale` is a small cost."""
    best, cost, least = labels[border.units], 0.0, math.inf
    for cluster in range(len(loads.penalties)):
        loads.penalties[cluster] = scale
    for sweep in range(tuning.MOST_SWEEPS):
        progress = sweep / tuning.SWEEPS
        floor = scale * tuning.PENALTY_CLIMB ** min(progress, 4.0)
        if _adapt_penalties(links, loads, labels, floor) and cost < least:
            best, least = labels[border.units], cost
        if progress >= 1 and least < math.inf:
            break
        temperature = scale * tuning.TEMPERATURE * max(1 - progress, 0.1)
        cost += _sweep(costs, links, loads, border, labels, temperature, rng)
    if least < math.inf:
        for place, unit in enumerate(border.units):
            labels[unit] = best[place]
    return least < math.inf
