"""The accounts of a search on a table: what it has spent, what it has found, and when it stops."""

import math
import time
from typing import Any, TypeAlias

import numpy as np

from swarmkit.core.compiled.interpreter import perf_counter
from swarmkit.kernels import Array, Floats, Stream, below, inlined, leaf, uniform

_TRAIL = 128

Effort: TypeAlias = Any
EFFORT = np.dtype(
    [
        ("notable", np.float64),  # the relative gain that counts as progress
        ("patience", np.float64),  # no trial starts after this many without progress
        ("heat", np.float64),  # the mean relative rise that a trial may bring and be kept
        ("best", np.float64),
        ("mark", np.float64),  # the value after the last progress
        ("stalled", np.float64),  # the trials since
        ("greed", np.float64),  # the chance that a trial aims at the worst flaws
        ("work", np.float64),  # in vector operations, of about half a nanosecond each
        # The rest belongs to one call.
        ("quota", np.float64),  # no trial starts past this much work
        ("goal", np.float64),  # nor once the best is below this
        ("passes", np.int64),
        ("most_passes", np.int64),
        ("seconds", np.float64),
        ("deadline", np.float64),
        ("records", np.int64),
        ("trail", np.float64, (_TRAIL, 3)),  # passes, clock and value at each record
    ]
)


def new_effort(notable: float, patience: float, heat: float, greed: float) -> Array:
    """One EFFORT record, in an array so that it can be saved."""
    effort = np.zeros(1, EFFORT)
    effort.view(np.float64)[:7] = notable, patience, heat, math.inf, math.inf, 0, greed
    return effort


def trail_of(effort: Effort, value: float) -> Floats:
    """The last call's records as `Run.report` takes them, scaled to end on `value`."""
    trail = effort["trail"][: effort["records"]]
    now = effort["passes"], time.perf_counter(), 0.0
    return (trail - now) * (-1.0, -1.0, value / effort["best"] if effort["best"] else 0.0)


@inlined
def begin(effort: Effort) -> None:
    """Start the clock, which is done here so that compiling is not counted."""
    effort.passes = effort.records = 0
    effort.deadline = perf_counter() + effort.seconds


@leaf
def spent(effort: Effort) -> bool:
    """Whether no further pass is allowed."""
    return effort.passes >= effort.most_passes or (
        effort.deadline < math.inf and perf_counter() > effort.deadline
    )


@inlined
def trying(effort: Effort) -> bool:
    """Whether to make another trial."""
    wanted = effort.stalled < effort.patience and not effort.best < effort.goal
    return wanted and effort.work < effort.quota and not spent(effort)


@inlined
def open_trial(effort: Effort, rng: Stream, value: float) -> float:
    """Count a trial, and return the value that it must get under to replace the current one."""
    effort.stalled += 1
    return value * (1 - effort.heat * math.log(1 - uniform(rng)))


@inlined
def entrants(k: int, rng: Stream, greedy: bool) -> int:
    """Among how many random clusters a trial chooses."""
    return 1 + (int((2.0 * k) ** math.sqrt(uniform(rng))) if greedy else below(rng, 7))


@leaf
def is_record(effort: Effort, value: float) -> bool:
    """Note a value, and say whether it is the best so far."""
    if value < effort.mark * (1 - effort.notable):
        effort.mark, effort.stalled = value, 0
    if not value < effort.best * (1 - 1e-7):
        return False
    effort.best, effort.records = value, min(effort.records + 1, _TRAIL)
    entry = effort.trail[effort.records - 1]
    entry[0], entry[1], entry[2] = effort.passes, perf_counter(), value
    return True
