"""Combinators that run one part after another."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import DrivenRun, Problem, Run, Solution, Space, parameter
from swarmkit_hybrids.hybrid import Hybrid, settle_part, share_best, stops_by_itself

_SELF_STOPPING_SHARE = 0.1
_USUAL_RESTARTS = 10


@attrs.define
class Stage:
    number: int = 0
    begun: bool = False
    share: float = 1.0  # of what was left when it began
    first: Solution | None = None  # of an open-ended problem: later stages keep to its size
    cut_short: int | None = None  # the latest part, by index, that its share of the budget ended
    is_on_plateau: bool = False  # whether the latest part ended on one


@attrs.frozen
class _Sequence(Hybrid):
    def default_evaluations(self, problem: Problem, space: Space) -> None:
        return None

    def receive(self, run: Run[Stage], newcomer: swarmkit.Population) -> None:
        if run.state and run.state.begun and not run.problem.open_ended:
            share_best(run, self._current(run), run.incumbent)

    def recommend(self, run: Run[Stage]) -> swarmkit.Floats:
        if run.state.begun and (part := self._current(run)).space.kind == run.space.kind:
            return part.optimizer.recommend(part)
        return super().recommend(run)

    def _current(self, run: Run[Stage]) -> DrivenRun:
        stage = run.state
        optimizer = self.parts[stage.number % len(self.parts)]
        return run.team.part(str(stage.number), optimizer, stage.share, self._problem(run))

    def _problem(self, run: Run[Stage]) -> Problem:
        if (first := run.state.first) is None:
            return run.problem
        return run.cached("sized", lambda: run.problem.sized_like(first))

    def _begin(self, run: Run[Stage], share: float) -> DrivenRun:
        run.state.share, run.state.begun = share, True
        return self._current(run)

    def _drive(self, run: Run[Stage]) -> bool:
        """Drive the current stage. True if it has ended."""
        stage, part = run.state, self._current(run)
        if not run.team.drive(part):
            return False
        stage.is_on_plateau = part.stop_reason == "plateau"
        if part.stop_reason not in ("converged", "plateau"):
            stage.cut_short = stage.number % len(self.parts)
        run.team.drop(str(stage.number))
        stage.number, stage.begun = stage.number + 1, False
        return True


def _as_shares(given: Any) -> Any:
    return tuple(given) if isinstance(given, list | tuple | np.ndarray) else given


@attrs.frozen
class Chain(_Sequence):
    """Run optimizers one after another, each from the best solution so far.

    A stage that ends early leaves its budget to those after it. If the last one does, the chain
    repeats from the latest stage that ran out of budget. With no limit, each stops by its own
    rule. Where k is not given, the first stage finds it and the others keep it.
    """

    example: ClassVar[str] = "chain(pso, kmeans)"

    shares: tuple[float, ...] | None = attrs.field(
        default=None,
        converter=_as_shares,
        metadata={
            "doc": "each part's weight in the budget; by default 1, or 0.1 if it stops by itself"
        },
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.shares is not None and not (
            isinstance(self.shares, tuple)
            and len(self.shares) == len(self.parts)
            and all(isinstance(s, int | float | np.number) and 0 < s < 1e100 for s in self.shares)
        ):
            raise ValueError(
                f"{self.name}: shares must be a list of {len(self.parts)} positive numbers, "
                f"one for each part, not {self.shares!r}"
            )

    def choose_space(self, problem: Problem) -> Space:
        if not problem.open_ended:
            return super().choose_space(problem)
        _, space = settle_part(self.parts[0], problem)
        for part in self.parts[1:]:
            settle_part(part, problem.sized_like(None))
        return space

    def stops_by_itself(self, problem: Problem, space: Space) -> bool:
        return problem.open_ended or super().stops_by_itself(problem, space)

    def advance(self, run: Run[Stage]) -> None:
        stage = run.state = run.state or Stage()
        if not stage.begun:
            weights = self._weights(run)
            part = self._begin(run, weights[0] / sum(weights))
            share_best(run, part, run.incumbent)
        if not self._drive(run):
            return
        if stage.first is None and run.problem.open_ended:
            stage.first = run.incumbent
        if stage.number % len(self.parts) == 0:
            if run.budget.limited and stage.cut_short not in (None, len(self.parts) - 1):
                stage.number, stage.cut_short = stage.number + stage.cut_short, None
            else:
                run.finish("plateau" if stage.is_on_plateau else "converged")

    def _weights(self, run: Run[Stage]) -> list[float]:
        """Those of the current stage and of the stages after it."""
        repeats, index = divmod(run.state.number, len(self.parts))
        problem, coming = self._problem(run), self.parts[index:]
        if repeats:  # all but the first to be repeated have been seen to stop by themselves
            return [1.0] + [_SELF_STOPPING_SHARE] * (len(coming) - 1)
        if self.shares:
            return [float(share) for share in self.shares[index:]]
        if problem.open_ended:
            return [1.0]
        return [_SELF_STOPPING_SHARE if stops_by_itself(part, problem) else 1.0 for part in coming]


@attrs.frozen
class Restarts(_Sequence):
    """Run an optimizer again and again from new seeds, and keep the best.

    Several parts take turns. A run that ends early leaves its budget to those after it.
    """

    example: ClassVar[str] = "restarts(sa)"

    count: int | None = parameter(
        None,
        "runs that share the budget; by default 10, or as many as fit if each stops by itself",
        at_least=1,
    )

    def advance(self, run: Run[Stage]) -> None:
        stage = run.state = run.state or Stage()
        count = self.count or _USUAL_RESTARTS
        if not stage.begun:
            whole = self._fills_budget(run) and self.stops_by_itself(run.problem, run.space)
            self._begin(run, 1.0 if whole else 1 / max(count - stage.number, 1))
        if self._drive(run) and stage.number >= count and not self._fills_budget(run):
            run.finish()

    def _fills_budget(self, run: Run[Stage]) -> bool:
        """Whether runs follow one another for as long as any budget is left."""
        searches = any(settle_part(part, run.problem)[0].iterative for part in self.parts)
        return self.count is None and run.budget.limited and searches
