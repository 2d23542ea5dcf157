"""Evaluating a move from a known candidate: incrementally where the objective can, else in full.

The objective keeps a cache for each *slot*, such as each member of a population. A move counts
as one evaluation, however many variables it changes.
"""

import math

import numpy as np

from swarmkit.core._numba.jit import inlined, inlined_view, leaf
from swarmkit.core._numba.pointers import address, call_at, integers_at, vector_at
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled import record
from swarmkit.core.compiled.counting import copy_to_best, count_outcome, is_new_best, log_best
from swarmkit.core.compiled.evaluator import evaluate, evaluate_inline
from swarmkit.core.compiled.record import MOVE, Evaluator, Move

_INDEX_MASK = 2**62 - 1  # shows the compiler that an index is not negative

call_load = call_at(record.LOAD)
call_evaluate_change = call_at(record.EVALUATE_CHANGE)
call_apply_change = call_at(record.APPLY_CHANGE)
_call_evaluate_joint = call_at(record.EVALUATE_JOINT)
_call_apply_joint = call_at(record.APPLY_JOINT)


def empty_moves(count: int, size: int) -> Array:
    """Scratch space, not to be saved, for `count` moves in a space of `size` variables."""
    # One allocation, so that the records keep alive the vectors whose addresses they hold.
    memory = np.empty(count * (MOVE.itemsize + 3 * 8 * size), np.uint8)
    moves = memory[: count * MOVE.itemsize].view(MOVE)
    start, stride = address(memory) + moves.nbytes, 8 * size
    moves[:] = [
        (0, 0, 0, 0.0, 0, size, at, at + stride, at + 2 * stride)
        for at in range(start, start + 3 * stride * count, 3 * stride)
    ]
    return moves


@inlined
def change(move: Move, index: int, new: float) -> None:
    """Add `x[index] = new` to a move, which may change each variable once."""
    count = move.count
    if count == move.size or not 0 <= index < move.size:
        raise IndexError("a move may change only the space's variables, and each of them once")
    integers_at(move.indices + 8 * count, 1)[0] = index
    vector_at(move.new + 8 * count, 1)[0] = new
    move.count = count + 1


@inlined_view
def change_all(move: Move) -> Floats:
    """Make it a move of every variable, and give the vector to write their new values to."""
    indices, move.count = integers_at(move.indices, move.size), move.size
    for i in range(len(indices)):
        indices[i] = i
    return vector_at(move.new, move.size)


@inlined_view
def changed_indices(move: Move) -> Integers:
    """The variables that a move changes."""
    return integers_at(move.indices, move.count)


@inlined_view
def changed_values(move: Move) -> Floats:
    """The values that a move gives those variables."""
    return vector_at(move.new, move.count)


@inlined
def write_move(move: Move, x: Floats) -> None:
    """Make a move's changes to x, without regard to any cache."""
    indices, new = changed_indices(move), changed_values(move)
    if move.count == 1:  # the commonest move, which a vectorized loop would slow down
        x[np.uint64(indices[0])] = new[0]
        return
    for i in range(len(indices)):
        x[np.uint64(indices[i])] = new[i]


@inlined
def has_moves(evaluator: Evaluator) -> bool:
    """Whether the objective evaluates moves incrementally."""
    return evaluator.load != 0


@inlined
def forget_moves(evaluator: Evaluator, slot: int) -> None:
    """Say that the candidate in a slot was changed other than by `apply_move` or `commit_move`."""
    if has_moves(evaluator):
        integers_at(evaluator.loaded, slot + 1)[slot] = False


@inlined
def evaluate_move(evaluator: Evaluator, x: Floats, value: float, move: Move) -> tuple[float, float]:
    """The value and violation that x, now worth `value`, would have after a move."""
    if move.count == 1 and not evaluator.evaluate_joint:
        index, new = changed_indices(move)[0] & _INDEX_MASK, changed_values(move)[0]
        return _evaluate_change(evaluator, move.slot, x, value, index, new)
    return _evaluate_changes(evaluator, x, value, move)


@inlined
def commit_move(evaluator: Evaluator, x: Floats, move: Move) -> None:
    """Make a move's changes to x, keeping its slot's cache in step."""
    if has_moves(evaluator):
        _commit_to_cache(evaluator, x, move)
    else:
        write_move(move, x)


