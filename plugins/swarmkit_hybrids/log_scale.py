"""Running an optimizer on the logarithms of the variables that span several decades."""

from typing import Any

import attrs

from swarmkit import Encoding, Floats, FunctionProblem, Optimizer, Problem, Run, Space
from swarmkit_hybrids.hybrid import optimizers_field, settle_part

_KIND = "logarithms"


@attrs.frozen
class LogScale(Optimizer):
    """Run an optimizer on the logarithms of the variables that span several decades.

    Those are the reals whose bounds are positive and more than a factor of 100 apart.
    """

    parts: tuple[Optimizer, ...] = optimizers_field(("de",), "the optimizer, given first")

    def __attrs_post_init__(self) -> None:
        if len(self.parts) != 1:
            raise ValueError(f"{self.name} takes one optimizer, as in log_scale(cma_es)")

    def choose_space(self, problem: Problem) -> Space:
        return settle_part(self.parts[0], _on_log_scale(problem))[1]

    def default_evaluations(self, problem: Problem, space: Space) -> int | None:
        return self.parts[0].default_evaluations(_on_log_scale(problem), space)

    def stops_by_itself(self, problem: Problem, space: Space) -> bool:
        return self.parts[0].stops_by_itself(_on_log_scale(problem), space)

    def advance(self, run: Run[None]) -> None:
        problem = run.cached("problem", lambda: _on_log_scale(run.problem))
        if run.team.drive(run.team.part("search", self.parts[0], problem=problem)):
            run.finish()


def _on_log_scale(problem: Problem) -> Problem:
    if isinstance(problem, FunctionProblem) and _KIND in problem.encodings():
        return _OnLogScale(problem)
    return problem


class _OnLogScale(FunctionProblem):
    """The same problem, which gives its logarithms to whoever asks for a box."""

    def __init__(self, problem: FunctionProblem) -> None:
        vars(self).update(vars(problem))
        self._original = problem

    def encodings(self) -> dict[str, Encoding]:
        return dict(self._original.encodings())

    def space_of(self, *kinds: str) -> Space:
        self._original.space_of(*kinds)
        return self._original.space_of(_KIND)

    def measure(self, x: Floats) -> Any:
        logarithms: Any = self.space_of()
        return self._original.measure(logarithms.expand(x))
