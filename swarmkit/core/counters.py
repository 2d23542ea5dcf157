"""What a run has spent, and where it must pause or stop."""

import math
from typing import Any, NamedTuple

from swarmkit.core import clock
from swarmkit.core.archive import Archive
from swarmkit.core.budget import Budget
from swarmkit.core.evaluated import MOST_REPEATS, EvaluatedPoints

UNLIMITED = 2**62


class Limit(NamedTuple):
    """A count of evaluations and a reading of the clock. It is reached with the first of them."""

    evaluations: int = UNLIMITED
    time: float = math.inf


class Counters:
    """A run meets three limits: the `end` of its budget, the `pause` after which no further step
    begins, and the `cutoff` at which the hybrid that drives it allows no further evaluation.

    `planned` is the evaluations that schedules are laid out for, or None if that is open.
    `failures` gave NaN. `repeats` counts the latest candidates in a row that were `known`.
    """

    def __init__(self, budget: Budget, planned: int | None, archive: Archive) -> None:
        self.spent, self.started, self._archive = 0, clock.now(), archive
        self.failures = self.repeats = 0
        self.known: EvaluatedPoints | None = None
        self.plan(budget, planned)
        self.pause, self.cutoff = Limit(0), Limit()
        # For a part: its hybrid's count when it began, and how much of its own is counted there.
        self.origin = self.merged = 0

    def plan(self, budget: Budget, planned: int | None) -> None:
        self.budget, self.planned = budget, planned
        self.end = Limit(
            UNLIMITED if planned is None else planned,
            math.inf if budget.seconds is None else self.started + budget.seconds,
        )

    def continue_from(self, spent: int, seconds: float) -> None:
        """Count from where an earlier run stopped."""
        self.spent, self.started = spent, clock.now() - seconds
        self.plan(self.budget, self.planned)

    @property
    def seconds(self) -> float:
        return clock.now() - self.started

    @property
    def deadline(self) -> float:
        """The time after which nothing is evaluated."""
        return min(self.end.time, self.cutoff.time)

    @property
    def stop_reason(self) -> str | None:
        """The limit that has been reached. Time ends no run that has yet to find a solution."""
        has_best, target = not self._archive.is_empty, self.budget.target
        if target is not None and (best := self._archive.incumbent) and best.score <= (0, target):
            return "target"
        if has_best and self.known and self.known.covers_space:
            return "exhausted"
        if self.spent >= self.end.evaluations:
            return "max_evaluations"
        if self.repeats >= MOST_REPEATS:
            return "converged"
        return "max_seconds" if has_best and _is_past(self.end.time) else None

    @property
    def remaining(self) -> int:
        if self.stop_reason or (_is_past(self.cutoff.time) and not self._archive.is_empty):
            return 0
        return min(self.end.evaluations, self.cutoff.evaluations) - self.spent

    @property
    def going(self) -> bool:
        pause = self.pause
        return self.spent < pause.evaluations and self.remaining > 0 and not _is_past(pause.time)

    @property
    def progress(self) -> float:
        if self.planned is not None:
            return self.spent / max(self.planned, 1)
        return min(1.0, self.seconds / self.budget.seconds) if self.budget.seconds else 0.0

    def snapshot(self) -> dict[str, Any]:
        return {
            "budget": self.budget,
            "planned": self.planned,
            "spent": self.spent,
            "failures": self.failures,
            "repeats": self.repeats,
            "seconds": self.seconds,
            "origin": self.origin,
            "merged": self.merged,
            "pause": self.pause.evaluations,
            "cutoff": self.cutoff.evaluations,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.budget, self.planned = saved["budget"], saved["planned"]
        self.continue_from(saved["spent"], saved["seconds"])
        self.failures, self.repeats = saved["failures"], saved["repeats"]
        self.origin, self.merged = saved["origin"], saved["merged"]
        self.pause, self.cutoff = Limit(saved["pause"]), Limit(saved["cutoff"])


def _is_past(time: float) -> bool:
    return time < math.inf and clock.now() >= time
