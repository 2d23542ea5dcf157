"""Adding the violation of the constraints to any compiled objective of labels, moves included."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.clustering.constraints.rules import (
    RULES,
    Rules,
    broken_links,
    size_violation,
    violation,
)
from swarmkit.clustering.objective import PartitionObjective
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.compiled.nesting import (
    INNER,
    Inner,
    inner_apply,
    inner_evaluate,
    inner_evaluate_change,
    inner_load,
)
from swarmkit.core.objective import Compiled, Moves
from swarmkit.kernels import inlined, layout, leaf, unpack


class ConstrainedLabels(PartitionObjective):
    def __init__(self, plain: PartitionObjective) -> None:
        super().__init__(plain.problem, plain.space)
        self.plain = plain

    def affordable_evaluations(self) -> int:
        return self.plain.affordable_evaluations()

    def affordable_moves(self) -> int:
        return self.plain.affordable_moves()

    def compiled(self) -> Compiled | None:
        if (inner := self.plain.compiled()) is None:
            return None
        return Compiled(self._context(Inner.of_compiled(inner), 1), _evaluate)

    def moves(self, slots: int) -> Moves | None:
        if not isinstance(inner := self.plain.moves(slots), Moves):
            return None
        context = self._context(Inner.of_moves(inner), slots)
        return Moves(context, _load, _evaluate_change, _apply, inner.most_changes)

    def _context(self, inner: Inner, slots: int) -> "_Context":
        sizes = np.empty((slots, self.problem.k or 0), np.int64)
        constraints = self.problem.constraints
        loads = np.empty((slots, len(constraints.most_loads)))
        # Sums of multiples of this are exact, so loads do not depend on the moves that led to them.
        grid = np.spacing(2 * constraints.demands.sum())
        demands = np.floor(constraints.demands / grid) * grid
        return _Context(
            inner, constraints.rules, sizes, np.empty(slots), demands, constraints.most_loads, loads
        )


class _Context(NamedTuple):
    inner: Inner
    rules: Rules
    sizes: Integers  # [slot][k]
    violations: Floats  # [slot], of sizes and links
    demands: Floats
    most_loads: Floats  # empty without capacities
    loads: Floats  # [slot][k]


_CONTEXT = layout(
    _Context,
    inner=INNER,
    rules=RULES,
    sizes=int64[:, ::1],
    violations=float64[::1],
    demands=float64[::1],
    most_loads=float64[::1],
    loads=float64[:, ::1],
)


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    value, empty = inner_evaluate(own.inner, x)
    _count_loads(own, 0, x)
    return value, empty + violation(own.rules, x, own.sizes[0]) + _overload(own, 0, 0, 0, 0.0)


@inlined
def _count_loads(own: _Context, slot: int, x: Floats) -> None:
    for cluster in range(len(own.most_loads)):
        own.loads[slot, cluster] = 0.0
    for row in range(len(x) if len(own.most_loads) else 0):
        own.loads[slot, int(x[row])] += own.demands[row]


@inlined
def _overload(own: _Context, slot: int, source: int, target: int, moved: float) -> float:
    """The weight beyond the capacities, once some has moved between two clusters."""
    total = 0.0
    for cluster in range(len(own.most_loads)):
        load = own.loads[slot, cluster] + moved * ((cluster == target) - (cluster == source))
        total += max(load - own.most_loads[cluster], 0.0)
    return total


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    own = unpack(context, _CONTEXT)
    inner_load(own.inner, slot, x)
    own.violations[slot] = violation(own.rules, x, own.sizes[slot])
    _count_loads(own, slot, x)


@inlined
def _violation_after(own: _Context, slot: int, x: Floats, row: int, new: float) -> float:
    if new == x[row]:
        return own.violations[slot]
    rules, source, target = own.rules, own.sizes[slot, int(x[row])], own.sizes[slot, int(new)]
    before = size_violation(rules, source) + size_violation(rules, target)
    after = size_violation(rules, source - 1) + size_violation(rules, target + 1)
    links = broken_links(rules, x, row, new) - broken_links(rules, x, row, x[row])
    return own.violations[slot] + after - before + links


@leaf
def _evaluate_change(
    context: int, slot: int, x: Floats, value: float, row: int, new: float
) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    value, empty = inner_evaluate_change(own.inner, slot, x, value, row, new)
    overload = _overload(own, slot, int(x[row]), int(new), own.demands[row])
    return value, empty + _violation_after(own, slot, x, row, new) + overload


@leaf
def _apply(context: int, slot: int, x: Floats, row: int, new: float) -> None:
    own = unpack(context, _CONTEXT)
    inner_apply(own.inner, slot, x, row, new)
    own.violations[slot] = _violation_after(own, slot, x, row, new)
    own.sizes[slot, int(x[row])] -= 1
    own.sizes[slot, int(new)] += 1
    if len(own.most_loads):
        own.loads[slot, int(x[row])] -= own.demands[row]
        own.loads[slot, int(new)] += own.demands[row]
