"""The recipe for a function, and for any other problem that is not a clustering.

Cheap specialists go first and stop by themselves where they do not suit, which leaves the budget
to the general searches. A stage is a recipe and the most that it may take of what is then left.
Effort is the number of evaluations for each variable.
"""

import swarmkit

Stage = tuple[str, float]

_AMPLE_EFFORT = 10_000  # enough for two population searches; assumed where it is not known
_SWEEP_EFFORT = 20  # with less, a sweep ends before it has made its moves
_MOST_FOR_SLSQP = 1_500  # variables; beyond, one of its steps would hold the run up for seconds
_FEW_VARIABLES = 20  # beyond this, further local starts seldom find a better basin


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    space = problem.space
    free = space.lower < space.upper
    variables, reals = int(free.sum()), int((free & ~space.integral).sum())
    effort = budget.evaluations / max(variables, 1) if budget.evaluations else _AMPLE_EFFORT
    suits_slsqp = isinstance(problem, swarmkit.FunctionProblem) and 0 < reals <= _MOST_FOR_SLSQP
    if problem.constrained and not suits_slsqp:
        return "de"
    if not reals:
        return _chain([_sweep(effort, 12), ("de", 1.0)]) if effort >= _SWEEP_EFFORT else "de"
    if effort <= 1 and not problem.constrained:  # no gradient: `local` only prices its start
        return _chain([("local(spread=0.1)", 1e-4), ("cma_es(step=0.05)", 1.0)])
    if problem.constrained:
        stages = _constrained(effort, reals < variables)
    elif reals < variables:
        stages = [_sweep(effort, 12), ("local(polishes=0)", 0.15), ("de", 0.95)]
    else:
        stages = _continuous(effort, variables)
    # The last stage polishes what has no gradient, with whatever `local` does not need.
    finish = [("local", 0.9), ("cma_es(step=0.001)", 1.0)] if budget.limited else [("local", 1.0)]
    return _chain(stages + finish)


def _continuous(effort: float, variables: int) -> list[Stage]:
    first = f"local(spread=0.1, polishes={int(effort >= 1000)})"
    return [
        (first, min(0.95, max(0.15, 250 / effort))),
        _sweep(effort, 200, most=min(0.6, max(0.25, 120 / effort))),
        ("local(starts=1000, polishes=0)", 0.55 if variables <= _FEW_VARIABLES else 0.1),
        *([("de", 0.4)] if effort >= _AMPLE_EFFORT else []),
        ("cma_es", 0.98),
    ]


def _constrained(effort: float, has_integers: bool) -> list[Stage]:
    share = 0.1 if has_integers else min(0.95, max(0.2, 500 / effort))
    return [("local(starts=50)", share), ("de", 0.95)]


def _sweep(effort: float, points: int, most: float = 0.25) -> Stage:
    return f"axes(points={points}, sweeps=1)", min(most, max(0.01, 1.25 * points / effort))


def _chain(stages: list[Stage]) -> str:
    left, shares = 100.0, []
    for _, share in stages:
        shares.append(float(f"{left * share:.2g}"))
        left *= 1 - share
    return f"chain({', '.join(part for part, _ in stages)}, shares={shares})"
