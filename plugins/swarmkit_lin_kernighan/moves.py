"""The descent by Lin–Kernighan moves.

A step removes the edges (t1, t2), (t3, t4) and (t5, t6), and adds (t2, t3), (t4, t5) and (t6, t1).
Its *open gain* leaves out the last of these, which the next step removes again.
"""

from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.kernels import Array, Integers, as_record, inlined, leaf
from swarmkit.kernels.arrays import natural
from swarmkit_lin_kernighan.cycle import Cycle, direction_of, reverse, step, steps_between
from swarmkit_lin_kernighan.graph import Graph

_ROUNDING = 1e-10  # of the open gain
_MOST_MOVES_PER_NODE = 100  # in one descent, in case rounding should make it cycle


@attrs.define
class Counts:
    waiting: int = 0
    reversals: int = 0
    moves: int = 0  # that have been tried


class Workspace(NamedTuple):
    waiting: Integers  # a stack of the nodes to start moves from (the don't-look bits are clear)
    is_waiting: Array
    reversals: Integers  # the arguments of those that the move in hand has made
    last_move: Integers  # the last one that touched each node
    counts: Counts

    @staticmethod
    def empty(size: int, depth: int) -> "Workspace":
        stack = np.empty(size, np.int64), np.zeros(size, bool)
        reversals = np.empty((3 * depth, 3), np.int64)
        return Workspace(*stack, reversals, np.zeros(size, np.int64), as_record(Counts()))


class Step(NamedTuple):
    """With t5 and t6 equal to t4 it is a 2-opt step. With an open gain of 0 there is none."""

    t3: int
    t4: int
    t5: int
    t6: int
    open_gain: float


@inlined
def enqueue(work: Workspace, node: int) -> None:
    if not work.is_waiting[node]:
        work.waiting[work.counts.waiting], work.is_waiting[node] = node, True
        work.counts.waiting += 1


@leaf
def descend(graph: Graph, cycle: Cycle, work: Workspace) -> float:
    """Make moves from the waiting nodes until there are none. Gives the fall in length."""
    counts, total = work.counts, 0.0
    last = counts.moves + _MOST_MOVES_PER_NODE * len(cycle.nodes)
    while counts.waiting:
        counts.waiting -= 1
        t1 = work.waiting[counts.waiting]
        work.is_waiting[t1] = False
        for t2 in step(cycle, t1, 1), step(cycle, t1, -1):
            gain = _move(graph, cycle, work, t1, t2) if counts.moves < last else 0.0
            if gain:
                total += gain
                break
    return total


@leaf
def _move(graph: Graph, cycle: Cycle, work: Workspace, t1: int, t2: int) -> float:
    """Take steps until the tour is shorter, and give the gain; or take them all back."""
    counts, open_gain, depth = work.counts, graph.distances[t1, t2], len(work.reversals) // 3
    counts.reversals, counts.moves = 0, counts.moves + 1
    for taken in range(1, depth + 1):
        best, gain = _best_step(graph, cycle, work, t1, t2, open_gain)
        if not gain and (best.open_gain == 0 or taken == depth):
            break
        _take(cycle, work, t1, t2, best)
        if gain:
            for node in best.t3, best.t4, best.t5, best.t6:
                enqueue(work, node)
            for i in range(3 * counts.reversals):
                enqueue(work, work.reversals[i // 3, i % 3])
            return gain
        t2, open_gain = best.t6, best.open_gain
    for i in range(counts.reversals - 1, -1, -1):
        reverse(cycle, work.reversals[i, 0], work.reversals[i, 2], work.reversals[i, 1])
    return 0.0


@inlined
def _best_step(
    graph: Graph, cycle: Cycle, work: Workspace, t1: int, t2: int, g0: float
) -> tuple[Step, float]:
    """The first step that shortens the tour, and its gain; else that of most open gain, and 0."""
    distances, candidates, lengths, _ = graph
    t1, t2, forward = natural(t1), natural(t2), direction_of(cycle, t1, t2)
    best, after_t2 = Step(0, 0, 0, 0, 0.0), step(cycle, t2, forward)
    for i in range(candidates.shape[1]):
        t3, g1 = natural(candidates[t2, i]), g0 - lengths[t2, i]
        if t3 in (t1, after_t2):
            continue
        if g1 <= 0:
            break
        to_t3 = steps_between(cycle, t2, t3, forward)
        for side in -forward, forward:
            t4 = step(cycle, t3, side)
            g2, is_tour = g1 + distances[t3, t4], side != forward
            if is_tour and g2 - distances[t1, t4] > _ROUNDING * abs(g2):
                return Step(t3, t4, t4, t4, g2), g2 - distances[t1, t4]
            beyond_t4 = step(cycle, t4, side)
            for j in range(candidates.shape[1]):
                t5, g3 = natural(candidates[t4, j]), g2 - lengths[t4, j]
                if t5 in (t3, beyond_t4, t1):
                    continue
                if g3 <= 0:
                    break
                is_inside = steps_between(cycle, t2, t5, forward) < to_t3
                for turn in forward, -forward:
                    # After a 2-opt step only one side of t5 will do. Otherwise t2 to t3 has
                    # become a cycle of its own, which must be opened.
                    if not (is_inside == (turn == forward) if is_tour else is_inside):
                        continue
                    t6 = step(cycle, t5, turn)
                    if t6 == t1:
                        continue
                    g4 = g3 + distances[t5, t6]
                    if g4 - distances[t1, t6] > _ROUNDING * abs(g4):
                        return Step(t3, t4, t5, t6, g4), g4 - distances[t1, t6]
                    if g4 > best.open_gain and _can_go_on(graph, work, t5, t6, g4):
                        best = Step(t3, t4, t5, t6, g4)
    return best, 0.0


@inlined
def _can_go_on(graph: Graph, work: Workspace, t5: int, t6: int, open_gain: float) -> bool:
    """Whether the move has not added (t5, t6) itself, and a further edge could be afforded."""
    is_new = work.last_move[t5] == work.last_move[t6] == work.counts.moves
    return not is_new and open_gain > graph.candidate_distances[t6, 0]


@leaf
def _take(cycle: Cycle, work: Workspace, t1: int, t2: int, chosen: Step) -> None:
    (t3, t4, t5, t6, _), forward = chosen, direction_of(cycle, t1, t2)
    for node in t2, t3, t4, t5:
        work.last_move[node] = work.counts.moves
    if t4 != step(cycle, t3, forward):  # one or two 2-opt steps
        _reverse(cycle, work, t1, t2, t4)
        _reverse(cycle, work, t1, t4, t6)
    elif t6 != step(cycle, t5, forward):  # two paths are reversed where they are
        _reverse(cycle, work, t1, t2, t6)
        _reverse(cycle, work, t2, t5, t3)
    else:  # two paths change places
        _reverse(cycle, work, t1, t2, t3)
        _reverse(cycle, work, t1, t3, t6)
        _reverse(cycle, work, t3, t5, t2)


@inlined
def _reverse(cycle: Cycle, work: Workspace, before: int, first: int, last: int) -> None:
    reverse(cycle, before, first, last)
    entry = work.reversals[work.counts.reversals]
    entry[0], entry[1], entry[2] = before, first, last
    work.counts.reversals += 1