@leaf
def price_move(
    evaluator: Evaluator, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    """`evaluate_move` for the one change `x[index] = new` to the candidate in `slot`."""
    return _evaluate_change(evaluator, slot, x, value, index, new)


@inlined
def apply_move(evaluator: Evaluator, slot: int, x: Floats, index: int, new: float) -> None:
    """`commit_move` for the one change `x[index] = new` to the candidate in `slot`."""
    if not evaluator.apply_change:
        forget_moves(evaluator, slot)
    elif new != x[index] and _is_loaded(evaluator, slot):
        call_apply_change(evaluator.apply_change, (evaluator.moves, slot, x, index, new))
        _note_change(evaluator, slot, index)
    x[index] = new


@inlined
def _evaluate_change(
    evaluator: Evaluator, slot: int, x: Floats, value: float, index: int, new: float
) -> tuple[float, float]:
    if not evaluator.evaluate_change or evaluator.spent >= evaluator.limit:
        old, x[index] = x[index], new
        value, violation = evaluate_inline(evaluator, x)
        x[index] = old
        return value, violation
    _load(evaluator, slot, x)
    arguments = evaluator.moves, slot, x, evaluator.sign * value, index, new
    value, violation = call_evaluate_change(evaluator.evaluate_change, arguments)
    value, violation = count_outcome(evaluator, value, violation)
    if is_new_best(evaluator, value, violation):
        _update_best(evaluator, slot, x)
        _amend_best(evaluator, slot, index, new)
        log_best(evaluator, value, violation)
    return value, violation


@leaf
def _evaluate_changes(
    evaluator: Evaluator, x: Floats, value: float, move: Move
) -> tuple[float, float]:
    if evaluator.spent >= evaluator.limit:
        return math.inf, math.inf
    slot, indices, new = move.slot, changed_indices(move), changed_values(move)
    if evaluator.evaluate_joint:
        _load(evaluator, slot, x)
        arguments = evaluator.moves, slot, x, evaluator.sign * value, move
        value, violation = _call_evaluate_joint(evaluator.evaluate_joint, arguments)
    elif 0 < move.count <= evaluator.most_changes:
        _load(evaluator, slot, x)
        value, violation = _evaluate_in_turn(evaluator, x, evaluator.sign * value, move)
    else:
        return _evaluate_in_full(evaluator, x, move)
    value, violation = count_outcome(evaluator, value, violation)
    if is_new_best(evaluator, value, violation):
        _update_best(evaluator, slot, x)
        for i in range(len(indices)):
            _amend_best(evaluator, slot, indices[i], new[i])
        log_best(evaluator, value, violation)
    return value, violation


@inlined
def _evaluate_in_full(evaluator: Evaluator, x: Floats, move: Move) -> tuple[float, float]:
    indices, old = changed_indices(move), vector_at(move.old, move.count)
    if len(indices) == len(x) and _is_in_order(indices):
        return evaluate(evaluator, changed_values(move))
    for i in range(len(indices)):
        old[i] = x[np.uint64(indices[i])]
    write_move(move, x)
    outcome = evaluate(evaluator, x)
    for i in range(len(indices)):
        x[np.uint64(indices[i])] = old[i]
    return outcome


@inlined
def _is_in_order(indices: Integers) -> bool:
    differences = 0
    for i in range(len(indices)):
        differences |= indices[i] ^ i
    return differences == 0


@inlined
def _evaluate_in_turn(
    evaluator: Evaluator, x: Floats, value: float, move: Move
) -> tuple[float, float]:
    """Evaluate and apply the changes one after another, and then take them back."""
    indices, new, old = changed_indices(move), changed_values(move), vector_at(move.old, move.count)
    last, violation = len(indices) - 1, 0.0
    for i in range(last + 1):
        arguments = evaluator.moves, move.slot, x, value, indices[i], new[i]
        value, violation = call_evaluate_change(evaluator.evaluate_change, arguments)
        if i < last:
            old[i] = x[indices[i]]
            _apply_unnoted(evaluator, move.slot, x, indices[i], new[i])
    for i in range(last - 1, -1, -1):
        _apply_unnoted(evaluator, move.slot, x, indices[i], old[i])
    return value, violation


@inlined
def _apply_unnoted(evaluator: Evaluator, slot: int, x: Floats, index: int, new: float) -> None:
    if new != x[index]:
        call_apply_change(evaluator.apply_change, (evaluator.moves, slot, x, index, new))
        x[index] = new


@leaf
def _commit_to_cache(evaluator: Evaluator, x: Floats, move: Move) -> None:
    indices, new = changed_indices(move), changed_values(move)
    if move.count <= evaluator.most_changes:
        for i in range(len(indices)):
            apply_move(evaluator, move.slot, x, indices[i], new[i])
        return
    if evaluator.apply_joint and _is_loaded(evaluator, move.slot):
        _call_apply_joint(evaluator.apply_joint, (evaluator.moves, move.slot, x, move))
        for index in indices:
            _note_change(evaluator, move.slot, index)
    else:
        forget_moves(evaluator, move.slot)
    write_move(move, x)


@inlined
def _is_loaded(evaluator: Evaluator, slot: int) -> bool:
    return integers_at(evaluator.loaded, slot + 1)[slot] != 0


@inlined
def _load(evaluator: Evaluator, slot: int, x: Floats) -> None:
    if not _is_loaded(evaluator, slot):
        call_load(evaluator.load, (evaluator.moves, slot, x))
        integers_at(evaluator.loaded, slot + 1)[slot] = True
        if evaluator.best_slot == slot:
            evaluator.best_slot = -1


@leaf
def _update_best(evaluator: Evaluator, slot: int, x: Floats) -> None:
    """Make the best x equal to a slot's, copying only what has changed where that is known."""
    if evaluator.best_slot == slot:
        best = vector_at(evaluator.best_x, len(x))
        for index in integers_at(evaluator.changed, evaluator.changed_count):
            best[index] = x[index]
    else:
        copy_to_best(evaluator, x)
    evaluator.best_slot, evaluator.changed_count = slot, 0


@inlined
def _amend_best(evaluator: Evaluator, slot: int, index: int, new: float) -> None:
    vector_at(evaluator.best_x, evaluator.size)[index] = new
    _note_change(evaluator, slot, index)


@inlined
def _note_change(evaluator: Evaluator, slot: int, index: int) -> None:
    """Remember that a variable of the slot's candidate may differ from the best."""
    if evaluator.best_slot != slot:
        return
    if evaluator.changed_count == evaluator.changed_room:
        evaluator.best_slot = -1
    else:
        integers_at(evaluator.changed, evaluator.changed_room)[evaluator.changed_count] = index
        evaluator.changed_count += 1
