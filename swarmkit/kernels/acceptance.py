"""Whether a search that holds one solution moves to another, by the run's ConstraintHandler."""

import math

from swarmkit.kernels import Evaluator, better, exponential, inlined, sort_key

_ROUNDING = 1e-12


@inlined
def rise(
    evaluator: Evaluator, value: float, violation: float, old_value: float, old_violation: float
) -> float:
    """ΔE: how much worse a pair is than an old one, in the objective's units.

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
def metropolis(evaluator: Evaluator, delta: float, temperature: float) -> bool:
    """Metropolis' rule: accept ΔE ≤ 0 always, and ΔE > 0 with probability exp(−ΔE / T)."""
    # As ΔE < −T ln u, whose right side the CPU can work out while it evaluates the objective.
    return (delta <= 0) | (delta < temperature * exponential(evaluator.rng))


@inlined
def clearly_better(
    evaluator: Evaluator, value: float, violation: float, old_value: float, old_violation: float
) -> bool:
    """`better`, by more than the rounding that a chain of moves leaves in a value."""
    handicapped = value * (1 + math.copysign(_ROUNDING, value))
    return better(evaluator, handicapped, violation, old_value, old_violation)
