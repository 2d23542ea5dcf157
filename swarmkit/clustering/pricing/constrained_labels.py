"""Adding the constraints' violation to any compiled pricing of labels, moves included."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.clustering.constraints.rules import RULES, broken_links, misfit, violation
from swarmkit.clustering.objective import Pricing
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.compiled.pointers import address_of, call_at, pack, start_of
from swarmkit.core.compiled.registers import APPLY, EVALUATE, LOAD, PRICE
from swarmkit.core.problem import Compiled, Moves
from swarmkit.kernels import inlined, layout, leaf, unpack

_call_evaluate, _call_load = call_at(EVALUATE), call_at(LOAD)
_call_price, _call_apply = call_at(PRICE), call_at(APPLY)


def addresses_of(moves: Moves) -> list[int]:
    return list(map(address_of, (moves.load, moves.price, moves.apply), (LOAD, PRICE, APPLY)))


class ConstrainedLabels(Pricing):
    def __init__(self, plain: Pricing) -> None:
        super().__init__(plain.problem, plain.space)
        self.plain = plain

    def compiled(self) -> Compiled | None:
        if (inner := self.plain.compiled()) is None:
            return None
        kernels = [address_of(inner.evaluate, EVALUATE)]
        return Compiled(self._context(inner.context, kernels, 1), _evaluate)

    def moves(self, slots: int) -> Moves | None:
        if (inner := self.plain.moves(slots)) is None:
            return None
        kernels = addresses_of(inner)
        return Moves(self._context(inner.context, kernels, slots), _load, _price, _apply)

    def _context(
        self, inner: tuple[object, ...], kernels: list[int], slots: int
    ) -> tuple[object, ...]:
        rules = self.problem.constraints.rules
        sizes = np.empty((slots, self.problem.k or 0), np.int64)
        own = _Context(pack(inner), np.array(kernels), pack(rules), sizes, np.empty(slots))
        return *own, *rules, *inner  # only so that those arrays live as long as their addresses


class _Context(NamedTuple):
    inner: Integers
    kernels: Integers  # the inner evaluate, or its load, price and apply
    rules: Integers
    sizes: Integers  # [slot][k]
    violations: Floats  # [slot]


_CONTEXT = layout(
    _Context,
    inner=int64[::1],
    kernels=int64[::1],
    rules=int64[::1],
    sizes=int64[:, ::1],
    violations=float64[::1],
)


@leaf
def _evaluate(context: int, x: Floats) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    value, empty = _call_evaluate(own.kernels[0], (start_of(own.inner), x))
    return value, empty + violation(unpack(start_of(own.rules), RULES), x, own.sizes[0])


@leaf
def _load(context: int, slot: int, x: Floats) -> None:
    own = unpack(context, _CONTEXT)
    _call_load(own.kernels[0], (start_of(own.inner), slot, x))
    own.violations[slot] = violation(unpack(start_of(own.rules), RULES), x, own.sizes[slot])


@inlined
def _violation_after(own: _Context, slot: int, x: Floats, row: int, new: float) -> float:
    if new == x[row]:
        return own.violations[slot]
    rules = unpack(start_of(own.rules), RULES)
    source, target = own.sizes[slot, int(x[row])], own.sizes[slot, int(new)]
    before = misfit(rules, source) + misfit(rules, target) + broken_links(rules, x, row, x[row])
    after = misfit(rules, source - 1) + misfit(rules, target + 1) + broken_links(rules, x, row, new)
    return own.violations[slot] + after - before


@leaf
def _price(
    context: int, slot: int, x: Floats, value: float, row: int, new: float
) -> tuple[float, float]:
    own = unpack(context, _CONTEXT)
    value, empty = _call_price(own.kernels[1], (start_of(own.inner), slot, x, value, row, new))
    return value, empty + _violation_after(own, slot, x, row, new)


@leaf
def _apply(context: int, slot: int, x: Floats, row: int, new: float) -> None:
    own = unpack(context, _CONTEXT)
    _call_apply(own.kernels[2], (start_of(own.inner), slot, x, row, new))
    own.violations[slot] = _violation_after(own, slot, x, row, new)
    own.sizes[slot, int(x[row])] -= 1
    own.sizes[slot, int(new)] += 1
