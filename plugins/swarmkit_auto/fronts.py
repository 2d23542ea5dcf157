"""The recipe for several objectives."""

import swarmkit


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    return "nsga2" if problem.objectives <= 3 else "nsga3"
