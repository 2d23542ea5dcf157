"""Feasible moves of one unit and swaps of two, priced exactly.

Under SSE the price includes the shift of both means, as in Hartigan's method. So these gain where
an assignment to fixed centres cannot, the more so the smaller the clusters.
"""

from typing import NamedTuple

from swarmkit.kernels import Array, Floats, Integers, leaf
from swarmkit.kernels.blocks import absorbed, internal
from swarmkit_constrained.ties import Ties

_NOBODY = -1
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


@leaf
def exchange(market: Exchange, ties: Ties) -> bool:
    """Offer each unit its best move or swap into each promising cluster. True if any was made."""
    moved = False
    for unit in range(len(market.labels)):
        for target in range(len(market.prices)):
            if target != market.labels[unit] and _hope(market, unit, target) < 0:
                moved |= _offer(market, ties, unit, target)
    return moved


@absorbed
def _hope(market: Exchange, unit: int, target: int) -> float:
    """The unit's share of a lower bound on what a swap changes. Its sum is 0 in the prices."""
    source, reach = market.labels[unit], 2 * market.weights[unit]
    return (
        market.costs[unit, target] * (1 - reach / market.masses[target])
        - market.costs[unit, source] * (1 + reach / market.masses[source])
        + market.sizes[unit] * (market.prices[target] - market.prices[source])
    )


@internal
def _offer(market: Exchange, ties: Ties, unit: int, target: int) -> bool:
    source, hope = market.labels[unit], _hope(market, unit, target)
    chosen, best = _NOBODY, _change(market, ties, unit, _NOBODY, target)
    for other in market.members[market.member_starts[target] : market.member_starts[target + 1]]:
        if market.labels[other] == target and hope + _hope(market, other, source) < 0:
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


@internal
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


@absorbed
def _meets_enemy(ties: Ties, labels: Array, unit: int, cluster: int, leaver: int) -> bool:
    if 0 <= unit < len(ties.sizes):
        for enemy in ties.enemies[ties.starts[unit] : ties.starts[unit + 1]]:
            if labels[enemy] == cluster and enemy != leaver:
                return True
    return False


@internal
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


@internal
def _shift(market: Exchange, unit: int, cluster: int, sign: int) -> None:
    market.counts[cluster] += sign * market.sizes[unit]
    market.masses[cluster] += sign * market.weights[unit]
    share = sign * market.weights[unit] / market.masses[cluster]
    for feature in range(market.means.shape[1]):
        gap = market.points[unit, feature] - market.means[cluster, feature]
        market.means[cluster, feature] += share * gap
