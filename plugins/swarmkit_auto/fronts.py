"""The recipe for several objectives.

To reach a front is harder than to spread along it, and a search for one value does that best. So
part of the budget goes to subproblems, and SMS-EMOA spreads what they find. With constraints
SMS-EMOA goes first, since a descent stays in the feasible region where it began. The shares are
fitted on the problems that benchmarks/pareto_fronts.py calls tuned.
"""

import math

import swarmkit

_AMPLE_EFFORT = 2_000  # evaluations for each variable, assumed where the budget is not known
_LEAST_EFFORT, _LEAST_EVALUATIONS = 20, 600  # with less, a global subproblem gains nothing
_MOST_FOR_SLSQP = 100  # variables


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    space = problem.space_of()
    evaluations = budget.evaluations or _AMPLE_EFFORT * space.size
    effort, members = evaluations / space.size, min(max(2 * math.isqrt(evaluations), 20), 100)
    spread = f"sms_emoa(population={members}, offspring={members // 5})"
    has_reals = space.continuous and not space.integral.all()
    if problem.constrained and has_reals:
        is_modelled = (
            isinstance(problem, swarmkit.FunctionProblem) and space.size <= _MOST_FOR_SLSQP
        )
        if effort < _LEAST_EFFORT or not is_modelled or problem.noisy:
            return spread
        descents = f"decompose(local(polishes=0), subproblems={int(min(2 + effort / 40, 50))})"
        return f"chain({spread}, {descents}, shares=[3, 1])"
    if effort < _LEAST_EFFORT or evaluations < _LEAST_EVALUATIONS:
        return spread
    if not has_reals:
        return f"chain(decompose(auto, subproblems={problem.objectives + 1}), {spread})"
    points = int(min(max(effort / 4, 60), 200))
    descent = f"chain(cma_es, axes(points={points}), shares=[1, 1])"
    return f"chain(decompose({descent}, subproblems=1), {spread})"
