"""Whether a search that holds one solution moves to another, by the run's ConstraintHandler."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from swarmkit.kernels import Evaluator, Stream, better, bits, inlined, sort_key
from swarmkit.kernels.vectors.simd import lowest_bit

_ROUNDING = 1e-12
_LAST_HALF = -np.log((np.arange(1024, 2048) + 0.5) / 2048)  # −ln u, for u from ½ to 1


@inlined
def rise(
    evaluator: Evaluator, value: float, violation: float, old_value: float, old_violation: float
) -> float:
    """How much worse a pair is than an old one, in the objective's units; negative if better.

    It is infinite where the handler puts one of the two in a rank of its own for its violation,
    as Deb's rules do with an infeasible pair.
    """
    if violation != 0 or old_violation != 0:
        rank, tie_break = sort_key(evaluator, value, violation)
        old_rank, old_tie_break = sort_key(evaluator, old_value, old_violation)
        if rank != old_rank:
            return -math.inf if rank < old_rank else math.inf
        value, old_value = tie_break, old_tie_break
    return 0.0 if value == old_value else value - old_value


@inlined
def metropolis(evaluator: Evaluator, worsening: float, temperature: float) -> bool:
    """Accept any `rise` that is not positive, and others with chance exp(−rise / temperature)."""
    # The allowance does not wait for the rise, so the CPU works it out beside the objective.
    return (worsening <= 0) | (worsening < temperature * _exponential(evaluator.rng))


@inlined
def _exponential(rng: Stream) -> float:
    """−ln u to three decimals, with no logarithm: u is halved for each trailing zero of a word."""
    word = bits(rng)
    return math.log(2) * lowest_bit(word | np.uint64(2**53)) + _LAST_HALF[word >> np.uint64(54)]


@intrinsic
def either(_: Any, condition: Any, a: Any, b: Any) -> Any:
    """The float `a if condition else b`, with no branch for the CPU to guess wrong."""

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        words = (builder.bitcast(number, ir.IntType(64)) for number in operands[1:])
        chosen = builder.select(operands[0], *words)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return builder.bitcast(chosen, ir.DoubleType())

    return types.float64(types.boolean, types.float64, types.float64), generate


@inlined
def clearly_better(
    evaluator: Evaluator, value: float, violation: float, old_value: float, old_violation: float
) -> bool:
    """`better`, by more than the rounding that a chain of moves leaves in a value."""
    handicapped = value * (1 + math.copysign(_ROUNDING, value))
    return better(evaluator, handicapped, violation, old_value, old_violation)
