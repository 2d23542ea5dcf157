"""Running an optimizer on the logarithms of the variables that span several decades."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Encoding, Floats, FunctionProblem, Optimizer, Problem, Run, Space

KIND = "logarithms"


def _as_optimizers(given: Any) -> tuple[Optimizer, ...]:
    return tuple(map(swarmkit.optimizer, given if isinstance(given, list | tuple) else [given]))


@attrs.frozen
class LogScale(Optimizer):
    """Run an optimizer on the logarithms of the variables that span several decades.

    Those are the reals whose bounds are positive and more than a factor of 100 apart.
    """

    parts: tuple[Optimizer, ...] = attrs.field(
        default=("de",), converter=_as_optimizers, metadata={"doc": "the optimizer, given first"}
    )

    def __attrs_post_init__(self) -> None:
        if len(self.parts) != 1:
            raise ValueError(f"{self.name} takes one optimizer, as in log_scale(cma_es)")

    def choose_space(self, problem: Problem) -> Space:
        return swarmkit.settle(self.parts[0], _on_log_scale(problem), swarmkit.Budget())[1]

    def default_evaluations(self, problem: Problem, space: Space) -> int | None:
        return self.parts[0].default_evaluations(_on_log_scale(problem), space)

    def stops_by_itself(self, problem: Problem, space: Space) -> bool:
        return self.parts[0].stops_by_itself(_on_log_scale(problem), space)

    def advance(self, run: Run[None]) -> None:
        problem = run.cached("problem", lambda: _on_log_scale(run.problem))
        if run.team.drive(run.team.part("search", self.parts[0], problem=problem)):
            run.finish()


def has_log_scale(problem: Problem) -> bool:
    return isinstance(problem, FunctionProblem) and KIND in problem.encodings()


def _on_log_scale(problem: Problem) -> Problem:
    return _OnLogScale(problem) if has_log_scale(problem) else problem


class _OnLogScale(FunctionProblem):
    """The same problem, which gives its logarithms to whoever asks for a box."""

    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem, FunctionProblem)
        vars(self).update(vars(problem))
        self._original = problem

    def encodings(self) -> dict[str, Encoding]:
        return dict(self._original.encodings())

    def space_of(self, *kinds: str) -> Space:
        self._original.space_of(*kinds)
        return self._original.space_of(KIND)

    def measure(self, x: Floats) -> Any:
        logarithms: Any = self.space_of()
        return self._original.measure(logarithms.expand(x))
