"""The accounts of a search on a table: what it has spent, what it has found, and when it stops."""

import math
import time
from typing import Any, TypeAlias

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, inlined, leaf, perf_counter, uniform

_TRAIL = 128
_RUINOUS, _SAME = 0.15, 1e-3  # a rise, and no change, in shares of the value of one cluster
CLEAR_CUT = 0.01
"""Clusters are clear-cut where less than this share of the rows is contested."""
_UNKNOWN = 1.0  # that share during the first call,
_FIRST_LOOK = 12  # which ends after this many trials without progress

Effort: TypeAlias = Any
EFFORT = np.dtype(
    [
        ("notable", np.float64),  # the relative gain that counts as progress
        ("patience", np.float64),  # no trial starts after this many without progress
        ("proof", np.float64),  # nor after this many in a row that were futile
        ("heat", np.float64),  # the mean relative rise that a trial may bring and be kept
        ("best", np.float64),
        ("mark", np.float64),  # the value after the last progress
        ("stalled", np.float64),  # the trials since
        ("futile", np.float64),  # the trials in a row that were ruinous, or changed nothing
        ("greed", np.float64),  # the chance that a trial aims at the worst flaws
        ("work", np.float64),  # in vector operations, of about half a nanosecond each
        ("contested", np.float64),  # the share of the best partition's rows that lie near a border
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


def new_effort(notable: float, patience: float, proof: float, heat: float, greed: float) -> Array:
    """One EFFORT record, in an array so that it can be saved."""
    effort = np.zeros(1, EFFORT)
    effort.view(np.float64)[:4] = notable, patience, proof, heat
    effort["best"] = effort["mark"] = math.inf
    effort["greed"], effort["contested"] = greed, _UNKNOWN
    return effort


def trail_of(effort: Effort, value: float) -> Floats:
    """The last call's records as `Run.report` takes them, scaled to end on `value`."""
    trail = effort["trail"][: effort["records"]]
    now = effort["passes"], time.perf_counter(), 0.0
    return (trail - now) * (-1.0, -1.0, value / effort["best"] if effort["best"] else 0.0)


def review(effort: Effort, near_border: Array) -> None:
    """After a call, judge its futile trials by which rows of its partition are near a border.

    They end a search only if they were aimed at clusters known to be clear-cut. Elsewhere a long
    run of them proves little, since a swap's outcome turns on just where the centre lands.
    """
    known = effort["contested"]
    if effort["records"]:
        # To see none among n rows only shows that the share is below about 3 / n.
        effort["contested"] = (np.count_nonzero(near_border) + 3) / (len(near_border) + 4)
    if effort["futile"] >= effort["proof"] and max(known, effort["contested"]) >= CLEAR_CUT:
        effort["futile"] = 0
        effort["proof"] *= 1 if effort["contested"] < CLEAR_CUT else 2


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
    hopeful = effort.stalled < effort.patience and effort.futile < effort.proof
    due_for_review = effort.contested == _UNKNOWN and effort.stalled >= _FIRST_LOOK
    wanted = hopeful and not due_for_review and not effort.best < effort.goal
    return wanted and effort.work < effort.quota and not spent(effort)


@inlined
def open_trial(effort: Effort, rng: Stream, value: float) -> float:
    """Count a trial, and return the value that it must get under to replace the current one."""
    effort.stalled += 1
    return value * (1 - effort.heat * math.log(1 - uniform(rng)))


@inlined
def close_trial(effort: Effort, k: int, value: float, outcome: float) -> None:
    """Note whether a trial, which led from `value` to `outcome`, was futile."""
    rise = k * (outcome / value - 1)
    effort.futile = effort.futile + 1 if rise > _RUINOUS or abs(rise) < _SAME else 0


@inlined
def scrutiny(effort: Effort) -> float:
    """From 0 to 1: how hard to look for a last gross flaw in clear-cut clusters."""
    return (effort.futile + 1) / effort.proof if effort.contested < CLEAR_CUT else 0.0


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
