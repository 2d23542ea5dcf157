"""The recipes for permutations, labels and other discrete spaces."""

import swarmkit

# Chosen by trial on the problems of benchmarks/permutations.py and subsets.py.
_FEWEST_VARIABLES = 13  # of 0 and 1 on a box; fewer have so few points that any search finds all
_MOVES_PER_PAIR = 250  # of variables; beyond this, several runs of annealing do better than one


def suits(problem: swarmkit.Problem) -> bool:
    """Whether the problem is best searched by the moves of a discrete space."""
    if not problem.space.continuous:
        return True
    return not problem.space_of().continuous and problem.space.size >= _FEWEST_VARIABLES


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    if isinstance(problem, swarmkit.problems.Tour) and not (
        problem.constrained or problem.maximize
    ):
        return "lin_kernighan"
    space = problem.space_of()
    if budget.seconds is not None and budget.evaluations is None:
        return "restarts(sa, count=3)" if space.size <= 100 else "sa"
    evaluations = budget.evaluations or problem.default_moves(space)
    runs = evaluations // (_MOVES_PER_PAIR * space.size**2)
    return "sa" if runs < 2 or not budget.limited else f"restarts(sa, count={min(runs, 10)})"
