"""Reading and writing a run's `EvaluatedPoints` in kernels. A known point costs no evaluation."""

import numpy as np

from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core._numba.pointers import call_at, integers_at, vector_at
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.compiled.counting import count_outcome, minimized
from swarmkit.core.compiled.random import mix
from swarmkit.core.compiled.record import HASH, Evaluator
from swarmkit.core.evaluated import MOST_REPEATS

_INDEX_STRIDE = np.uint64(0x9E3779B97F4A7C15)

_call_hash = call_at(HASH)


@leaf
def hash_point(x: Floats) -> int:
    """Zobrist's hash of a point, rounded to whole numbers. It is never 0."""
    total = np.uint64(0)
    for i in range(len(x)):
        total += mix(np.uint64(np.int64(np.rint(x[i]))) + np.uint64(i + 1) * _INDEX_STRIDE)
    return int(np.int64(total)) or 1


@inlined
def key_of(evaluator: Evaluator, x: Floats) -> int:
    """The hash of the solution that a candidate stands for."""
    return _call_hash(evaluator.hash_point, (x,))


@inlined
def _slot_of(evaluator: Evaluator, key: int) -> int:
    """The slot that holds a key, or else the free one where it belongs."""
    keys = integers_at(evaluator.known_keys, evaluator.known_slots)
    slot = key & (len(keys) - 1)
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@leaf
def look_up(evaluator: Evaluator, x: Floats, keys: Integers, slots: Integers) -> None:
    """The key and the slot of each row of x."""
    for row in range(len(x)):
        keys[row] = key_of(evaluator, x[row])
        slots[row] = _slot_of(evaluator, keys[row])


@leaf
def is_known(evaluator: Evaluator, key: int) -> bool:
    return integers_at(evaluator.known_keys, evaluator.known_slots)[_slot_of(evaluator, key)] != 0


@leaf
def recall(evaluator: Evaluator, key: int) -> tuple[float, float]:
    """The outcome of a known point, as `count_outcome` gave it."""
    outcome = vector_at(recalled_at(evaluator, key, 2), 2)
    return minimized(evaluator, outcome[0], outcome[1])


@leaf
def remember(evaluator: Evaluator, key: int, value: float, violation: float) -> tuple[float, float]:
    """Keep the outcome of a new point, and pass it through `count_outcome`."""
    outcome = vector_at(new_outcome_at(evaluator, key, 2), 2)
    outcome[0], outcome[1] = value, violation
    return count_outcome(evaluator, value, violation)


@leaf
def recalled_at(evaluator: Evaluator, key: int, width: int) -> int:
    """Count a repeat of a known point, and give the address of its `width` numbers."""
    evaluator.repeats += 1
    if evaluator.repeats >= MOST_REPEATS:
        evaluator.until = evaluator.spent  # so that Python sees it after this step
    return evaluator.known_outcomes + 8 * width * _slot_of(evaluator, key)


@leaf
def new_outcome_at(evaluator: Evaluator, key: int, width: int) -> int:
    """Enter a new point, and give the address for its `width` numbers."""
    keys = integers_at(evaluator.known_keys, evaluator.known_slots)
    if 2 * evaluator.known_count == len(keys):
        for slot in range(len(keys)):
            keys[slot] = 0
        evaluator.known_count = 0
    slot = _slot_of(evaluator, key)
    keys[slot] = key
    evaluator.known_count += 1
    evaluator.repeats = 0
    if evaluator.known_count >= evaluator.points:
        evaluator.until = evaluator.spent
    return evaluator.known_outcomes + 8 * width * slot
