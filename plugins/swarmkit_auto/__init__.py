"""`auto`: the recipe that suits the problem."""

from typing import Any

import attrs

import swarmkit
from swarmkit_auto import functions


@attrs.frozen
class Auto(swarmkit.Optimizer):
    """The best recipe that swarmkit has for the problem. The result's `optimizer` spells it out."""

    def resolve(self, problem: swarmkit.Problem, budget: swarmkit.Budget) -> swarmkit.Optimizer:
        return swarmkit.optimizer(recipe(problem, budget))

    def advance(self, run: swarmkit.Run) -> None:
        raise AssertionError("auto resolves to a recipe before it runs")


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    """What `auto` stands for."""
    if not isinstance(problem, swarmkit.ClusteringProblem):
        return functions.recipe(problem, budget)
    if problem.k is None:
        return "peaks"
    if problem.constraints:
        by_rows = isinstance(problem.criterion, swarmkit.Minkowski)
        return "constrained_kmeans" if by_rows else "chain(constrained_kmeans, abc)"
    if isinstance(problem.criterion, swarmkit.Minkowski):
        return "swap"
    return "chain(restarts(kmeans, count=5), sa)"


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"auto": Auto}
