"""The bases of optimizers that take operators as parameters."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from swarmkit.core.operators import Neighbourhood, Operator
from swarmkit.core.optimizer import MultiSpaceOptimizer
from swarmkit.core.parameters import parameter
from swarmkit.core.problem import Problem
from swarmkit.core.run import Run
from swarmkit.core.space import Space
from swarmkit.parts import operator_parameter

if TYPE_CHECKING:
    from swarmkit.kernels.breeding import Operators


@attrs.frozen
class MoveOptimizer(MultiSpaceOptimizer):
    """An optimizer that tries neighbours, by the space's moves unless others are given."""

    move: Any = operator_parameter("operators in place of the space's moves", several=True)

    def choose_space(self, problem: Problem) -> Space:
        space = super().choose_space(problem)
        given = self.given_moves(space, np.random.default_rng(0))
        return space if given else space.require("steps")

    def default_evaluations(self, problem: Problem, space: Space) -> int | None:
        return problem.default_moves(space)

    def given_moves(self, space: Space, rng: np.random.Generator) -> list[Neighbourhood]:
        """Those of the parameter `move`; none if the space's are to be used."""
        return [move.neighbourhood(space, rng) for move in Operator.listed(self.move)]


@attrs.frozen
class GeneticOptimizer(MultiSpaceOptimizer):
    """An optimizer that crosses and mutates, by the space's operators unless others are given."""

    population: int | None = parameter(None, "members; by default the method's own", at_least=2)
    crossover: Any = operator_parameter(
        "operators in place of the space's; a number is the crossover_rate",
        several=True,
        or_rate=True,
    )
    mutation: Any = operator_parameter(
        "operators in place of the space's; a number is the mutation_rate",
        several=True,
        or_rate=True,
    )
    crossover_rate: float | None = parameter(
        None, "the chance that a pair is crossed; by default 0.9", at_least=0, at_most=1
    )
    mutation_rate: float | None = parameter(
        None, "each variable's chance; by default 1 / D", at_least=0, at_most=1
    )
    crossover_index: float = parameter(15, "η_c: more keeps children nearer parents", at_least=0)
    mutation_index: float = parameter(20, "η_m: more makes mutations smaller", at_least=0)

    def __attrs_post_init__(self) -> None:
        for name in "crossover", "mutation":
            if _is_rate(getattr(self, name)) and getattr(self, f"{name}_rate") is not None:
                raise ValueError(f"{self.name}: give the rate as {name} or {name}_rate, not both")

    def choose_space(self, problem: Problem) -> Space:
        space, rng = super().choose_space(problem), np.random.default_rng(0)
        if not [each.neighbourhood(space, rng) for each in Operator.listed(self.mutation)]:
            space.require("steps")
        if not [each.crossover(space, rng) for each in Operator.listed(self.crossover)]:
            space.require("crossover")
        return space

    def operators(self, run: Run) -> "Operators":
        """The crossovers and mutations, as `kernels.breeding.vary` takes them."""
        from swarmkit.kernels.breeding import Operators

        given = Operator.listed(self.crossover), Operator.listed(self.mutation)
        return Operators.of(run, self.crossover_index, self.mutation_index, *given)

    def rates(self, crossover: float, mutation: float) -> tuple[float, float]:
        """The rates of crossover and mutation that were given, or else these."""
        return (
            _first_rate(self.crossover, self.crossover_rate, crossover),
            _first_rate(self.mutation, self.mutation_rate, mutation),
        )


def _first_rate(*candidates: Any) -> float:
    return float(next(filter(_is_rate, candidates)))


def _is_rate(given: Any) -> bool:
    return isinstance(given, int | float)
