"""The one door to the objective: the count, the budget, the sign, NaN and the best so far.

A loop never checks the budget within a step. Once that is spent the door prices nothing, and
answers that every candidate is infinitely bad.
"""

import math

from swarmkit.core.arrays import Floats
from swarmkit.core.compiled.interpreter import call_python, perf_counter
from swarmkit.core.compiled.jit import inlined, leaf
from swarmkit.core.compiled.pointers import call_at, start_of, vector_at
from swarmkit.core.compiled.registers import (
    APPLY,
    EVALUATE,
    LOAD,
    OPENING,
    PRICE,
    Evaluator,
)
from swarmkit.core.tally import LOG_COLUMNS

_call_evaluate, _call_load = call_at(EVALUATE), call_at(LOAD)
_call_price, _call_apply = call_at(PRICE), call_at(APPLY)

_LOOK_SECONDS, _LONGEST_STRIDE = 2e-5, 256.0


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
    """Count work that the kernel priced itself. It must not exceed `remaining`."""
    evaluator.spent += evaluations
    if evaluator.spent >= evaluator.next_look:
        _look_at_clock(evaluator)


@leaf
def _look_at_clock(evaluator: Evaluator) -> None:
    now = perf_counter() - vector_at(evaluator.clock_offset, 1)[0]
    affordable = evaluator.stride * _LOOK_SECONDS / max(now - evaluator.time, 1e-9)
    evaluator.stride = max(1, int(min(affordable, 2.0 * evaluator.stride, _LONGEST_STRIDE)))
    evaluator.time, evaluator.next_look = now, evaluator.spent + evaluator.stride
    if now >= evaluator.deadline:
        evaluator.limit = evaluator.until = evaluator.spent
    elif now >= evaluator.pause_at:
        evaluator.until = evaluator.spent


@inlined
def _is_gain(evaluator: Evaluator, value: float, violation: float) -> bool:
    # Negated so that the NaN which stands for "no best yet" loses to anything.
    least = evaluator.best_violation
    return not (violation > least or (violation == least and value >= evaluator.best_value))


@inlined
def report(evaluator: Evaluator, x: Floats, value: float, violation: float) -> None:
    """Offer a solution that the kernel priced itself, in the run's space."""
    if _is_gain(evaluator, value, violation):
        _record(evaluator, x, value, violation)


@leaf
def _record(evaluator: Evaluator, x: Floats, value: float, violation: float) -> None:
    best = vector_at(evaluator.best_x, len(x))
    for i in range(len(x)):
        best[i] = x[i]
    evaluator.trail_slot = -1
    _log_gain(evaluator, value, violation)


@leaf
def _record_move(
    evaluator: Evaluator, slot: int, x: Floats, index: int, value: float, violation: float
) -> None:
    """Like `_record`, but it copies only the variables that have moved since the last gain."""
    if evaluator.trail_slot == slot:
        best = vector_at(evaluator.best_x, len(x))
        for moved in vector_at(evaluator.trail, evaluator.trail_length):
            best[int(moved)] = x[int(moved)]
        best[index] = x[index]
        _log_gain(evaluator, value, violation)
    else:
        _record(evaluator, x, value, violation)
    evaluator.trail_slot, evaluator.trail_length = slot, 0
    _extend_trail(evaluator, index)


@inlined
def _extend_trail(evaluator: Evaluator, index: int) -> None:
    if evaluator.trail_length == evaluator.trail_room:
        evaluator.trail_slot = -1
    else:
        vector_at(evaluator.trail, evaluator.trail_room)[evaluator.trail_length] = index
        evaluator.trail_length += 1


@leaf
def _log_gain(evaluator: Evaluator, value: float, violation: float) -> None:
    evaluator.best_value, evaluator.best_violation = value, violation
    entry = vector_at(evaluator.log + 8 * LOG_COLUMNS * evaluator.logged, LOG_COLUMNS)
    entry[0], entry[1], entry[2], entry[3] = evaluator.spent, evaluator.time, value, violation
    evaluator.logged += 1
    if violation == 0 and value <= evaluator.target:
        evaluator.limit = evaluator.until = evaluator.spent
    if evaluator.logged == evaluator.log_rows:
        call_python(evaluator.collect, 0, 0)


@inlined
def _admit(evaluator: Evaluator, value: float, violation: float) -> tuple[float, float]:
    """Count one evaluation, and make its outcome safe to compare."""
    charge(evaluator, 1)
    if math.isnan(value):
        value = violation = math.inf
    else:
        value *= evaluator.sign
        violation = math.inf if math.isnan(violation) else max(violation, 0.0)
    if evaluator.opened < OPENING:
        _add_to_opening(evaluator, violation)
    return value, violation


