"""The inner runs of a hybrid, and how their work comes onto its account.

A part's budget is a stretch of the hybrid's own count. While other parts work, its count moves on
as its clock does, so every schedule in a hybrid reaches its end when the budget does.
"""

import math
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from swarmkit.core import clock
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Problem
from swarmkit.core.tally import UNLIMITED
from swarmkit.core.threads import spread

if TYPE_CHECKING:
    from swarmkit.core.run import Run


class Mark(NamedTuple):
    """A point in a run, reached by its count or by its age. It can be kept in a state."""

    evaluations: int = UNLIMITED
    seconds: float = math.inf


END = Mark()


class Team:
    """`run.team`. When `drive` gives False the run had to pause: return, and repeat the call."""

    def __init__(self, run: "Run") -> None:
        self._run: Run = weakref.proxy(run)  # a cycle would keep the parts' caches alive
        self._tally = run.tally
        self._parts: dict[str, Run] = {}
        self._saved: dict[str, Any] = {}
        self._migrants: dict[str, Solution] = {}  # by key, for when that part is next driven
        self._abreast = False  # whether `drive_together` has paused with quotas handed out

    def part(
        self, key: str, optimizer: Optimizer, share: float = 1.0, problem: Problem | None = None
    ) -> "Run":
        """The part of that key. On first use it gets a seed and a share of the budget left.

        It also gets the run's starting points, until a part that took them has been driven.
        """
        if key not in self._parts:
            run, saved = self._run, self._saved.pop(key, None)
            allowed = run.share(share)
            budget = allowed if run.budget.limited else run.budget
            part = run.spawn(key, optimizer, problem, saved["tally"]["budget"] if saved else budget)
            if saved:
                part.restore(saved)
            else:
                part.tally.origin = run.spent
                if allowed.evaluations is not None:
                    part.tally.plan(budget, allowed.evaluations)
                for x in run.starts:
                    self.hand(part, Solution(x, math.inf, math.inf, run.space.kind))
            self._parts[key] = part
        return self._parts[key]

    def drop(self, key: str) -> None:
        """Free a part that is no longer needed."""
        del self._parts[key]
        self._migrants.pop(key, None)

    def mark(self, fraction: float) -> Mark:
        """Where the run will be after a further fraction of its whole budget."""
        tally, mark = self._tally, END
        if tally.planned is not None:
            mark = Mark(min(tally.spent + math.ceil(fraction * tally.planned), tally.limit))
        if tally.budget.seconds is not None:
            age = clock.now() - tally.started + fraction * tally.budget.seconds
            mark = mark._replace(seconds=age if age < tally.budget.seconds else math.inf)
        return mark

    def reached(self, mark: Mark) -> bool:
        return self._tally.spent >= mark.evaluations or clock.now() >= self._time_of(mark)

    def drive(self, part: "Run", mark: Mark = END) -> bool:
        """Advance a part by whole steps. True once it is over or the run has reached the mark."""
        mine, its = self._tally, part.tally
        self._prepare(part)
        self._lend(part, mine.spent, self._run.remaining)
        its.until = its.spent + min(mark.evaluations, mine.until) - mine.spent
        its.pause_at = min(mine.pause_at, self._time_of(mark))
        try:
            part.take_steps()
        finally:
            self._book(part)
        return self.reached(mark) or part.stop_reason is not None

    def drive_together(self, parts: Sequence["Run"], mark: Mark) -> bool:
        """Like `drive`, in equal shares, and on threads where the problem allows it.

        Quotas are fixed before the parts set out, and their gains are booked in order when all are
        back, so the accounts are the same for any threads and pauses.
        """
        if not self._abreast:
            for part in parts:
                self._prepare(part)
            self._allot([part for part in parts if not part.stop_reason], mark)
            self._abreast = True
        self._take_steps_together([part for part in parts if _has_quota(part)], mark)
        done = self.reached(mark) or not any(map(_has_quota, parts)) or self._cut_short(parts)
        if done or self._tally.budget.seconds is not None:  # the clock is exempt from repeating
            for part in parts:
                if part.spent >= part.tally.cap > part.tally.booked:
                    part.finish()  # its last step was cut off
                self._book(part)
        self._abreast = not done
        return done

    def hand(self, part: "Run", solution: Solution, replacing: int | None = None) -> None:
        """`part.receive`, with any evaluation that it costs put on the run's account."""
        self._lend(part, self._tally.spent, self._run.remaining)
        if part.optimizer.iterative and not part.stop_reason and part.remaining:
            part.receive(solution, replacing)
            self._book(part)

    def forward(self, migrant: Population) -> None:
        """Keep a migrant for each existing part, which gets it when it is next driven."""
        x, value, violation = migrant.x[0], float(migrant.values[0]), float(migrant.violations[0])
        solution = Solution(x, value, violation, self._run.space.kind)
        for key in sorted(self._saved | self._parts):
            if solution.beats(self._migrants.get(key)):
                self._migrants[key] = solution

    def settle_accounts(self) -> None:
        """Book all work that is under way, for a run that ends early."""
        for part in self._parts.values():
            part.team.settle_accounts()
            self._book(part)

    def snapshot(self) -> dict[str, Any]:
        parts = self._saved | {key: part.snapshot() for key, part in self._parts.items()}
        return {"parts": parts, "abreast": self._abreast, "migrants": self._migrants}

    def restore(self, saved: dict[str, Any]) -> None:
        self._saved, self._abreast = saved["parts"], saved["abreast"]
        self._migrants = saved.get("migrants", {})

    def _prepare(self, part: "Run") -> None:
        """Before a part is driven: the starting points count as used, and its migrant arrives."""
        if part.optimizer.iterative:
            self._run.starts = []
        for key in [key for key in self._migrants if self._parts.get(key) is part]:
            if (migrant := self._migrants.pop(key)).beats(part.incumbent):
                self.hand(part, migrant)

    def _time_of(self, mark: Mark) -> float:
        return self._tally.started + mark.seconds

    def _lend(self, part: "Run", count: int, most: int) -> None:
        """Bring a part up to the run's `count`, and let it spend `most` more."""
        mine, its = self._tally, part.tally
        if mine.planned is not None:
            its.spent = its.booked = max(its.spent, count - its.origin)
        its.cap, its.cut_off = its.spent + most, min(mine.deadline, mine.cut_off)

    def _book(self, part: "Run") -> None:
        if self._tally.absorb(part.tally):
            self._run.model = part.model

    def _allot(self, parts: Sequence["Run"], mark: Mark) -> None:
        spent, remaining = self._tally.spent, self._run.remaining
        stretch = max(0, min(mark.evaluations - spent, remaining))
        for part, quota, most in zip(
            parts, _split(stretch, len(parts)), _split(remaining, len(parts)), strict=True
        ):
            self._lend(part, spent + stretch - quota, most)
            part.tally.until = part.spent + max(quota, 1)

    def _take_steps_together(self, parts: Sequence["Run"], mark: Mark) -> None:
        mine, threads = self._tally, self._run.threads
        if threads > 1 and not self._run.problem.concurrent:
            threads = 1
        pause_at = min(mine.pause_at, self._time_of(mark))
        cut_off = min(mine.deadline, mine.cut_off)
        # Under a deadline each part gets a shift of the slice. Otherwise they keep their order.
        left = min(pause_at, cut_off) - clock.now() if cut_off < math.inf else 0.0
        shift = left / max(math.ceil(len(parts) / threads), 1)

        def work(part: "Run") -> None:
            part.tally.cut_off = cut_off
            part.tally.pause_at = clock.now() + shift if shift > 0 else pause_at
            if not self._cut_short(parts):
                part.take_steps()

        spread(work, parts, threads)

    def _cut_short(self, parts: Sequence["Run"]) -> bool:
        """Parts that always run in turn need not go on once one has met the target."""
        if self._tally.budget.target is None or self._run.problem.concurrent:
            return False
        return any(part.stop_reason == "target" for part in parts)


def _has_quota(part: "Run") -> bool:
    return part.spent < part.tally.until and part.remaining > 0 and not part.stop_reason


def _split(total: int, count: int) -> list[int]:
    return [total // count + (place < total % count) for place in range(count)]
