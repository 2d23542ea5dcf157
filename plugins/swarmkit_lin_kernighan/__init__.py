"""A specialist for tours."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import Population, Problem, Run, Space, parameter

_KICKS_PER_CITY = 7


@attrs.frozen
class LinKernighan(swarmkit.Optimizer):
    """Chained Lin–Kernighan search, for `problems.tour`: kick the tour, and improve it again.

    Lin and Kernighan (1973), with 3-opt steps and candidates by α-nearness (Helsgaun 2000), and
    double-bridge kicks along a random walk (Applegate, Cook and Rohe 2003). A slightly longer tour
    is accepted by Metropolis' rule. Distances that differ by direction are made symmetric by
    doubling the cities (Jonker and Volgenant 1983). A kick and its descent are one evaluation.
    """

    spaces: ClassVar[tuple[str, ...]] = ("permutation",)
    honours_constraints: ClassVar[bool] = False

    candidates: int = parameter(8, "cities that a city may be joined to", at_least=1)
    depth: int = parameter(6, "the most 3-opt steps in one move", at_least=1, at_most=1000)

    def choose_space(self, problem: Problem) -> Space:
        if not isinstance(problem, swarmkit.problems.Tour) or problem.maximize:
            raise swarmkit.Unsuitable("needs a swarmkit.problems.tour")
        return super().choose_space(problem)

    def default_evaluations(self, problem: Problem, space: Space) -> int:
        return _KICKS_PER_CITY * max(space.size, 100)

    def advance(self, run: Run) -> None:
        from swarmkit_lin_kernighan.kicks import search

        search(run, self.candidates, self.depth)

    def members(self, run: Run) -> Population | None:
        return None if run.state is None else run.state.population(run.space.size)

    def replace(self, run: Run, index: int, newcomer: Population) -> None:
        run.state = run.state.restarted_at(newcomer)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"lin_kernighan": LinKernighan}
