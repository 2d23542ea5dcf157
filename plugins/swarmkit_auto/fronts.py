"""The recipe for several objectives.

To reach a front is harder than to spread along it, and a search for one value does that best. So
part of the budget goes to subproblems, and SMS-EMOA spreads what they find. With constraints
SMS-EMOA goes first, since a descent stays in the feasible region where it began. The shares are
fitted on the problems that benchmarks/pareto_fronts.py calls tuned.
"""

import swarmkit

_AMPLE_EFFORT = 2_000  # evaluations for each variable, assumed where the budget is not known
_LEAST_EFFORT = 20  # with less, a subproblem's search gains nothing
_MOST_FOR_SLSQP = 100  # variables


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    space = problem.space_of()
    effort = budget.evaluations / space.size if budget.evaluations else _AMPLE_EFFORT
    if effort < _LEAST_EFFORT:
        return "sms_emoa"
    if not space.continuous or space.integral.all():
        corners = f"decompose(auto, subproblems={problem.objectives + 1})"
        return f"chain({corners}, sms_emoa)"
    if problem.constrained:
        if not isinstance(problem, swarmkit.FunctionProblem) or space.size > _MOST_FOR_SLSQP:
            return "sms_emoa"
        descents = f"decompose(local(polishes=0), subproblems={int(min(2 + effort / 40, 50))})"
        return f"chain(sms_emoa, {descents}, shares=[3, 1])"
    points = int(min(max(effort / 4, 60), 200))
    descent = f"chain(cma_es, axes(points={points}), shares=[1, 1])"
    return f"chain(decompose({descent}, subproblems=1), sms_emoa)"
