"""The inner runs of a hybrid, and how their work is counted as its own.

A part's budget is a stretch of the hybrid's own count. While other parts work, its count moves on
as its clock does, so every schedule in a hybrid reaches its end when the budget does.
"""

import math
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from swarmkit.core import clock
from swarmkit.core.counters import UNLIMITED, Limit
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Problem
from swarmkit.core.threads import spread

if TYPE_CHECKING:
    from swarmkit.core.driven import DrivenRun

# A hybrid has converged once so many parts in a row end on points that are already known.
_MOST_IDLE_PARTS = 10


class Mark(NamedTuple):
    """A point in a run, reached by its count or by its age. It can be kept in a state."""

    evaluations: int = UNLIMITED
    seconds: float = math.inf


END = Mark()


class Team:
    """`run.team`. When `drive` gives False the run had to pause: return, and repeat the call."""

    def __init__(self, run: "DrivenRun") -> None:
        self._run: DrivenRun = weakref.proxy(run)  # a cycle would keep the parts' caches alive
        self._counters = run.counters
        self._parts: dict[str, DrivenRun] = {}
        self._saved: dict[str, Any] = {}
        self._migrants: dict[str, Solution] = {}  # by key, for when that part is next driven
        self._has_quotas = False  # whether `drive_together` has paused with quotas handed out

    def part(
        self, key: str, optimizer: Optimizer, share: float = 1.0, problem: Problem | None = None
    ) -> "DrivenRun":
        """The part of that key. On first use it gets a seed and a share of the budget left.

        It also gets the run's starting points, until a part that took them has been driven.
        """
        if key not in self._parts:
            run, saved = self._run, self._saved.pop(key, None)
            allowed = run.share(share)
            budget = allowed if run.budget.limited else run.budget
            if saved:
                part = run.spawn(key, optimizer, problem, saved["counters"]["budget"])
                part.restore(saved)
            else:
                part = run.spawn(key, optimizer, problem, budget)
                part.counters.origin = run.spent
                if allowed.evaluations is not None:
                    part.counters.plan(budget, allowed.evaluations)
                for x in run.starts:
                    self.hand(part, Solution.unevaluated(x, run.space.kind))
            self._parts[key] = part
        return self._parts[key]

    def drop(self, key: str) -> None:
        """Free a part that is no longer needed."""
        repeats = self._parts.pop(key).counters.repeats
        self._counters.repeats += math.ceil(repeats / _MOST_IDLE_PARTS)
        self._migrants.pop(key, None)

    def mark(self, fraction: float) -> Mark:
        """Where the run will be after a further fraction of its whole budget."""
        counters, mark = self._counters, END
        if (planned := counters.planned) is not None:
            mark = Mark(min(counters.spent + math.ceil(fraction * planned), planned))
        if (allowed := counters.budget.seconds) is not None:
            age = counters.seconds + fraction * allowed
            mark = mark._replace(seconds=age if age < allowed else math.inf)
        return mark

    def reached(self, mark: Mark) -> bool:
        return self._counters.spent >= mark.evaluations or self._counters.seconds >= mark.seconds

    def drive(self, part: "DrivenRun", mark: Mark = END) -> bool:
        """Advance a part by whole steps. True once it is over or the run has reached the mark."""
        own = self._counters
        self._prepare(part)
        self._synchronise(part, own.spent, own.remaining)
        stretch = min(mark.evaluations, own.pause.evaluations) - own.spent
        try:
            part.take_steps(Limit(part.spent + stretch, self._pause_time(mark)))
        finally:
            self._merge(part)
        return self.reached(mark) or part.stop_reason is not None

    def drive_together(self, parts: Sequence["DrivenRun"], mark: Mark) -> bool:
        """Like `drive`, in equal shares, and on threads where the problem allows it.

        Quotas are fixed before the parts start, and their gains are merged in order when all have
        ended, so the history is the same for any threads and pauses.
        """
        if not self._has_quotas:
            for part in parts:
                self._prepare(part)
            self._set_quotas([part for part in parts if not part.stop_reason], mark)
            self._has_quotas = True
        self._take_steps_together([part for part in parts if _has_quota(part)], mark)
        done = self.reached(mark) or not any(map(_has_quota, parts)) or self._met_target(parts)
        if done or self._counters.budget.seconds is not None:  # a timed run need not repeat
            for part in parts:
                if part.spent >= part.counters.cutoff.evaluations > part.counters.merged:
                    part.finish()  # its last step was cut off
                self._merge(part)
        self._has_quotas = not done
        return done

    def hand(self, part: "DrivenRun", solution: Solution, replacing: int | None = None) -> None:
        """`part.receive`, with any evaluation that it costs counted as the run's."""
        self._synchronise(part, self._counters.spent, self._counters.remaining)
        if part.optimizer.iterative and not part.stop_reason and part.remaining:
            part.receive(solution, replacing)
            self._merge(part)

    def forward(self, migrant: Population) -> None:
        """Keep a migrant for each existing part, which gets it when it is next driven."""
        solution = self._run.archive.solution_from(migrant, self._run.space.kind)
        for key in sorted(self._saved | self._parts):
            if solution.beats(self._migrants.get(key)):
                self._migrants[key] = solution

    def merge_all(self) -> None:
        """Count all work that is under way, for a run that ends early."""
        for part in self._parts.values():
            part.team.merge_all()
            self._merge(part)

    def snapshot(self) -> dict[str, Any]:
        parts = self._saved | {key: part.snapshot() for key, part in self._parts.items()}
        return {"parts": parts, "has_quotas": self._has_quotas, "migrants": self._migrants}

    def restore(self, saved: dict[str, Any]) -> None:
        self._saved, self._migrants = saved["parts"], saved["migrants"]
        self._has_quotas = saved["has_quotas"]

    def _prepare(self, part: "DrivenRun") -> None:
        """Before a part is driven: the starting points count as used, and its migrant arrives."""
        if part.optimizer.iterative:
            self._run.starts = []
        for key in [key for key in self._migrants if self._parts.get(key) is part]:
            if (migrant := self._migrants.pop(key)).beats(part.incumbent):
                self.hand(part, migrant)

    def _pause_time(self, mark: Mark) -> float:
        return min(self._counters.pause.time, self._counters.started + mark.seconds)

    def _synchronise(self, part: "DrivenRun", count: int, most: int) -> None:
        """Bring a part's count up to the run's `count`, and let it spend `most` more."""
        its = part.counters
        if self._counters.planned is not None:
            its.spent = its.merged = max(its.spent, count - its.origin)
        its.cutoff = Limit(its.spent + most, self._counters.deadline)

    def _merge(self, part: "DrivenRun") -> None:
        """Take over what a part has spent and found since the last time."""
        own, its = self._counters, part.counters
        if its.spent > its.merged:
            own.repeats = 0
        own.spent += its.spent - its.merged
        its.merged = its.spent
        own.failures, its.failures = own.failures + its.failures, 0
        if self._run.archive.absorb(part.archive, own.spent - its.spent, part.seed):
            self._run.model = part.model

    def _set_quotas(self, parts: Sequence["DrivenRun"], mark: Mark) -> None:
        spent, remaining = self._counters.spent, self._counters.remaining
        stretch = max(0, min(mark.evaluations - spent, remaining))
        for part, quota, most in zip(
            parts, _split(stretch, len(parts)), _split(remaining, len(parts)), strict=True
        ):
            self._synchronise(part, spent + stretch - quota, most)
            part.counters.pause = Limit(part.spent + max(quota, 1))

    def _take_steps_together(self, parts: Sequence["DrivenRun"], mark: Mark) -> None:
        threads = self._run.threads
        if threads > 1 and not self._run.problem.concurrent:
            threads = 1
        pause_at, deadline = self._pause_time(mark), self._counters.deadline
        # Under a deadline the parts share the time until the pause. Otherwise order is kept.
        left = min(pause_at, deadline) - clock.now() if deadline < math.inf else 0.0
        turn = left / max(math.ceil(len(parts) / threads), 1)

        def work(part: "DrivenRun") -> None:
            its = part.counters
            its.cutoff = Limit(its.cutoff.evaluations, deadline)
            if not self._met_target(parts):
                time = clock.now() + turn if turn > 0 else pause_at
                part.take_steps(Limit(its.pause.evaluations, time))

        spread(work, parts, threads)

    def _met_target(self, parts: Sequence["DrivenRun"]) -> bool:
        """Parts that always run in turn need not go on once one has met the target."""
        if self._counters.budget.target is None or self._run.problem.concurrent:
            return False
        return any(part.stop_reason == "target" for part in parts)


def _has_quota(part: "DrivenRun") -> bool:
    quota = part.counters.pause.evaluations
    return part.spent < quota and part.remaining > 0 and not part.stop_reason


def _split(total: int, count: int) -> list[int]:
    return [total // count + (place < total % count) for place in range(count)]
