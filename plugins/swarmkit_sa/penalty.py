"""A penalty whose weight adapts, so that the chain crosses the edge of the feasible region.

This is strategic oscillation (Glover and Laguna 1997). In a discrete space, the way from one good
feasible solution to the next mostly leads through infeasible ones.
"""

import math

import attrs

from swarmkit.kernels import inlined

# Chosen by trial on the knapsacks of benchmarks/subsets.py.
_FEASIBLE_SHARE = 0.05  # of the trials, at which the weight is at rest
_RATE, _LARGEST_STEP = 200.0, 2.0  # of the weight's logarithm: over the run, and at one time
_DEEPEST = 3.0  # fall of that logarithm, from which it can still recover in time
_SAMPLES = 100  # changes of the violation that are measured, to find its units


@attrs.define
class Penalty:
    is_used: bool
    weight: float = 0.0  # 0 until the units are known
    log_factor: float = 0.0
    samples: int = 0
    sum_of_logs: float = 0.0
    trials: int = 0  # since the last adaptation
    feasible_trials: int = 0
    progress: float = 0.0  # at the last adaptation


@inlined
def penalised(
    penalty: Penalty, rise: float, change: float, violation: float, old_violation: float
) -> float:
    """ΔE for a `change` of the value; the handler's `rise` where the penalty cannot tell."""
    penalty.trials += 1
    penalty.feasible_trials += old_violation == 0
    if penalty.samples < _SAMPLES and 0 < abs(violation - old_violation) < math.inf:
        penalty.samples += 1
        penalty.sum_of_logs += math.log(abs(violation - old_violation))
    delta = change + penalty.weight * (violation - old_violation)
    return delta if penalty.weight and math.isfinite(delta) else rise


@inlined
def adapt(penalty: Penalty, typical_change: float, progress: float) -> None:
    """At a factor of 1, a typical change of the violation weighs as much as one of the value."""
    if penalty.samples and penalty.trials:
        step = min(_RATE * (progress - penalty.progress), _LARGEST_STEP)
        step *= _FEASIBLE_SHARE - penalty.feasible_trials / penalty.trials
        penalty.log_factor = max(penalty.log_factor + step, -_DEEPEST)
        units = penalty.sum_of_logs / penalty.samples
        penalty.weight = typical_change * math.exp(penalty.log_factor - units)
    penalty.trials, penalty.feasible_trials, penalty.progress = 0, 0, progress
