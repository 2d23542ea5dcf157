"""Combinators that run one part after another."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import Problem, Run, Space, parameter
from swarmkit_hybrids.hybrid import Hybrid, fit, lacks_k, own_budget, pass_starts, share_best

_SELF_STOPPING_SHARE = 0.1
_USUAL_RESTARTS = 10


@attrs.define
class Stage:
    number: int = 0
    begun: bool = False
    share: float = 1.0  # of what was left when it began
    k: int | None = None  # as found by the first stage, where the problem left it open


@attrs.frozen
class _Sequence(Hybrid):
    def default_evaluations(self, problem: Problem, space: Space) -> None:
        return None

    def receive(self, run: Run, newcomer: swarmkit.Population) -> None:
        if run.state and run.state.begun and not lacks_k(run.problem):
            share_best(run, self._current(run), run.incumbent)

    def _current(self, run: Run) -> Run:
        stage = run.state
        optimizer = self.parts[stage.number % len(self.parts)]
        return run.team.part(str(stage.number), optimizer, stage.share, self._problem(run))

    def _problem(self, run: Run) -> Any:
        if run.state.k is not None and "narrowed" not in run.cache:
            assert isinstance(run.problem, swarmkit.ClusteringProblem)
            run.cache["narrowed"] = run.problem.with_k(run.state.k)
        return run.cache.get("narrowed", run.problem)

    def _begin(self, run: Run, share: float) -> Run:
        run.state.share, run.state.begun = share, True
        return self._current(run)

    def _carry_on(self, run: Run, stages: float) -> bool:
        """Drive the current stage. True if it has ended."""
        stage = run.state
        if not run.team.drive(self._current(run)):
            return False
        run.team.drop(str(stage.number))
        stage.number, stage.begun = stage.number + 1, False
        if stage.number >= stages:
            run.finish()
        return True


def _as_shares(given: Any) -> Any:
    return tuple(given) if isinstance(given, list | tuple | np.ndarray) else given


@attrs.frozen
class Chain(_Sequence):
    """Run optimizers one after another, each from the best solution so far.

    A stage that ends early leaves its budget to those after it. With no limit, each stops by its
    own rule. Where k is not given, the first stage finds it and the others keep it.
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
        if not lacks_k(problem):
            return super().choose_space(problem)
        assert isinstance(problem, swarmkit.ClusteringProblem)
        _, space = fit(self.parts[0], problem)
        for part in self.parts[1:]:
            fit(part, problem.with_k(1))
        return space

    def advance(self, run: Run) -> None:
        stage = run.state = run.state or Stage()
        if not stage.begun:
            weights = self._weights(run)
            part = self._begin(run, weights[0] / sum(weights))
            share_best(run, part, run.incumbent)
            pass_starts(run, part)
        if self._carry_on(run, len(self.parts)) and stage.k is None and lacks_k(run.problem):
            assert isinstance(run.problem, swarmkit.ClusteringProblem)
            if best := run.incumbent:
                stage.k = len(run.problem.decode(best.x, best.kind)[1])

    def _weights(self, run: Run) -> list[float]:
        """Those of the stages that are still to come."""
        if self.shares:
            return [float(share) for share in self.shares[run.state.number :]]
        problem = self._problem(run)
        if lacks_k(problem):
            return [1.0]
        coming = self.parts[run.state.number :]
        return [1.0 if own_budget(part, problem) else _SELF_STOPPING_SHARE for part in coming]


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

    def advance(self, run: Run) -> None:
        stage = run.state = run.state or Stage()
        if "count" not in run.cache:
            run.cache["count"] = self._count(run)
        count = run.cache["count"]
        if not stage.begun:
            share = 1 / (count - stage.number) if count < math.inf else 1.0
            pass_starts(run, self._begin(run, share))
        self._carry_on(run, count)

    def _count(self, run: Run) -> float:
        if self.count is None and run.budget.limited:
            searches = any(fit(part, run.problem)[0].iterative for part in self.parts)
            if searches and not any(own_budget(part, run.problem) for part in self.parts):
                return math.inf
        return self.count or _USUAL_RESTARTS
