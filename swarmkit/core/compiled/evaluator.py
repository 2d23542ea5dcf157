"""Evaluating whole candidates, by the objective's kernel or else in Python."""

import math

import numpy as np

from swarmkit.core._numba.interpreter import call_python
from swarmkit.core._numba.jit import inlined, inlined_view, leaf
from swarmkit.core._numba.pointers import call_at, integers_at, start_of, vector_at
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled.counting import count_outcome, remaining, report
from swarmkit.core.compiled.known_points import is_known, key_of, recall, remember
from swarmkit.core.compiled.record import EVALUATE, Evaluator

call_evaluate = call_at(EVALUATE)


@inlined
def is_compiled(evaluator: Evaluator) -> bool:
    """Whether the objective has a kernel. If not, a batch costs less than its rows one by one."""
    # Linked on first use, so a method that evaluates its own work skips the objective's set-up.
    if not evaluator.linked:
        call_python(evaluator.link, 0, 0)
        evaluator.linked = True
    return evaluator.evaluate != 0


@leaf
def evaluate(evaluator: Evaluator, x: Floats) -> tuple[float, float]:
    """The value and violation of one candidate, which must lie within the bounds."""
    return evaluate_inline(evaluator, x)


@inlined
def evaluate_inline(evaluator: Evaluator, x: Floats) -> tuple[float, float]:
    if evaluator.spent >= evaluator.limit:
        return math.inf, math.inf
    if evaluator.known_slots:
        value, violation = _evaluate_once(evaluator, x)
    else:
        value, violation = _call_objective(evaluator, x)
        value, violation = count_outcome(evaluator, value, violation)
    report(evaluator, x, value, violation)
    return value, violation


@inlined
def _call_objective(evaluator: Evaluator, x: Floats) -> tuple[float, float]:
    if is_compiled(evaluator):
        return call_evaluate(evaluator.evaluate, (evaluator.context, rounded(evaluator, x)))
    outcomes = vector_at(_evaluate_in_python(evaluator, start_of(x), 1), 2)
    return outcomes[0], outcomes[1]


@leaf
def _evaluate_once(evaluator: Evaluator, x: Floats) -> tuple[float, float]:
    key = key_of(evaluator, x)
    if is_known(evaluator, key):
        return recall(evaluator, key)
    value, violation = _call_objective(evaluator, x)
    return remember(evaluator, key, value, violation)


@inlined_view
def rounded(evaluator: Evaluator, x: Floats) -> Floats:
    """x itself if the space has no integer variables, and else a copy with those rounded."""
    return vector_at(_round(evaluator, x) if evaluator.integer_count else start_of(x), len(x))


@leaf
def _round(evaluator: Evaluator, x: Floats) -> int:
    point = vector_at(evaluator.rounded, len(x))
    for i in range(len(x)):
        point[i] = x[i]
    for i in integers_at(evaluator.integers, evaluator.integer_count):
        point[i] = np.rint(point[i])
    return evaluator.rounded


@leaf
def _evaluate_in_python(evaluator: Evaluator, batch: int, rows: int) -> int:
    """The address of a batch's values in the user's sign, which its violations follow."""
    evaluator.batch, evaluator.batch_rows = batch, rows
    call_python(evaluator.evaluate_in_python, 0, 0)
    return evaluator.batch_outcomes


@leaf
def evaluate_batch(evaluator: Evaluator, x: Floats, values: Floats, violations: Floats) -> None:
    """Evaluate the rows of x. A vectorized or parallel objective gets them all at once."""
    at_once = 0 if is_compiled(evaluator) else min(len(x), remaining(evaluator))
    if at_once > 0:
        outcomes = vector_at(_evaluate_in_python(evaluator, start_of(x), at_once), 2 * at_once)
        for i in range(at_once):
            values[i], violations[i] = outcomes[i], outcomes[at_once + i]
        count_batch(evaluator, x[:at_once], values, violations)
    for i in range(at_once, len(x)):
        values[i], violations[i] = evaluate_inline(evaluator, x[i])


@leaf
def count_batch(evaluator: Evaluator, x: Floats, values: Floats, violations: Floats) -> None:
    """`count_outcome` and `report` for each row of x, in place."""
    for i in range(len(x)):
        key = key_of(evaluator, x[i]) if evaluator.known_slots else 0
        if not key:
            values[i], violations[i] = count_outcome(evaluator, values[i], violations[i])
        elif is_known(evaluator, key):
            values[i], violations[i] = recall(evaluator, key)
        else:
            values[i], violations[i] = remember(evaluator, key, values[i], violations[i])
        report(evaluator, x[i], values[i], violations[i])
    evaluator.limit = max(evaluator.limit, evaluator.spent)
