"""Combinators that keep several searches alive and let them trade solutions."""

import math
from typing import ClassVar

import attrs

from swarmkit import DrivenRun, Mark, Population, Run, Solution, parameter
from swarmkit_hybrids.hybrid import Hybrid, share_best

Gain = tuple[float, float]  # in violation, then in value


@attrs.define
class Turns:
    gains: list[Gain]  # each part's in its latest turn
    waited: list[int]  # turns since then
    current: int = 0
    turn_ends: Mark | None = None
    before: Solution | None = None  # the best when the turn began


@attrs.frozen
class _SideBySide(Hybrid):
    def _runs(self, run: Run) -> list[DrivenRun]:
        parts = enumerate(self.parts)
        return run.cached("parts", lambda: [run.team.part(str(i), part) for i, part in parts])


@attrs.frozen
class Portfolio(_SideBySide):
    """Give each turn of the budget to the optimizer that is gaining most.

    Each begins its turn with the best solution so far. Gains shrink as a search goes on, so a part
    is tried again once the leader falls below that part's last gain, or when it has waited long.
    """

    example: ClassVar[str] = "portfolio(abc, ga, aco)"

    turns: int | None = parameter(
        None, "pieces that the budget is cut into; by default 8 for each part", at_least=1
    )

    def advance(self, run: Run) -> None:
        parts, count = self._runs(run), len(self.parts)
        turns = run.state = run.state or Turns([(math.inf, math.inf)] * count, [0] * count)
        if turns.turn_ends is None:
            turns.current, turns.before = _next_part(parts, turns), run.incumbent
            turns.turn_ends = run.team.mark(1 / (self.turns or 8 * count))
            share_best(run, parts[turns.current], run.incumbent)
        if run.team.drive(parts[turns.current], turns.turn_ends):
            turns.gains[turns.current] = _gain(turns.before, run.incumbent)
            turns.waited = [waited + 1 for waited in turns.waited]
            turns.waited[turns.current], turns.turn_ends = 0, None
            if all(part.stop_reason for part in parts):
                run.finish()


def _next_part(parts: list[DrivenRun], turns: Turns) -> int:
    def priority(place: int) -> tuple[bool, bool, Gain, int]:
        overdue = turns.waited[place] >= 3 * len(parts)
        return not parts[place].stop_reason, overdue, turns.gains[place], turns.waited[place]

    return max(range(len(parts)), key=priority)


def _gain(before: Solution | None, after: Solution | None) -> Gain:
    """The first turn has nothing to be measured against, so it earns another."""
    if before is None or after is None:
        return math.inf, math.inf
    return after.gain_over(before)


@attrs.frozen
class Islands(_SideBySide):
    """Run optimizers side by side on equal budgets, passing their best solutions round a ring.

    They use threads where the objective is compiled, with the same result for any number. An
    island that ends early leaves its budget to the others.
    """

    example: ClassVar[str] = "islands(abc, pso)"

    epochs: int = parameter(5, "stretches of search, with a migration between two", at_least=1)

    def advance(self, run: Run) -> None:
        parts = self._runs(run)
        if run.state is None:
            run.state = run.team.mark(1 / self.epochs)
        if run.team.drive_together(parts, run.state):
            run.state = None
            self._migrate(run, parts)
            if all(part.stop_reason for part in parts):
                run.finish()

    def _migrate(self, run: Run, parts: list[DrivenRun]) -> None:
        migrants = [part.incumbent for part in parts]
        for place, part in enumerate(parts):
            share_best(run, part, migrants[place - 1])

    def receive(self, run: Run, newcomer: Population) -> None:
        if run.state is None:
            share_best(run, self._runs(run)[0], run.incumbent)
