"""Evaluating several objectives in a kernel: the count, the sign, NaN and the archive's log."""

import math

from numba import float64, int64

from swarmkit.core._numba.interpreter import call_python
from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core._numba.pointers import VECTOR, call_at, start_of, vector_at
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled.counting import charge, remaining
from swarmkit.core.compiled.evaluator import is_compiled, rounded
from swarmkit.core.compiled.known_points import is_known, key_of, new_outcome_at, recalled_at
from swarmkit.core.compiled.record import Evaluator

EVALUATE_OBJECTIVES = float64(int64, VECTOR, VECTOR)
_call_evaluate = call_at(EVALUATE_OBJECTIVES)


@leaf
def evaluate_objectives(
    evaluator: Evaluator, x: Floats, values: Floats, violations: Floats
) -> None:
    """Like `evaluate_batch`, with a row of `values` for each candidate."""
    done, objectives = 0, values.shape[1]
    while done < len(x) and remaining(evaluator) > 0:
        if is_compiled(evaluator):
            point = rounded(evaluator, x[done])
            arguments = evaluator.context, point, values[done]
            violations[done] = _call_evaluate(evaluator.evaluate, arguments)
            _count(evaluator, point, values[done], violations[done:])
            done += 1
        else:  # Python may take fewer rows than it is offered, to keep a deadline
            evaluator.batch = start_of(x[done])
            evaluator.batch_rows = min(len(x) - done, remaining(evaluator))
            call_python(evaluator.evaluate_in_python, 0, 0)
            for row in range(evaluator.batch_rows):
                width = 1 + objectives + x.shape[1]
                outcome = vector_at(evaluator.batch_outcomes + 8 * width * row, width)
                violations[done] = outcome[objectives]
                for j in range(objectives):
                    values[done, j] = outcome[j]
                _count(evaluator, outcome[1 + objectives :], values[done], violations[done:])
                done += 1
    evaluator.limit = max(evaluator.limit, evaluator.spent)
    values[done:], violations[done:] = math.inf, math.inf


@leaf
def count_objectives(evaluator: Evaluator, x: Floats, values: Floats, violations: Floats) -> None:
    """Count and log rows that were evaluated elsewhere, in the user's sign."""
    for row in range(len(x)):
        _count(evaluator, x[row], values[row], violations[row:])


@leaf
def _remember(evaluator: Evaluator, x: Floats, values: Floats, violation: Floats) -> bool:
    """Keep the outcome of a discrete point. False if it was known, and so is a repeat."""
    key, width = key_of(evaluator, x), len(values) + 1
    if is_known(evaluator, key):
        recalled_at(evaluator, key, width)
        return False
    outcome = vector_at(new_outcome_at(evaluator, key, width), width)
    for j in range(len(values)):
        outcome[j] = values[j]
    outcome[len(values)] = violation[0]
    return True


@inlined
def _count(evaluator: Evaluator, x: Floats, values: Floats, violation: Floats) -> None:
    """Make `values` and `violation[0]` ones to be minimised, and log the point.

    It is unusable, and infinitely bad in everything, unless all its objectives are finite.
    """
    is_new = not evaluator.known_slots or _remember(evaluator, x, values, violation)
    charge(evaluator, int(is_new))
    usable, width = True, 1 + len(values) + len(x)
    for value in values:
        usable &= math.isfinite(value)
    evaluator.failures += is_new and not usable
    row = vector_at(evaluator.log + 8 * width * evaluator.logged, width)
    for j in range(len(values)):
        row[1 + j] = values[j] = evaluator.sign * values[j] if usable else math.inf
    usable &= not math.isnan(violation[0])
    row[0] = violation[0] = max(violation[0], 0.0) if usable else math.inf
    candidate = row[1 + len(values) :]
    for i in range(len(x)):
        candidate[i] = x[i]
    evaluator.logged += 1
    if evaluator.logged == evaluator.log_rows:
        call_python(evaluator.collect, 0, 0)
