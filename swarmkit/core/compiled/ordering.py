"""Comparing (value, violation) pairs in kernels, by the run's ConstraintHandler."""

from typing import Any

import numpy as np

from swarmkit.core._numba.interpreter import call_python
from swarmkit.core._numba.jit import inlined, leaf
from swarmkit.core._numba.pointers import address_of, call_at, vector_at
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled.counting import progress
from swarmkit.core.compiled.record import KEY, Evaluator

_call_key = call_at(KEY)


@leaf
def deb_key(
    parameters: Floats, value: float, violation: float, progress: float, opening: Floats
) -> tuple[float, float]:
    return violation, value if violation == 0 else 0.0


@leaf
def sort_key(evaluator: Evaluator, value: float, violation: float) -> tuple[float, float]:
    """The handler's rank and tie-break for a pair; lower is better."""
    if evaluator.key:
        parameters = vector_at(evaluator.key_parameters, evaluator.key_parameter_count)
        opening = vector_at(evaluator.first_violations, evaluator.first_violation_count)
        return _call_key(
            evaluator.key, (parameters, value, violation, progress(evaluator), opening)
        )
    evaluator.key_value, evaluator.key_violation = value, violation
    evaluator.key_progress = progress(evaluator)
    call_python(evaluator.key_in_python, 0, 0)
    return evaluator.rank, evaluator.tie_break


@inlined
def better(
    evaluator: Evaluator, value: float, violation: float, rival_value: float, rival_violation: float
) -> bool:
    """Whether the first pair is strictly better than its rival."""
    if violation == 0 and rival_violation == 0:
        return value < rival_value
    rank, tie_break = sort_key(evaluator, value, violation)
    rival_rank, rival_tie_break = sort_key(evaluator, rival_value, rival_violation)
    return rank < rival_rank or (rank == rival_rank and tie_break < rival_tie_break)


def keys(
    key: Any, parameters: Floats, values: Floats, violations: Floats, share: float, opening: Floats
) -> tuple[Floats, Floats]:
    """A compiled key, applied to many pairs."""
    pairs = np.array([values, violations], dtype=np.float64)
    _key_each(address_of(key, KEY), parameters, pairs, float(share), np.array(opening, np.float64))
    return pairs[0], pairs[1]


@leaf
def _key_each(key: int, parameters: Floats, pairs: Floats, share: float, opening: Floats) -> None:
    for i in range(pairs.shape[1]):
        pairs[0, i], pairs[1, i] = _call_key(
            key, (parameters, pairs[0, i], pairs[1, i], share, opening)
        )
