"""Feasible moves of one unit and swaps of two, evaluated exactly.

Under SSE the change includes the shift of both means, as in Hartigan's method. So these gain where
an assignment to fixed centres cannot, the more so the smaller the clusters.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.groups import hartigan_factor, inlined_sum
from swarmkit_constrained import tuning
from swarmkit_constrained.links import Links

_NO_UNIT = -1
_ROUNDING = 1e-10


class Exchange(NamedTuple):
    costs: Floats  # [unit][cluster], about the centres as they were
    duals: Floats
    labels: Array
    points: Floats  # [unit]: its mean
    weights: Floats
    sizes: Integers
    members: Integers  # the units, cluster by cluster, as they were
    member_starts: Integers
    means: Floats  # [cluster]; these three follow the moves. No columns, unless under SSE
    masses: Floats
    counts: Integers


class _Bounds(NamedTuple):
    """Lower bounds on what swaps change, which let a sweep skip most of them."""

    inward: Floats  # [cluster]: the most that its mean's shift saves, per entering cost × weight
    outward: Floats  # likewise, for a unit that leaves
    least: Floats  # [source][target]
    searches: Integers  # [cluster]: how many are left


def exchange(state: Exchange, links: Links) -> None:
    """Offer each unit its best move or swap into each promising cluster."""
    # |u − v|² ≤ (1 + t)|u|² + (1 + 1/t)|v|². A small cluster's own rows lie near its mean,
    # and then a small t is tightest.
    k, t = len(state.duals), np.maximum(1 - 1 / state.counts.clip(1), 0.01)
    inward, outward = (1 + t) / state.masses, (1 + 1 / t) / state.masses
    _sweep(
        state,
        links,
        _Bounds(inward, outward, np.full((k, k), np.inf), np.full(k, tuning.PARTNER_SEARCHES)),
    )


@leaf
def _sweep(state: Exchange, links: Links, bounds: _Bounds) -> None:
    _, _, least, searches = bounds
    for unit, source in enumerate(state.labels):
        for target in range(len(searches)):
            bound = _lower_bound(state, bounds, unit, target)
            least[source, target] = min(bound, least[source, target])
    for unit in range(len(state.labels)):
        for target in range(len(searches)):
            source, bound = state.labels[unit], _lower_bound(state, bounds, unit, target)
            if target != source and bound < 0:
                searching = searches[target] > 0 and bound + least[target, source] < 0
                if searching or _may_gain_alone(state, unit, target):
                    moved = _try_moves(state, links, bounds, unit, target, searching)
                    # Free rows can wait for the flow; for linked ones there may be no other way.
                    searches[target] -= searching and not (moved and unit < len(links.sizes))


@inlined
def _lower_bound(state: Exchange, bounds: _Bounds, unit: int, target: int) -> float:
    """The unit's share of a lower bound on what a swap changes. The duals cancel in the sum."""
    source, weight = state.labels[unit], state.weights[unit]
    return (
        state.costs[unit, target] * (1 - weight * bounds.inward[target])
        - state.costs[unit, source] * (1 + weight * bounds.outward[source])
        + state.sizes[unit] * (state.duals[target] - state.duals[source])
    )


@inlined
def _may_gain_alone(state: Exchange, unit: int, target: int) -> bool:
    """Hartigan's test of a move."""
    source, weight = state.labels[unit], state.weights[unit]
    there = state.costs[unit, target] * hartigan_factor(state.masses[target], weight)
    return there < state.costs[unit, source] * hartigan_factor(state.masses[source], -weight)


@leaf
def _try_moves(
    state: Exchange, links: Links, bounds: _Bounds, unit: int, target: int, searching: bool
) -> bool:
    source, bound = state.labels[unit], _lower_bound(state, bounds, unit, target)
    chosen, best = _NO_UNIT, _change(state, links, unit, _NO_UNIT, target)
    for other in state.members[
        state.member_starts[target] : state.member_starts[target + searching]
    ]:
        if state.labels[other] == target and bound + _lower_bound(state, bounds, other, source) < 0:
            change = _change(state, links, unit, other, target)
            if change < best:
                chosen, best = other, change
    if not best < -_ROUNDING * (state.costs[unit, source] + state.costs[unit, target]):
        return False
    _shift(state, unit, target, 1)
    if chosen != _NO_UNIT:
        _shift(state, chosen, source, 1)
        _shift(state, chosen, target, -1)
        state.labels[chosen] = source
    _shift(state, unit, source, -1)
    state.labels[unit] = target
    return True


@leaf
def _change(state: Exchange, links: Links, unit: int, other: int, target: int) -> float:
    """What it costs to send `unit` to `target` and `other` back; 0 if that is not allowed."""
    source, swapping = state.labels[unit], other != _NO_UNIT
    size = state.sizes[unit] - swapping * state.sizes[other]
    shrunk, grown = state.counts[source] - size, state.counts[target] + size
    if (
        min(shrunk, grown) < links.min_size
        or max(shrunk, grown) > links.max_size
        or _breaks_cannot_link(links, state.labels, unit, target, other)
        or _breaks_cannot_link(links, state.labels, other, source, unit)
    ):
        return 0.0
    if not state.means.shape[1]:
        there = state.costs[unit, target] - state.costs[unit, source]
        return there + swapping * (state.costs[other, source] - state.costs[other, target])
    going, coming = state.weights[unit], swapping * state.weights[other]
    return _error_change(state, source, other, coming, unit, going) + _error_change(
        state, target, unit, going, other, coming
    )


@inlined
def _breaks_cannot_link(links: Links, labels: Array, unit: int, cluster: int, leaving: int) -> bool:
    if 0 <= unit < len(links.sizes):
        for neighbor in links.cannot_link[links.starts[unit] : links.starts[unit + 1]]:
            if labels[neighbor] == cluster and neighbor != leaving:
                return True
    return False


@inlined_sum
def _error_change(
    state: Exchange, cluster: int, entering: int, gained: float, leaving: int, lost: float
) -> float:
    """The change in a cluster's SSE when it gains one weighted point and loses another."""
    about_old_mean = shift = 0.0
    for feature in range(state.means.shape[1]):
        inward = state.points[entering, feature] - state.means[cluster, feature]
        outward = state.points[leaving, feature] - state.means[cluster, feature]
        about_old_mean += gained * inward**2 - lost * outward**2
        shift += (gained * inward - lost * outward) ** 2
    mass = state.masses[cluster] + gained - lost
    return about_old_mean - shift / mass if mass > _ROUNDING * lost else 0.0


@leaf
def _shift(state: Exchange, unit: int, cluster: int, sign: int) -> None:
    state.counts[cluster] += sign * state.sizes[unit]
    state.masses[cluster] += sign * state.weights[unit]
    share = sign * state.weights[unit] / state.masses[cluster]
    for feature in range(state.means.shape[1]):
        gap = state.points[unit, feature] - state.means[cluster, feature]
        state.means[cluster, feature] += share * gap
