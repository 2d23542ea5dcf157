"""Local searches on finite differences: `local` for real variables, and `slp` for integers too."""

import contextlib
import math
from typing import TYPE_CHECKING, Any

import attrs

import swarmkit
from swarmkit import Run, Score, parameter
from swarmkit_local.optima import Optima
from swarmkit_local.outcomes import Stop, require_slopes

if TYPE_CHECKING:
    from swarmkit_local.descent import Descent

_MOST_BLIND_STARTS = 50  # that fail to beat a plateau
# In variables. SLSQP's steps cost their cube, and take seconds beyond the second number.
_MOST_FOR_SLSQP, _MOST_FOR_CONSTRAINED_SLSQP = 100, 1_500
_SPARE_GRADIENTS = 10  # on BBOB, SLSQP overtakes L-BFGS-B after one for each variable, and these


@attrs.define
class Multistart:
    descent: "Descent"
    optima: Optima
    plateau: Score = attrs.Factory(Score)  # the best start that had no slope
    blind_starts: int = 0


@attrs.frozen
class Local(swarmkit.Optimizer):
    """Descend from the start to a local optimum, by SciPy's SLSQP or L-BFGS-B.

    Kraft (1988), A software package for sequential quadratic programming; Byrd, Lu, Nocedal and Zhu
    (1995). Gradients are finite differences, evaluated as one batch. Their steps suit the noise and
    precision that it measures (Moré and Wild 2011); with too much noise it stops. Integers
    keep their starting values. The solver models each constraint, so the handler plays no part. A
    run pauses only between calls of the solver. Further starts end once all optima seem found
    (Boender and Rinnooy Kan 1987), or seem too many for the budget.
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
        f"by default SLSQP; unconstrained, L-BFGS-B above {_MOST_FOR_SLSQP} variables or on a "
        f"small budget; constrained, spectral SQP above {_MOST_FOR_CONSTRAINED_SLSQP:,}",
        choices=("auto", "slsqp", "lbfgsb", "spectral"),
    )
    iterations: int = parameter(
        300, "the most in one call of the solver", at_least=1, at_most=10**9
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        if problem.constrained and self.method == "lbfgsb":
            raise swarmkit.Unsuitable("cannot honour constraints with L-BFGS-B")
        if not problem.constrained and self.method == "spectral":
            raise swarmkit.Unsuitable("needs constraints for spectral SQP")
        return require_slopes(problem, super().choose_space(problem))

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return self.starts == 1

    def advance(self, run: Run[Multistart]) -> None:
        from swarmkit_local.descent import Descent, descend

        state = run.state or Multistart(Descent(self._first(run)), Optima.empty(run.space.size))
        run.state = state
        if run.space.points < math.inf:  # there is no real variable to move
            start = run.evaluate(state.descent.x[None]).member(0, run.space.kind)
            descent = Descent(start.x, best=start.score, is_over=True)
        else:
            method = self._method_for(run)
            descent = descend(run, state.descent, method, self.iterations, self.polishes)
        state.descent = descent
        if not descent.is_over:
            return
        state.optima.add(descent.x, run.space)
        if descent.is_flat:
            state.plateau = min(state.plateau, descent.best)
        if run.best_score == state.plateau:
            state.blind_starts += 1
            if state.blind_starts >= _MOST_BLIND_STARTS:
                run.finish("plateau")
        elif not run.starts and self._has_enough(run):  # a migrant is still to be descended from
            run.finish()
        state.descent = Descent(run.sample(1)[0], is_restart=True, is_exact=descent.is_exact)

    def receive(self, run: Run[Multistart], newcomer: swarmkit.Population) -> None:
        """Leave the present descent for a better point. A worse one is the next start."""
        migrant, state = newcomer.member(0, run.space.kind), run.state
        if state and migrant.score < state.descent.best:
            state.descent = attrs.evolve(state.descent, x=migrant.x, polishes=0)
        else:
            run.starts = [migrant.x]

    def _has_enough(self, run: Run[Multistart]) -> bool:
        optima = run.state.optima
        is_done = optima.seem_complete() or optima.seem_too_many(run.progress)
        return is_done or optima.descents >= self.starts

    def _first(self, run: Run[Multistart]) -> swarmkit.Floats:
        space = run.space
        x = space.initial(run.rng, 1)
        x += (1 - self.spread) * ((space.lower + space.upper) / 2 - x)
        return run.with_starts(space.repair(x))[0]

    def _method_for(self, run: Run[Multistart]) -> str:
        if self.method != "auto":
            return self.method
        size, left = run.space.size, run.share().evaluations
        if run.problem.constrained:
            return "spectral" if size > _MOST_FOR_CONSTRAINED_SLSQP else "slsqp"
        is_short = left is not None and run.spent + left < (size + _SPARE_GRADIENTS) * (size + 1)
        return "lbfgsb" if size > _MOST_FOR_SLSQP or is_short else "slsqp"


@attrs.frozen
class SequentialLinearProgramming(swarmkit.Optimizer):
    """Descend by mixed-integer linear programs, for integers under constraints.

    Griffith and Stewart (1961), in a trust region, with differences of one whole step as in Exler
    and Schittkowski (2007). Each iteration takes two evaluations a variable and one call of SciPy's
    `milp`. A linear problem is solved by the first. The handler plays no part.
    """

    modules = ("swarmkit_local.linear",)

    iterations: int = parameter(50, "the most linear programs", at_least=1, at_most=10_000)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        space = require_slopes(problem, super().choose_space(problem))
        swarmkit.require_memory(64 * space.size**2, "its differences", "use another optimizer")
        return space

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return True

    def advance(self, run: Run[None]) -> None:
        from swarmkit_local.linear import descend

        with contextlib.suppress(Stop):
            descend(run, run.sample(1)[0], self.iterations)
        run.finish()


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"local": Local, "slp": SequentialLinearProgramming}
