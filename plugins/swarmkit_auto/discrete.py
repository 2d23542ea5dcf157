"""The recipes for permutations, labels and other discrete spaces.

Effort is the number of evaluations for each variable.
"""

import attrs

import swarmkit
from swarmkit_auto import functions

# Chosen by trial on the problems of benchmarks/permutations.py and subsets.py, and on cuts,
# colourings, assignments to machines and knapsacks with several limits.
_FEWEST_VARIABLES = 13  # for whole numbers on a box to be taken as labels
_MOST_LABELS = 8  # likewise; more values than this are likely to be quantities
_ORDERED_EFFORT = 10  # for the methods that use the numbers' order, before annealing gets any
_POPULATION_EFFORT = 50  # with less, a population does not converge
_EVALUATIONS_PER_MEMBER = 250
_BATCH = 4  # moves that a Python function gets together, so that workers have work; 8 cost quality
_RUN_EFFORT = 100  # times the variables; beyond it, several runs of annealing do better than one
_MOST_RUNS = 10


def suits(problem: swarmkit.Problem) -> bool:
    """Whether the problem's space is discrete, or a box that is best searched as labels."""
    if not problem.space.continuous:
        return True
    labels = _labels(problem)
    return labels is not None and labels.size >= _FEWEST_VARIABLES and 1 < labels.k <= _MOST_LABELS


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    space = problem.space
    if isinstance(problem, swarmkit.problems.Tour) and not (
        problem.constrained or problem.maximize
    ):
        return "lin_kernighan"
    evaluations = budget.evaluations or problem.default_moves(space)
    is_python = isinstance(problem, swarmkit.FunctionProblem) and not problem.is_compiled
    batch = _BATCH if is_python else 1
    if (labels := _labels(problem)) is None:
        runs = min((budget.evaluations or 0) // (_RUN_EFFORT * space.size**2), _MOST_RUNS)
        if isinstance(problem, swarmkit.problems.Assignment) and not budget.evaluations:
            runs = _MOST_RUNS  # its moves are known to be cheap
        if runs < 2:
            return f"sa(batch={batch})"
        return f"restarts(sa(cooling=0.1, uphill=1, batch={batch}), count={runs})"
    anneal = f"sa(form='labels', uphill=0.02, batch={batch})"
    if space.continuous and labels.k > 2:  # the numbers may well have an order
        share = max(1 / 3, _ORDERED_EFFORT * space.size / evaluations)
        if share >= 1:
            return functions.recipe(problem, budget)
        own = attrs.evolve(budget, evaluations=budget.evaluations and round(share * evaluations))
        shares = f"[{share:.3g}, {1 - share:.3g}]"
        return f"chain({functions.recipe(problem, own)}, {anneal}, shares={shares})"
    if problem.constrained or labels.k > 2 or evaluations < _POPULATION_EFFORT * space.size:
        return anneal
    # A penalty inside the function traps a single chain, but not a population.
    members = min(max(evaluations // _EVALUATIONS_PER_MEMBER, 10), 200)
    return f"chain(ga(population={members}), {anneal}, shares=[2, 1])"


def _labels(problem: swarmkit.Problem) -> swarmkit.Labels | None:
    space = getattr(problem.encodings().get("labels"), "space", None)
    return space if isinstance(space, swarmkit.Labels) else None
