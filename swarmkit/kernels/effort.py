"""The accounts of a search on a table: what it has spent, what it has found, and when it stops."""

import math
from typing import Any, TypeAlias

import numpy as np

from swarmkit.core.compiled.interpreter import perf_counter
from swarmkit.kernels import Array, Stream, below, uniform
from swarmkit.kernels.blocks import absorbed, internal

Effort: TypeAlias = Any
EFFORT = np.dtype(
    [
        ("passes", np.int64),  # made in this call
        ("most_passes", np.int64),
        ("work", np.float64),  # in vector operations, of about half a nanosecond each
        ("quota", np.float64),  # no trial starts past this much work
        ("seconds", np.float64),  # allowed for this call
        ("deadline", np.float64),
        ("best", np.float64),
        ("notable", np.float64),  # the relative gain that counts as progress
        ("mark", np.float64),  # the value after the last progress
        ("stalled", np.float64),  # the trials since
        ("patience", np.float64),  # no trial starts after this many
        ("heat", np.float64),  # the mean relative rise that a trial may bring and be kept
    ]
)


def new_effort(notable: float, patience: float, heat: float) -> Array:
    """One EFFORT record, in an array so that it can be saved."""
    fields = 0, 0, 0, 0, math.inf, math.inf, math.inf, notable, math.inf, 0, patience, heat
    return np.array([fields], EFFORT)


@absorbed
def begin(effort: Effort) -> None:
    """Start the clock, which is done here so that compiling is not counted."""
    effort.passes, effort.deadline = 0, perf_counter() + effort.seconds


@internal
def spent(effort: Effort) -> bool:
    """Whether no further pass is allowed."""
    return effort.passes >= effort.most_passes or (
        effort.deadline < math.inf and perf_counter() > effort.deadline
    )


@absorbed
def trying(effort: Effort) -> bool:
    """Whether to make another trial."""
    return effort.work < effort.quota and effort.stalled < effort.patience and not spent(effort)


@absorbed
def open_trial(effort: Effort, rng: Stream, value: float) -> float:
    """Count a trial, and return the value that it must get under to replace the current one."""
    effort.stalled += 1
    return value * (1 - effort.heat * math.log(1 - uniform(rng)))


@absorbed
def entrants(k: int, rng: Stream) -> int:
    """Among how many random centres a trial looks for the least missed: mostly a few, and now and
    then enough to find the one needless centre among many."""
    return k if below(rng, 8) == 0 else 1 + below(rng, 5)


@absorbed
def is_record(effort: Effort, value: float) -> bool:
    """Note a value, and say whether it is the best so far."""
    if value < effort.mark * (1 - effort.notable):
        effort.mark, effort.stalled = value, 0
    record = value < effort.best
    effort.best = min(value, effort.best)
    return record
