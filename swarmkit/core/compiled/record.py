"""The evaluator's fields, which Python and kernels share, and the signatures of what it calls.

Kernels get the evaluator as a NumPy record: one pointer, with no reference counts to keep.
"""

import ctypes
from ctypes import c_double, c_int64, c_uint64
from typing import Any, TypeAlias

import numba
import numpy as np
from numba import float64, int64, none

from swarmkit.core._numba.pointers import PAIR, VECTOR
from swarmkit.core.compiled.random import STREAM

Evaluator: TypeAlias = Any
Move: TypeAlias = Any

FIRST_VIOLATIONS = 64  # kept as a scale for the constraint handler
LOG_ROWS = 256  # the fewest improvements held before Python collects them


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


MOVE = np.dtype(
    [
        # What the search asks for. `slot` is the candidate that the move starts from.
        *_each(np.int64, "slot at choice"),
        ("scale", np.float64),
        # The changes: their number, and the addresses of three vectors with room for `size`.
        *_each(np.int64, "count size indices new old"),
    ],
    align=True,
)

_MOVE, _STREAM = numba.from_dtype(MOVE), numba.from_dtype(STREAM)
EVALUATE = PAIR(int64, VECTOR)
LOAD = none(int64, int64, VECTOR)
EVALUATE_CHANGE = PAIR(int64, int64, VECTOR, float64, int64, float64)
APPLY_CHANGE = none(int64, int64, VECTOR, int64, float64)
EVALUATE_JOINT = PAIR(int64, int64, VECTOR, float64, _MOVE)
APPLY_JOINT = none(int64, int64, VECTOR, _MOVE)
HASH = int64(VECTOR)
KEY = PAIR(VECTOR, float64, float64, float64, VECTOR)
PROPOSE = none(int64, _STREAM, VECTOR, _MOVE)
CROSS = none(int64, _STREAM, VECTOR, VECTOR)


class EvaluatorFields(ctypes.Structure):
    _fields_ = (
        ("rng", c_uint64),
        # Evaluations: none is made beyond `limit`, and no step begins beyond `until`.
        *_each(c_int64, "spent limit until failures"),
        # Progress is spent · per_evaluation + (time − started) · per_second.
        *_each(c_double, "per_evaluation per_second started time"),
        # The clock is read again at `next_reading`, `stride` evaluations after the last time.
        *_each(c_double, "deadline pause_at"),
        *_each(c_int64, "next_reading stride clock_offset"),
        # The best so far, and the log of improvements.
        *_each(c_double, "sign target best_value best_violation"),
        *_each(c_int64, "size best_x log logged log_rows"),
        # The candidate in `best_slot` (−1 for none) differs from the best only where `changed`.
        *_each(c_int64, "best_slot changed changed_count changed_room"),
        # The variables to round before an evaluation, and room for the rounded candidate.
        *_each(c_int64, "integers integer_count rounded"),
        # The run's EvaluatedPoints (no slots if it has none), its hash, and the size of the space.
        *_each(c_int64, "known_keys known_outcomes known_slots known_count repeats hash_point"),
        ("points", c_double),
        # The addresses of the objective's kernels and contexts; 0 where there is none.
        *_each(c_int64, "linked evaluate context"),
        *_each(c_int64, "moves loaded load evaluate_change apply_change most_changes"),
        *_each(c_int64, "evaluate_joint apply_joint"),
        # The constraint handler's.
        *_each(c_int64, "key key_parameters key_parameter_count"),
        *_each(c_int64, "first_violations first_violation_count"),
        # Python callables, by id, and what is passed to and from them.
        *_each(c_int64, "collect link evaluate_in_python key_in_python"),
        *_each(c_int64, "batch batch_rows batch_outcomes"),
        *_each(c_double, "key_value key_violation key_progress rank tie_break"),
    )


EVALUATOR = np.dtype([("rng", STREAM), *np.dtype(EvaluatorFields).descr[1:]], align=True)