@leaf
def _add_to_opening(evaluator: Evaluator, violation: float) -> None:
    opening, place = vector_at(evaluator.opening, OPENING), evaluator.opened
    while place > 0 and opening[place - 1] > violation:
        opening[place] = opening[place - 1]
        place -= 1
    opening[place] = violation
    evaluator.opened += 1


@inlined
def _is_compiled(evaluator: Evaluator) -> bool:
    # Linked on first use, so a method that prices its own work skips the problem's preparations.
    if not evaluator.linked:
        call_python(evaluator.link, 0, 0)
        evaluator.linked = True
    return evaluator.evaluate != 0


@leaf
def _price_in_python(evaluator: Evaluator, batch: int, rows: int) -> int:
    """The address of a batch's raw values, which its violations follow."""
    evaluator.batch, evaluator.batch_rows = batch, rows
    call_python(evaluator.price_in_python, 0, 0)
    return evaluator.priced


@leaf
def evaluate(evaluator: Evaluator, x: Floats) -> tuple[float, float]:
    """The value and violation of one candidate, which must lie within the bounds."""
    return _evaluate(evaluator, x)


@inlined
def _evaluate(evaluator: Evaluator, x: Floats) -> tuple[float, float]:
    if evaluator.spent >= evaluator.limit:
        return math.inf, math.inf
    if _is_compiled(evaluator):
        value, violation = _call_evaluate(evaluator.evaluate, (evaluator.context, x))
    else:
        priced = vector_at(_price_in_python(evaluator, start_of(x), 1), 2)
        value, violation = priced[0], priced[1]
    value, violation = _admit(evaluator, value, violation)
    report(evaluator, x, value, violation)
    return value, violation


@leaf
def evaluate_batch(evaluator: Evaluator, x: Floats, values: Floats, violations: Floats) -> None:
    """Price the rows of x. A vectorized or parallel objective gets them all at once."""
    at_once = 0 if _is_compiled(evaluator) else min(len(x), remaining(evaluator))
    if at_once > 0:
        priced = vector_at(_price_in_python(evaluator, start_of(x), at_once), 2 * at_once)
        for i in range(at_once):
            values[i], violations[i] = _admit(evaluator, priced[i], priced[at_once + i])
            report(evaluator, x[i], values[i], violations[i])
        evaluator.limit = max(evaluator.limit, evaluator.spent)
    for i in range(at_once, len(x)):
        values[i], violations[i] = _evaluate(evaluator, x[i])


@inlined
def has_moves(evaluator: Evaluator) -> bool:
    """Whether a move is cheaper than a full evaluation."""
    return evaluator.price != 0


@leaf
def price_move(
    evaluator: Evaluator, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    """The value and violation of x, now worth `value` and kept in `slot`, with `x[index] = new`."""
    old = x[index]
    if not has_moves(evaluator) or evaluator.spent >= evaluator.limit:
        x[index] = new
        value, violation = _evaluate(evaluator, x)
    else:
        loaded = vector_at(evaluator.loaded, slot + 1)
        if not loaded[slot]:
            _call_load(evaluator.load, (evaluator.moves, slot, x))
            loaded[slot] = True
            if evaluator.trail_slot == slot:
                evaluator.trail_slot = -1
        move = (evaluator.moves, slot, x, evaluator.sign * value, index, new)
        value, violation = _call_price(evaluator.price, move)
        value, violation = _admit(evaluator, value, violation)
        x[index] = new
        if _is_gain(evaluator, value, violation):
            _record_move(evaluator, slot, x, index, value, violation)
    x[index] = old
    return value, violation


@inlined
def apply_move(evaluator: Evaluator, slot: int, x: Floats, index: int, new: float) -> None:
    """Set `x[index] = new`, keeping the slot's cache in step."""
    if has_moves(evaluator) and new != x[index] and vector_at(evaluator.loaded, slot + 1)[slot]:
        _call_apply(evaluator.apply, (evaluator.moves, slot, x, index, new))
        if evaluator.trail_slot == slot:
            _extend_trail(evaluator, index)
    x[index] = new


@inlined
def forget_moves(evaluator: Evaluator, slot: int) -> None:
    """Say that the candidate in a slot was changed other than by `apply_move`."""
    if has_moves(evaluator):
        vector_at(evaluator.loaded, slot + 1)[slot] = False
