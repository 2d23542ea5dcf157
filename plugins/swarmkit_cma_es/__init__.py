"""The covariance matrix adaptation evolution strategy."""

from typing import Any

import attrs

import swarmkit
from swarmkit import parameter

_MOST_FOR_FULL = 100  # variables


@attrs.frozen
class CmaEs(swarmkit.Optimizer):
    """Active CMA-ES with restarts: a Gaussian that learns the shape of the landscape.

    Hansen (2016), The CMA evolution strategy: a tutorial; the diagonal form is Ros and Hansen's
    (2008). Departures: C is factored by Cholesky's method (Krause, Arbonès and Igel 2016); samples
    are folded into the box; an integer's deviation stays above 0.2. A restart has a larger
    population, as in Auger and Hansen (2005), but sets out from the best point, at the scale where
    the last attempt chose its basin, and widens only after failures. The population shrinks in a
    smooth basin and at the end of the budget.
    """

    population: int | None = parameter(
        None,
        "samples a generation at first; by default 4 + 3 ln(variables), tripled on a large budget",
        at_least=4,
    )
    step: float = parameter(0.15, "the widest deviation, as a share of a range", above=0, at_most=1)
    growth: float = parameter(3.0, "of the population at a restart", at_least=1, at_most=100)
    restarts: int | None = parameter(None, "the most; by default until the budget ends", at_least=0)
    diagonal: bool | None = parameter(
        None, f"learn no correlations; by default above {_MOST_FOR_FULL} variables"
    )

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_cma_es.attempt import Attempt
        from swarmkit_cma_es.restarts import first_plan, next_plan

        if run.state is None:
            run.evaluate(run.sample(1))
            plan = first_plan(run, self.population, self.step)
        elif not (ending := run.state.advance(run)):
            return
        elif run.state.plan.number == self.restarts:
            run.finish()
            return
        else:
            plan = next_plan(run, run.state, ending, self.step, self.growth)
        diagonal = run.space.size > _MOST_FOR_FULL if self.diagonal is None else self.diagonal
        run.state = Attempt.of(run, plan, diagonal)

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        if run.state is not None:
            run.state.move_to(run, newcomer)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"cma_es": CmaEs}
