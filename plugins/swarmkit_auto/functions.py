"""The recipe for a function, and for any other problem that is not a clustering.

Cheap specialists go first and stop by themselves where they do not suit, which leaves the budget
to the general searches. A stage is a recipe and the most that it may take of what is then left.
"""

import swarmkit

Stage = tuple[str, float]

_USUAL_EFFORT = 10_000  # evaluations a variable, assumed where their number is not limited
_AMPLE_EFFORT = 10_000  # enough for two population searches
_FEW_VARIABLES = 20  # beyond this, further local starts seldom find a better basin
_FINISH: Stage = "local", 1.0


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    space = problem.space
    if space.kind == "labels":
        return "portfolio(ga, sa)"
    free = space.lower < space.upper
    variables, reals = max(1, int(free.sum())), int((free & ~space.integral).sum())
    effort = budget.evaluations / variables if budget.evaluations else _USUAL_EFFORT
    if not problem.constrained:
        if reals < variables:
            return _chain(_with_integers(effort, reals > 0))
        return _chain(_continuous(effort, variables))
    if reals and isinstance(problem, swarmkit.FunctionProblem):
        return _chain(_constrained(effort, reals < variables))
    return "de"


def _continuous(effort: float, variables: int) -> list[Stage]:
    first = "local(spread=0.1)" if effort < 1000 else "local(spread=0.1, polishes=1)"
    return [
        (first, min(0.95, max(0.15, 250 / effort))),
        _sweep(effort),
        ("local(starts=1000, polishes=0)", 0.55 if variables <= _FEW_VARIABLES else 0.2),
        *([("de", 0.4)] if effort >= _AMPLE_EFFORT else []),
        ("cma_es", 0.98),
        _FINISH,
    ]


def _with_integers(effort: float, has_reals: bool) -> list[Stage]:
    return [_sweep(effort), ("de", 0.5), ("cma_es", 0.95), _FINISH]


def _constrained(effort: float, has_integers: bool) -> list[Stage]:
    share = 0.1 if has_integers else min(0.95, max(0.2, 500 / effort))
    return [("local(starts=1000)", share), ("de", 0.95), _FINISH]


def _sweep(effort: float) -> Stage:
    return "axes(sweeps=1)", min(0.25, max(0.01, 250 / effort))


def _chain(stages: list[Stage]) -> str:
    left, shares = 100.0, []
    for _, share in stages:
        shares.append(float(f"{left * share:.2g}"))
        left *= 1 - share
    return f"chain({', '.join(part for part, _ in stages)}, shares={shares})"
