"""A local finish by gradients."""

import math
from typing import Any

import attrs

import swarmkit
from swarmkit import parameter

_MOST_BLIND_STARTS = 50
_MOST_FOR_SLSQP = 100  # variables; its steps cost their cube
_SPARE_GRADIENTS = 10  # SLSQP overtakes L-BFGS-B after about one for each variable, and these


@attrs.frozen
class Local(swarmkit.Optimizer):
    """Descend from the start to a local optimum, by SciPy's SLSQP or L-BFGS-B.

    Kraft (1988), A software package for sequential quadratic programming; Byrd, Lu, Nocedal and Zhu
    (1995). Gradients are finite differences inside the box, priced as one batch. Integers keep
    their starting values. The solver models each constraint, so the handler plays no part. A run
    pauses, to be saved or to call back, only between calls of the solver. Further starts end once
    all optima seem found (Boender and Rinnooy Kan 1987), or seem too many for the budget.
    """

    modules = ("swarmkit_local.descent",)

    starts: int = parameter(1, "the most descents; all but the first start at random", at_least=1)
    spread: float = parameter(
        1.0,
        "the middle share of each range where the first start falls, if none is given",
        at_least=0,
        at_most=1,
    )
    polishes: int = parameter(
        2, "further calls, by central differences, while they gain", at_least=0
    )
    method: str = parameter(
        "auto",
        f"by default SLSQP, or unconstrained L-BFGS-B above {_MOST_FOR_SLSQP} variables or on a "
        "small budget",
        choices=("auto", "slsqp", "lbfgsb"),
    )
    iterations: int = parameter(
        300, "the most in one call of the solver", at_least=1, at_most=10**9
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        if problem.constrained and not isinstance(problem, swarmkit.FunctionProblem):
            raise swarmkit.Unsuitable("honours only constraints that are functions of x")
        if problem.constrained and self.method == "lbfgsb":
            raise swarmkit.Unsuitable("cannot honour constraints with L-BFGS-B")
        space = super().choose_space(problem)
        if space.kind != problem.space.kind:
            raise swarmkit.Unsuitable("needs real variables, which have gradients")
        return space

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return self.starts == 1

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_local.census import Census
        from swarmkit_local.descent import Descent, descend

        descent, census = run.state or (Descent(self._first(run)), Census.empty(run.space.size))
        descent = descend(run, descent, self._method_for(run), self.iterations, self.polishes)
        if descent.over:
            census.add(descent.x, run.space)
            if run.incumbent is None or run.incumbent.value == math.inf:  # it began amid NaN
                if census.descents >= max(self.starts, _MOST_BLIND_STARTS):
                    run.finish()
            elif not run.starts and (  # a migrant is still to be descended from
                census.descents >= self.starts or census.is_conclusive(run.progress)
            ):
                run.finish()
            descent = Descent(run.sample(1)[0], scouting=True)
        run.state = descent, census

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        run.starts = [newcomer.x[0]]

    def _first(self, run: swarmkit.Run) -> swarmkit.Floats:
        space = run.space
        x = space.initial(run.rng, 1)
        x += (1 - self.spread) * ((space.lower + space.upper) / 2 - x)
        return run.with_starts(space.repair(x))[0]

    def _method_for(self, run: swarmkit.Run) -> str:
        size, left = run.space.size, run.share().evaluations
        hurried = left is not None and run.spent + left < (size + _SPARE_GRADIENTS) * (size + 1)
        suits = (size > _MOST_FOR_SLSQP or hurried) and not run.problem.constrained
        by_lbfgsb = suits if self.method == "auto" else self.method == "lbfgsb"
        return "L-BFGS-B" if by_lbfgsb else "SLSQP"


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"local": Local}
