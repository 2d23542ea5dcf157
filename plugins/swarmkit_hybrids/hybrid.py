"""What the combinators share: their parts, their space, and the handing on of solutions."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import DrivenRun, Optimizer, Population, Problem, Run, Solution, Space, Unsuitable


def optimizers_field(default: tuple[str, ...], doc: str) -> Any:
    """An attrs field for the parts of a hybrid, which takes one recipe or a list of them."""
    return attrs.field(default=default, converter=_as_optimizers, metadata={"doc": doc})


def _as_optimizers(given: Any) -> tuple[Optimizer, ...]:
    return tuple(map(swarmkit.optimizer, given if isinstance(given, list | tuple) else [given]))


def settle_part(part: Optimizer, problem: Problem) -> tuple[Optimizer, Space]:
    """The optimizer that a part stands for, and its space."""
    try:
        return swarmkit.settle(part, problem, swarmkit.Budget())
    except Unsuitable as refusal:
        raise Unsuitable(f"has a part that does not fit: {refusal}") from None


def stops_by_itself(part: Optimizer, problem: Problem) -> bool:
    optimizer, space = settle_part(part, problem)
    return optimizer.stops_by_itself(problem, space)


def share_best(run: Run, part: DrivenRun, best: Solution | None) -> None:
    """Hand a part a solution that is better than its own, unless their sizes may differ."""
    if best and best.beats(part.incumbent) and not part.problem.open_ended:
        run.team.hand(part, best)


@attrs.frozen
class Hybrid(Optimizer):
    """The base of the combinators. A migrant becomes the run's best, which they all hand on."""

    example: ClassVar[str]
    multi_objective: ClassVar[bool] = True  # where its parts are

    parts: tuple[Optimizer, ...] = optimizers_field((), "the optimizers, given first")

    def __attrs_post_init__(self) -> None:
        if not self.parts:
            raise ValueError(f"{self.name} needs optimizers to combine, as in {self.example}")

    def choose_space(self, problem: Problem) -> Space:
        """That of the first part that takes a start. Each part still searches its own."""
        settled = [settle_part(part, problem) for part in self.parts]
        problem.require_comparable()
        spaces = [space for optimizer, space in settled if optimizer.iterative]
        if problem.start and not spaces:
            raise Unsuitable("has no part that takes a starting point")
        return spaces[0] if spaces else settled[0][1]

    def default_evaluations(self, problem: Problem, space: Space) -> int | None:
        """What its most demanding part would spend alone."""
        usual = problem.default_evaluations(space)
        settled = [settle_part(part, problem) for part in self.parts]
        return max(part.default_evaluations(problem, own) or usual for part, own in settled)

    def stops_by_itself(self, problem: Problem, space: Space) -> bool:
        return all(stops_by_itself(part, problem) for part in self.parts)

    def receive(self, run: Run, newcomer: Population) -> None:
        """Nothing more is needed where the next part to run is handed the best so far."""

    def members(self, run: Run) -> None:
        return None
