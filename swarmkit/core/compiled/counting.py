"""What every evaluation goes through: the count, the limits, the sign, NaN and the best so far.

A search need not check the budget within a step. Once that is spent nothing is evaluated, and
every candidate is infinitely bad.
"""

import math

from swarmkit.core._numba.interpreter import call_python, perf_counter
from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core._numba.pointers import vector_at
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled.record import FIRST_VIOLATIONS, Evaluator
from swarmkit.core.history import LOG_COLUMNS

_SECONDS_BETWEEN_READINGS, _LONGEST_STRIDE = 2e-5, 256.0


@inlined
def going(evaluator: Evaluator) -> bool:
    """Whether to take another step before returning to Python."""
    return evaluator.spent < evaluator.until


@inlined
def remaining(evaluator: Evaluator) -> int:
    """The evaluations still allowed: 0 once any limit is reached."""
    return evaluator.limit - evaluator.spent


@inlined
def progress(evaluator: Evaluator) -> float:
    """From 0 to 1 over the run."""
    by_clock = (evaluator.time - evaluator.started) * evaluator.per_second
    return min(1.0, evaluator.spent * evaluator.per_evaluation + by_clock)


@inlined
def charge(evaluator: Evaluator, evaluations: int) -> None:
    """Count evaluations that the kernel made itself. They must not exceed `remaining`."""
    evaluator.spent += evaluations
    if evaluator.spent >= evaluator.next_reading:
        _read_clock(evaluator)


@leaf
def _read_clock(evaluator: Evaluator) -> None:
    now = perf_counter() - vector_at(evaluator.clock_offset, 1)[0]
    wanted = evaluator.stride * _SECONDS_BETWEEN_READINGS / max(now - evaluator.time, 1e-9)
    evaluator.stride = max(1, int(min(wanted, 2.0 * evaluator.stride, _LONGEST_STRIDE)))
    evaluator.time, evaluator.next_reading = now, evaluator.spent + evaluator.stride
    if now >= evaluator.deadline:
        evaluator.limit = evaluator.until = evaluator.spent
    elif now >= evaluator.pause_at:
        evaluator.until = evaluator.spent


@inlined
def minimized(evaluator: Evaluator, value: float, violation: float) -> tuple[float, float]:
    """An outcome as one to be minimised, with infinity for NaN."""
    if math.isnan(value):
        return math.inf, math.inf
    return evaluator.sign * value, math.inf if math.isnan(violation) else max(violation, 0.0)


@inlined
def count_outcome(evaluator: Evaluator, value: float, violation: float) -> tuple[float, float]:
    """Count one evaluation, and give its outcome `minimized`."""
    charge(evaluator, 1)
    if math.isnan(value):
        evaluator.failures += 1
    value, violation = minimized(evaluator, value, violation)
    if evaluator.first_violation_count < FIRST_VIOLATIONS:
        _insert_first_violation(evaluator, violation)
    return value, violation


@leaf
def _insert_first_violation(evaluator: Evaluator, violation: float) -> None:
    violations = vector_at(evaluator.first_violations, FIRST_VIOLATIONS)
    place = evaluator.first_violation_count
    while place > 0 and violations[place - 1] > violation:
        violations[place] = violations[place - 1]
        place -= 1
    violations[place] = violation
    evaluator.first_violation_count += 1


@inlined
def is_new_best(evaluator: Evaluator, value: float, violation: float) -> bool:
    """Deb's rules, negated so that the NaN which stands for "no best yet" loses to anything."""
    least = evaluator.best_violation
    return not (violation > least or (violation == least and value >= evaluator.best_value))


@inlined
def report(evaluator: Evaluator, x: Floats, value: float, violation: float) -> None:
    """Offer a solution that the kernel evaluated itself, in the run's space."""
    if is_new_best(evaluator, value, violation):
        copy_to_best(evaluator, x)
        log_best(evaluator, value, violation)


@leaf
def copy_to_best(evaluator: Evaluator, x: Floats) -> None:
    best = vector_at(evaluator.best_x, len(x))
    for i in range(len(x)):
        best[i] = x[i]
    evaluator.best_slot = -1


@leaf
def log_best(evaluator: Evaluator, value: float, violation: float) -> None:
    """Enter a new best, whose x is already in place, and stop the run if it meets the target."""
    evaluator.best_value, evaluator.best_violation = value, violation
    entry = vector_at(evaluator.log + 8 * LOG_COLUMNS * evaluator.logged, LOG_COLUMNS)
    entry[0], entry[1], entry[2], entry[3] = evaluator.spent, evaluator.time, value, violation
    evaluator.logged += 1
    if violation == 0 and value <= evaluator.target:
        evaluator.limit = evaluator.until = evaluator.spent
    if evaluator.logged == evaluator.log_rows:
        call_python(evaluator.collect, 0, 0)
