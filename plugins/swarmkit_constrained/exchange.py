"""Feasible moves of one unit and swaps of two, priced exactly.

Under SSE the price includes the shift of both means, as in Hartigan's method. So these gain where
an assignment to fixed centres cannot, the more so the smaller the clusters.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.groups import inlined_sum
from swarmkit_constrained.ties import Ties

_NOBODY = -1
_SEARCHES = 64  # for a partner in one cluster, so that many equal rows do not make a sweep O(n²)
_ROUNDING = 1e-10


class Exchange(NamedTuple):
    costs: Floats  # [unit][cluster], about the centres as they were
    prices: Floats
    labels: Array
    points: Floats  # [unit]: its mean
    weights: Floats
    sizes: Integers
    members: Integers  # the units, cluster by cluster, as they were
    member_starts: Integers
    means: Floats  # [cluster]; these three follow the moves. No columns, unless under SSE
    masses: Floats
    counts: Integers


class _Outlook(NamedTuple):
    """What spares a sweep most of its offers."""

    inward: Floats  # [cluster]: the most that its mean's shift saves, over a joiner's cost × weight
    outward: Floats  # likewise, for a leaver
    best_hopes: Floats  # [source][target]
    searches: Integers  # [cluster]: how many are left


def exchange(market: Exchange, ties: Ties) -> None:
    """Offer each unit its best move or swap into each promising cluster."""
    # |u − v|² ≤ (1 + t)|u|² + (1 + 1/t)|v|². A small cluster's own rows lie near its mean,
    # and then a small t is tightest.
    k, tilt = len(market.prices), np.maximum(1 - 1 / market.counts.clip(1), 0.01)
    inward, outward = (1 + tilt) / market.masses, (1 + 1 / tilt) / market.masses
    _sweep(market, ties, _Outlook(inward, outward, np.full((k, k), np.inf), np.full(k, _SEARCHES)))


@leaf
def _sweep(market: Exchange, ties: Ties, outlook: _Outlook) -> None:
    _, _, best_hopes, searches = outlook
    for unit, source in enumerate(market.labels):
        for target in range(len(searches)):
            hope = _hope(market, outlook, unit, target)
            best_hopes[source, target] = min(hope, best_hopes[source, target])
    for unit in range(len(market.labels)):
        for target in range(len(searches)):
            source, hope = market.labels[unit], _hope(market, outlook, unit, target)
            if target != source and hope < 0:
                searching = searches[target] > 0 and hope + best_hopes[target, source] < 0
                if searching or _may_gain_alone(market, unit, target):
                    moved = _offer(market, ties, outlook, unit, target, searching)
                    # Free rows can wait for the flow; for linked ones there may be no other way.
                    searches[target] -= searching and not (moved and unit < len(ties.sizes))


@inlined
def _hope(market: Exchange, outlook: _Outlook, unit: int, target: int) -> float:
    """The unit's share of a lower bound on what a swap changes. Its sum is 0 in the prices."""
    source, weight = market.labels[unit], market.weights[unit]
    return (
        market.costs[unit, target] * (1 - weight * outlook.inward[target])
        - market.costs[unit, source] * (1 + weight * outlook.outward[source])
        + market.sizes[unit] * (market.prices[target] - market.prices[source])
    )


@inlined
def _may_gain_alone(market: Exchange, unit: int, target: int) -> bool:
    """Hartigan's test of a move."""
    source, weight = market.labels[unit], market.weights[unit]
    there = market.costs[unit, target] * (1 - weight / market.masses[source])
    return there < market.costs[unit, source] * (1 + weight / market.masses[target])


@leaf
def _offer(
    market: Exchange, ties: Ties, outlook: _Outlook, unit: int, target: int, searching: bool
) -> bool:
    source, hope = market.labels[unit], _hope(market, outlook, unit, target)
    chosen, best = _NOBODY, _change(market, ties, unit, _NOBODY, target)
    for other in market.members[
        market.member_starts[target] : market.member_starts[target + searching]
    ]:
        if market.labels[other] == target and hope + _hope(market, outlook, other, source) < 0:
            change = _change(market, ties, unit, other, target)
            if change < best:
                chosen, best = other, change
    if not best < -_ROUNDING * (market.costs[unit, source] + market.costs[unit, target]):
        return False
    _shift(market, unit, target, 1)
    if chosen != _NOBODY:
        _shift(market, chosen, source, 1)
        _shift(market, chosen, target, -1)
        market.labels[chosen] = source
    _shift(market, unit, source, -1)
    market.labels[unit] = target
    return True


@leaf
def _change(market: Exchange, ties: Ties, unit: int, other: int, target: int) -> float:
    """What it costs to send `unit` to `target` and `other` back; 0 if that is not allowed."""
    source, swapping = market.labels[unit], other != _NOBODY
    size = market.sizes[unit] - swapping * market.sizes[other]
    shrunk, grown = market.counts[source] - size, market.counts[target] + size
    if (
        min(shrunk, grown) < ties.min_size
        or max(shrunk, grown) > ties.max_size
        or _meets_enemy(ties, market.labels, unit, target, other)
        or _meets_enemy(ties, market.labels, other, source, unit)
    ):
        return 0.0
    if not market.means.shape[1]:
        there = market.costs[unit, target] - market.costs[unit, source]
        return there + swapping * (market.costs[other, source] - market.costs[other, target])
    going, coming = market.weights[unit], swapping * market.weights[other]
    return _error_change(market, source, other, coming, unit, going) + _error_change(
        market, target, unit, going, other, coming
    )


@inlined
def _meets_enemy(ties: Ties, labels: Array, unit: int, cluster: int, leaver: int) -> bool:
    if 0 <= unit < len(ties.sizes):
        for enemy in ties.enemies[ties.starts[unit] : ties.starts[unit + 1]]:
            if labels[enemy] == cluster and enemy != leaver:
                return True
    return False


@inlined_sum
def _error_change(
    market: Exchange, cluster: int, joiner: int, gained: float, leaver: int, lost: float
) -> float:
    """The change in a cluster's SSE when it gains one weighted point and loses another."""
    about_old_mean = pull = 0.0
    for feature in range(market.means.shape[1]):
        inward = market.points[joiner, feature] - market.means[cluster, feature]
        outward = market.points[leaver, feature] - market.means[cluster, feature]
        about_old_mean += gained * inward**2 - lost * outward**2
        pull += (gained * inward - lost * outward) ** 2
    mass = market.masses[cluster] + gained - lost
    return about_old_mean - pull / mass if mass > _ROUNDING * lost else 0.0


@leaf
def _shift(market: Exchange, unit: int, cluster: int, sign: int) -> None:
    market.counts[cluster] += sign * market.sizes[unit]
    market.masses[cluster] += sign * market.weights[unit]
    share = sign * market.weights[unit] / market.masses[cluster]
    for feature in range(market.means.shape[1]):
        gap = market.points[unit, feature] - market.means[cluster, feature]
        market.means[cluster, feature] += share * gap
