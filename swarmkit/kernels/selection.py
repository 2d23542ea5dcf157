"""Choosing among candidates, by the run's ConstraintHandler: ranking, parents and survivors."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.core.population import Population
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    Stream,
    below,
    better,
    evaluate_batch,
    inlined,
    leaf,
    sort_key,
    uniform,
)
from swarmkit.kernels.arrays import natural

_RUN = 128  # up to this many, counting each member's betters is faster than merging


class Pool(NamedTuple):
    """A Population as kernels take it. It can serve as an optimizer's state."""

    x: Floats
    values: Floats
    violations: Floats

    @staticmethod
    def of(members: Population) -> "Pool":
        """A pool that shares the members' arrays."""
        return Pool(members.x, members.values, members.violations)

    @staticmethod
    def empty(count: int, size: int) -> "Pool":
        """Room for `count` candidates."""
        return Pool(np.empty((count, size)), np.empty(count), np.empty(count))


class Ranking(NamedTuple):
    """`order` lists members from best to worst. It is scratch space, and need not be saved."""

    order: Integers
    spare: Integers
    ranks: Floats
    tie_breaks: Floats

    @staticmethod
    def empty(count: int) -> "Ranking":
        """Room to rank up to `count` members."""
        order = np.arange(count, dtype=np.int64)
        return Ranking(order, np.empty_like(order), np.empty(count), np.empty(count))


@inlined
def copy(source: Floats, target: Floats) -> None:
    """`target[:] = source`, but quicker to compile and to run."""
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def copy_member(source: Pool, member: int, target: Pool, place: int) -> None:
    """Write a member of one pool, with its value and violation, over a place in another."""
    copy(source.x[member], target.x[place])
    target.values[place] = source.values[member]
    target.violations[place] = source.violations[member]


@inlined
def price(evaluator: Evaluator, pool: Pool) -> None:
    """Evaluate all of a pool as one batch."""
    evaluate_batch(evaluator, pool.x, pool.values, pool.violations)


@inlined
def beats(evaluator: Evaluator, pool: Pool, member: int, rivals: Pool, rival: int) -> bool:
    """Whether a member of one pool is strictly better than a member of another, or of the same."""
    value, violation = pool.values[member], pool.violations[member]
    return better(evaluator, value, violation, rivals.values[rival], rivals.violations[rival])


@leaf
def best_of(evaluator: Evaluator, pool: Pool) -> int:
    """The best member; the first, of equals."""
    best = 0
    for member in range(1, len(pool.values)):
        if beats(evaluator, pool, member, pool, best):
            best = member
    return best


@leaf
def rank(evaluator: Evaluator, values: Floats, violations: Floats, ranking: Ranking) -> None:
    """Fill `ranking.order[:len(values)]`, best first, with equals by index, as `run.order` does.

    It takes O(n log n), and O(n) where the order is already right.
    """
    count, feasible = len(values), True
    for member in range(count):
        feasible &= violations[member] == 0
    for member in range(count):
        first, second = values[member], 0.0
        if not feasible:
            first, second = sort_key(evaluator, values[member], violations[member])
        ranking.ranks[member] = first if first < math.inf else math.inf  # NaN goes last
        ranking.tie_breaks[member] = second if second < math.inf else math.inf
    for place in range(count):
        member = ranking.order[place]
        if member >= count or (place and not _precedes(ranking, ranking.order[place - 1], member)):
            _sort(ranking, count)
            return


@inlined
def _precedes(ranking: Ranking, a: int, b: int) -> bool:
    ranks, ties = ranking.ranks, ranking.tie_breaks
    on_tie = (ties[a] < ties[b]) | ((ties[a] == ties[b]) & (a < b))
    return (ranks[a] < ranks[b]) | ((ranks[a] == ranks[b]) & on_tie)


@leaf
def _sort(ranking: Ranking, count: int) -> None:
    order, spare = ranking.order, ranking.spare
    for member in range(count):
        start = place = member // _RUN * _RUN
        for rival in range(np.uint64(start), np.uint64(min(start + _RUN, count))):
            place += _precedes(ranking, rival, np.uint64(member))  # type: ignore[arg-type]
        order[place] = member
    width = _RUN
    while width < count:
        for place in range(count):
            spare[place] = order[place]
        for start in range(0, count - width, 2 * width):
            left, right, stop = start, start + width, min(start + 2 * width, count)
            for place in range(start, stop):
                from_left = right == stop or (
                    left < start + width and _precedes(ranking, spare[left], spare[right])
                )
                order[place] = spare[left if from_left else right]
                left, right = left + from_left, right + 1 - from_left
        width *= 2


@inlined
def promote_last(evaluator: Evaluator, pool: Pool, order: Integers) -> None:
    """Move the last of `order`, whose other members are sorted, ahead of all that it beats."""
    place = len(order) - 1
    member = order[place]
    while place > 0 and beats(evaluator, pool, member, pool, order[place - 1]):
        order[place] = order[place - 1]
        place -= 1
    order[place] = member


@leaf
def survive(evaluator: Evaluator, pool: Pool, order: Integers, newcomers: Pool) -> None:
    """Leave in the pool the best of it and the newcomers. `order` is sorted, and stays so."""
    for newcomer in range(len(newcomers.values)):
        if beats(evaluator, newcomers, newcomer, pool, order[-1]):
            copy_member(newcomers, newcomer, pool, order[-1])
            promote_last(evaluator, pool, order)


@inlined
def tournament(rng: Stream, order: Integers, size: int) -> int:
    """The best of `size` members drawn with replacement, given their sorted `order`."""
    place = below(rng, len(order))
    for _ in range(size - 1):
        place = min(place, below(rng, len(order)))
    return order[place]


@inlined
def roulette(rng: Stream, wheel: Floats) -> int:
    """A place on a wheel of running totals, with a chance in proportion to its share."""
    draw, place, size = uniform(rng) * wheel[-1], 0, len(wheel)
    while size > 1:  # a binary search without a branch that the CPU could mispredict
        half = size // 2
        place += half * (wheel[natural(place + half - 1)] <= draw)
        size -= half
    return place


@leaf
def fill_wheel(pool: Pool, order: Integers, wheel: Floats) -> None:
    """A wheel with shares of 1 / value. Where that is undefined or unfair, because a member is
    infeasible, infinite or not positive, shares fall evenly along the sorted `order`."""
    count, least, by_value = len(order), pool.values[order[0]], True
    for member in range(count):
        by_value &= pool.violations[member] == 0 and 0 < pool.values[member] < math.inf
    for place in range(count):
        wheel[order[place]] = least / pool.values[order[place]] if by_value else count - place
    for member in range(1, count):
        wheel[member] += wheel[member - 1]
