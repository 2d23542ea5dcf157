"""What keeps the best of a run: the interface, and the single incumbent of one objective."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from typing import TYPE_CHECKING, Any

import numpy as np

from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.history import LOG_COLUMNS, History
from swarmkit.core.population import Population, Score, Solution
from swarmkit.core.result import Result

if TYPE_CHECKING:
    from swarmkit.core.compiled.host import EvaluatorHost
    from swarmkit.core.problem import Problem
    from swarmkit.core.run import Run


class Archive(ABC):
    """Says what "the best" is, keeps it, and logs its improvements by readings of the clock."""

    @property
    @abstractmethod
    def incumbent(self) -> Solution | None:
        """The best so far."""

    @property
    @abstractmethod
    def is_empty(self) -> bool:
        """Whether there is no incumbent, which may be slow to find."""

    @property
    @abstractmethod
    def host(self) -> "type[EvaluatorHost[Any]]":
        """The kind of evaluator that feeds it."""

    def require_fit(self, run: "Run") -> None:  # noqa: B027
        """Refuse a new run whose settings it cannot honour."""

    @abstractmethod
    def order(self, pool: Population, run: "Run") -> Integers:
        """The members' indices from best to worst."""

    @abstractmethod
    def receive(self, solution: Solution) -> None:
        """Take the best of another run where it is better. It is no improvement of this one's."""

    def receive_start(self, solution: Solution) -> None:  # noqa: B027
        """Likewise before the first step. By default a start counts once it is evaluated."""

    @abstractmethod
    def solution_from(self, migrant: Population, kind: str) -> Solution:
        """What to hand to a run's parts when the run has received this member."""

    @abstractmethod
    def absorb(self, part: "Archive", offset: int, seed: int) -> bool:
        """Take over from the part with that seed, adding `offset` to the counts in its log.

        True if the best may have changed.
        """

    @abstractmethod
    def conclude(
        self, problem: "Problem", model: object, threads: int
    ) -> tuple[type[Result], dict[str, Any]]:
        """The class of the result, and those of its fields that describe the best."""

    @abstractmethod
    def history(
        self, sign: float, final_value: float, started: float, end: tuple[int, float]
    ) -> History:
        """The log as the user sees it, ending on the value that the result reports.

        `end` is the run's count and clock.
        """

    def stages(self, started: float) -> list[Any]:
        """The earlier Pareto fronts as plain data, from which `inherit` continues the history."""
        return []

    @abstractmethod
    def inherit(
        self, best: Solution, history: History, stages: list[Any], sign: float, started: float
    ) -> None:
        """Begin with the best of an earlier run, whose `history` has the user's sign."""

    @abstractmethod
    def snapshot(self, started: float) -> dict[str, Any]: ...

    @abstractmethod
    def restore(self, saved: dict[str, Any], started: float) -> None: ...


class IncumbentArchive(Archive):
    """Keeps one solution, by Deb's rules."""

    incumbent: Solution | None = None

    def __init__(self) -> None:
        self._log, self._sources = array("d"), list[str]()

    @property
    def is_empty(self) -> bool:
        return self.incumbent is None

    @property
    def host(self) -> "type[EvaluatorHost[Any]]":
        from swarmkit.core.compiled.host import IncumbentEvaluatorHost

        return IncumbentEvaluatorHost

    def order(self, pool: Population, run: "Run") -> Integers:
        """By the run's handler. Ties keep their order."""
        if not np.count_nonzero(pool.violations):
            return pool.values.argsort(kind="stable")
        keys = run.handler.key(pool.values, pool.violations, run.progress, run.first_violations)
        return np.lexsort(keys[::-1])

    def improved_by(self, score: Score) -> bool:
        """Whether a candidate with this score would be the new incumbent."""
        return score < self.incumbent.score if self.incumbent else score.violation >= 0

    def record(self, best: Solution, entries: Floats, sources: list[str]) -> None:
        """Take a new incumbent, and the rows of the log that led to it."""
        self.incumbent = best
        self._log.frombytes(entries.tobytes())
        self._sources += sources

    def receive(self, solution: Solution) -> None:
        if self.improved_by(solution.score):
            self.incumbent = solution

    def solution_from(self, migrant: Population, kind: str) -> Solution:
        return migrant.member(0, kind)

    def absorb(self, part: Archive, offset: int, seed: int) -> bool:
        assert isinstance(part, IncumbentArchive)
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

    def conclude(
        self, problem: "Problem", model: object, threads: int
    ) -> tuple[type[Result], dict[str, Any]]:
        assert self.incumbent is not None
        return problem.conclude(self.incumbent, model, threads)

    def history(
        self, sign: float, final_value: float, started: float, end: tuple[int, float]
    ) -> History:
        entries = self._entries()
        if not len(entries) and (best := self.incumbent):  # received, and never improved on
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

    def inherit(
        self, best: Solution, history: History, stages: list[Any], sign: float, started: float
    ) -> None:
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
