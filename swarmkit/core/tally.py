"""A run's accounts: what it has spent, where it must stop, and its best so far."""

import math
from array import array
from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from swarmkit.core import clock
from swarmkit.core.arrays import Floats
from swarmkit.core.budget import Budget
from swarmkit.core.history import History
from swarmkit.core.population import Solution

UNLIMITED = 2**62
LOG_COLUMNS = 4  # evaluations, clock, value, violation


class Accounts(NamedTuple):
    """What a run has found and spent. `history` has the user's sign."""

    best: Solution
    history: History
    evaluations: int
    seconds: float


class Tally:
    def __init__(self, budget: Budget, planned: int | None) -> None:
        self.spent = 0
        self.started = clock.now()
        self.incumbent: Solution | None = None
        self._log, self._sources = array("d"), list[str]()
        self.plan(budget, planned)
        # The current slice: pause after a whole step past `until` or `pause_at`. A hybrid
        # also passes down its own hard limits, as `cap` and `cut_off`.
        self.until, self.pause_at, self.cap, self.cut_off = 0, math.inf, UNLIMITED, math.inf
        # For a part: its hybrid's count when it began, and how much of its own has been booked.
        self.origin = self.booked = 0

    def plan(self, budget: Budget, planned: int | None) -> None:
        self.budget, self.planned = budget, planned
        self.limit = UNLIMITED if planned is None else planned
        self.deadline = math.inf if budget.seconds is None else self.started + budget.seconds

    @property
    def stop_reason(self) -> str | None:
        """The limit that has been reached. The clock waits for a first answer."""
        best, target = self.incumbent, self.budget.target
        if best and target is not None and best.violation == 0 and best.value <= target:
            return "target"
        if self.spent >= self.limit:
            return "max_evaluations"
        return "max_seconds" if best and _is_past(self.deadline) else None

    @property
    def ceiling(self) -> int:
        """The count that no evaluation may pass now."""
        if self.stop_reason or (self.incumbent and _is_past(self.cut_off)):
            return self.spent
        return min(self.limit, self.cap)

    @property
    def going(self) -> bool:
        return self.spent < self.until and self.spent < self.ceiling and not _is_past(self.pause_at)

    @property
    def progress(self) -> float:
        if self.planned is not None:
            return self.spent / max(self.planned, 1)
        if self.budget.seconds:
            return min(1.0, (clock.now() - self.started) / self.budget.seconds)
        return 0.0

    def improved_by(self, value: float, violation: float) -> bool:
        """Whether a pair beats the incumbent by Deb's rules."""
        if (best := self.incumbent) is None:
            return violation >= 0
        return violation < best.violation or (violation == best.violation and value < best.value)

    def record(self, best: Solution, entries: Floats, sources: list[str]) -> None:
        """Take a new incumbent, and the rows of the log that led to it."""
        self.incumbent = best
        self._log.frombytes(entries.tobytes())
        self._sources += sources

    def absorb(self, part: "Tally") -> bool:
        """Move here what a part has spent and found since it was last booked. True for a gain."""
        self.spent += part.spent - part.booked
        part.booked = part.spent
        if not part._sources or part.incumbent is None:
            return False
        log, sources = part._log, part._sources
        part._log, part._sources = array("d"), []
        # Each row beats the one before, so those that are gains here too come last.
        rows = range(0, len(log), LOG_COLUMNS)
        first = bisect_left(rows, True, key=lambda at: self.improved_by(log[at + 2], log[at + 3]))
        if first == len(rows):
            return False
        entries = np.frombuffer(log)[rows[first] :]
        entries[::LOG_COLUMNS] += self.spent - part.spent
        self.record(part.incumbent, entries, sources[first:])
        return True

    def history(self, sign: float, final_value: float) -> History:
        """The log in the user's sign, ending on the value that the result reports."""
        entries = self._entries()
        if not len(entries) and (best := self.incumbent):  # handed in, and never bettered
            entries = np.array([[self.spent, clock.now(), best.value, best.violation]])
        # The reported value is recomputed, so gains of mere rounding can lie beyond it.
        beyond = (entries[:, 3] == entries[-1, 3]) & (entries[:, 2] <= sign * final_value)
        count = int(beyond.argmax()) + 1 if beyond.any() else len(entries)
        spent, seconds, values, violations = entries[:count].T
        values *= sign
        values[-1] = final_value
        sources = self._sources[:count] or ["received"]
        # A step that dates its own gains cannot know of time that was taken off the clock.
        seconds = np.maximum.accumulate(np.maximum(seconds - self.started, 0))
        return History(spent.astype(np.int64), seconds, values, violations, sources)

    def accounts(self, sign: float) -> Accounts | None:
        if (best := self.incumbent) is None:
            return None
        history = self.history(sign, sign * best.value)
        return Accounts(best, history, int(self.spent), clock.now() - self.started)

    def inherit(self, earlier: Accounts, sign: float) -> None:
        best, history, self.spent, seconds = earlier
        self.started = clock.now() - seconds
        self.plan(self.budget, self.planned)
        times, values = self.started + history.seconds, sign * history.values
        entries = np.array([history.evaluations, times, values, history.violations], float).T
        self.record(best, entries, list(history.sources))

    def _entries(self) -> Floats:
        return np.array(self._log).reshape(-1, LOG_COLUMNS)

    def snapshot(self) -> dict[str, Any]:
        log = self._entries()
        log[:, 1] -= self.started
        return {
            "budget": self.budget,
            "planned": self.planned,
            "spent": self.spent,
            "loan": (self.origin, self.booked, self.until, self.cap),
            "seconds": clock.now() - self.started,
            "incumbent": self.incumbent,
            "log": log,
            "sources": list(self._sources),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.spent, self.incumbent = saved["spent"], saved["incumbent"]
        self.origin, self.booked, self.until, self.cap = saved["loan"]
        self.started = clock.now() - saved["seconds"]
        self.plan(saved["budget"], saved["planned"])
        self._log = array("d", (saved["log"] + [0, self.started, 0, 0]).tobytes())
        self._sources = list(saved["sources"])


def _is_past(time: float) -> bool:
    return time < math.inf and clock.now() >= time
