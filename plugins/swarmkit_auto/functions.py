"""The recipe for a function on a box, and for any other problem that is not a clustering."""

import swarmkit


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    if problem.space.kind != "box":
        return "portfolio(ga, sa)"
    if not problem.constrained:
        return _chain(
            ("local(starts=1000)", 50),
            ("axes(sweeps=1)", 3),
            ("local", 1),
            ("cma_es", 45),
            ("local", 1),
        )
    if not isinstance(problem, swarmkit.FunctionProblem):
        return "de"
    return _chain(("local(starts=1000)", 20), ("de", 78), ("local", 2))


def _chain(*stages: tuple[str, float]) -> str:
    parts, shares = zip(*stages, strict=True)
    return f"chain({', '.join(parts)}, shares={list(shares)})"
