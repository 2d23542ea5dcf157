"""Whether a search that holds one solution moves to another, by the run's ConstraintHandler."""

import math

from swarmkit.kernels import Evaluator, better, inlined, sort_key, uniform

_ROUNDING = 1e-12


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
    if worsening <= 0:
        return True
    ratio, draw = worsening / temperature, uniform(evaluator.rng)
    # exp(r) ≥ 1 + r + r²/2 settles most refusals without the exponential.
    return draw * (1 + ratio * (1 + 0.5 * ratio)) < 1 and draw < math.exp(-ratio)


@inlined
def clearly_better(
    evaluator: Evaluator, value: float, violation: float, old_value: float, old_violation: float
) -> bool:
    """`better`, by more than the rounding that a chain of moves leaves in a value."""
    handicapped = value * (1 + math.copysign(_ROUNDING, value))
    return better(evaluator, handicapped, violation, old_value, old_violation)
