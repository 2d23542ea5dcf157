"""`auto`: the recipe that suits the problem."""

from typing import Any

import attrs

import swarmkit
from swarmkit_auto import discrete, fronts, functions, own_costs
from swarmkit_auto.unknown_k import PeaksOrMixture


@attrs.frozen
class Auto(swarmkit.Optimizer):
    """The best recipe that swarmkit has for the problem. The result's `optimizer` spells it out."""

    def resolve(self, problem: swarmkit.Problem, budget: swarmkit.Budget) -> swarmkit.Optimizer:
        return swarmkit.optimizer(recipe(problem, budget))

    def advance(self, run: swarmkit.Run) -> None:
        raise AssertionError("auto resolves to a recipe before it runs")


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    """What `auto` stands for."""
    if problem.objectives > 1:
        return fronts.recipe(problem, budget)
    if not isinstance(problem, swarmkit.ClusteringProblem):
        return (discrete if discrete.suits(problem) else functions).recipe(problem, budget)
    if problem.goes_by_pairs:
        return _recipe_for_metric(problem)
    if problem.k is None:
        return "peaks_or_mixture"
    if problem.rows.categories and problem.is_sse and not problem.constrained:
        return "mixture"
    if not isinstance(problem.criterion, swarmkit.Minkowski):
        return own_costs.recipe(problem)
    return "constrained_kmeans" if problem.constrained else "swap"


def _recipe_for_metric(problem: swarmkit.ClusteringProblem) -> str:
    if problem.k is None:
        return "peaks"
    if problem.criterion.prefers_labels:
        return own_costs.BY_LABELS
    if problem.constraints or (problem.constrained and not problem.has_medoids):
        descent = "constrained_kmeans"
    elif problem.has_medoids:
        descent = "kmedoids"
    else:
        descent = "sparse_kmeans" if problem.rows.are_sparse else "spherical_kmeans"
    return descent if problem.is_sum else f"chain({descent}, sa)"


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {
        "auto": Auto,
        "centers_or_labels": own_costs.CentersOrLabels,
        "peaks_or_mixture": PeaksOrMixture,
    }
