"""The best that a run has found, and the log of its improvements."""

from array import array
from bisect import bisect_left
from typing import Any

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.history import LOG_COLUMNS, History
from swarmkit.core.population import Score, Solution


class Archive:
    """Keeps one incumbent, by Deb's rules. Times in the log are readings of the clock."""

    def __init__(self) -> None:
        self.incumbent: Solution | None = None
        self._log, self._sources = array("d"), list[str]()

    def improved_by(self, score: Score) -> bool:
        """Whether a candidate with this score would be the new incumbent."""
        return score < self.incumbent.score if self.incumbent else score.violation >= 0

    def record(self, best: Solution, entries: Floats, sources: list[str]) -> None:
        """Take a new incumbent, and the rows of the log that led to it."""
        self.incumbent = best
        self._log.frombytes(entries.tobytes())
        self._sources += sources

    def receive(self, solution: Solution) -> None:
        """Take a solution from another run if it is better. It is no improvement of this one's."""
        if self.improved_by(solution.score):
            self.incumbent = solution

    def absorb(self, part: "Archive", offset: int) -> bool:
        """Move a part's log here, adding `offset` to its counts. True if it held an improvement."""
        if not part._sources or part.incumbent is None:
            return False
        log, sources = part._log, part._sources
        part._log, part._sources = array("d"), []
        # Each row beats the one before, so those that are improvements here too come last.
        rows = range(0, len(log), LOG_COLUMNS)
        first = bisect_left(
            rows, True, key=lambda at: self.improved_by(Score(log[at + 3], log[at + 2]))
        )
        if first == len(rows):
            return False
        entries = np.frombuffer(log)[rows[first] :]
        entries[::LOG_COLUMNS] += offset
        self.record(part.incumbent, entries, sources[first:])
        return True

    def history(
        self, sign: float, final_value: float, started: float, end: tuple[int, float]
    ) -> History:
        """The log in the user's sign, ending on the value that the result reports.

        `end` is the run's count and clock, for an incumbent that was received and never bettered.
        """
        entries = self._entries()
        if not len(entries) and (best := self.incumbent):
            entries = np.array([[*end, best.value, best.violation]])
        # The reported value is recomputed, so gains of mere rounding can lie beyond it.
        beyond = (entries[:, 3] == entries[-1, 3]) & (entries[:, 2] <= sign * final_value)
        count = int(beyond.argmax()) + 1 if beyond.any() else len(entries)
        spent, seconds, values, violations = entries[:count].T
        values *= sign
        values[-1] = final_value
        sources = self._sources[:count] or ["received"]
        # A step that dates its own gains cannot know of time that was taken off the clock.
        seconds = np.maximum.accumulate(np.maximum(seconds - started, 0))
        return History(spent.astype(np.int64), seconds, values, violations, sources)

    def inherit(self, best: Solution, history: History, sign: float, started: float) -> None:
        """Begin with the best of an earlier run, whose `history` has the user's sign."""
        times, values = started + history.seconds, sign * history.values
        entries = np.array([history.evaluations, times, values, history.violations], float).T
        self.record(best, entries, list(history.sources))

    def snapshot(self, started: float) -> dict[str, Any]:
        log = self._entries() - [0, started, 0, 0]
        return {"incumbent": self.incumbent, "log": log, "sources": list(self._sources)}

    def restore(self, saved: dict[str, Any], started: float) -> None:
        self.incumbent, self._sources = saved["incumbent"], list(saved["sources"])
        self._log = array("d", (saved["log"] + [0, started, 0, 0]).tobytes())

    def _entries(self) -> Floats:
        return np.array(self._log).reshape(-1, LOG_COLUMNS)
