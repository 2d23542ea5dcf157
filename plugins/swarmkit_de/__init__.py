"""Differential evolution."""

import math
from typing import Any

import attrs

import swarmkit
from swarmkit import parameter

_ASSUMED_EVALUATIONS = 100_000  # sizes the population where only the clock limits the run


@attrs.frozen
class DifferentialEvolution(swarmkit.Optimizer):
    """L-SHADE: differential evolution that adapts its rates while its population shrinks.

    Tanabe and Fukunaga (2014), Improving the search performance of SHADE using linear population
    size reduction. Departures: a small budget gets a smaller population; a population that has
    collapsed is drawn afresh for the rest of the budget; the crossover rate is never frozen at 0;
    gains are measured in violation until parent and trial are equally feasible.
    """

    population: int | None = parameter(
        None, "members at first; by default 18 a variable, or √evaluations if less", at_least=4
    )
    final: int = parameter(4, "members at the end of the budget", at_least=4)
    elite: float = parameter(0.11, "the best share, which leads the others", above=0, at_most=1)
    archive: float = parameter(2.6, "beaten parents kept for each member", at_least=0, at_most=100)
    memory: int = parameter(6, "successful pairs of rates remembered", at_least=1, at_most=10_000)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_de.shade import Shade, evolve

        if run.state is None:
            first = run.evaluate(run.sample(self._first_size(run)))
            run.state = Shade.of(first, self.archive, self.memory, run.progress)
        elif evolve(run, run.state, self.final, float(self.elite), float(self.archive)):
            run.state = None

    def members(self, run: swarmkit.Run) -> swarmkit.Population | None:
        return None if run.state is None else run.state.members()

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        if run.state is None:
            run.starts.append(newcomer.x[0])
        else:
            super().receive(run, newcomer)

    def _first_size(self, run: swarmkit.Run) -> int:
        evaluations = run.share().evaluations or _ASSUMED_EVALUATIONS
        affordable = max(8, math.isqrt(evaluations))
        return self.population or max(self.final, min(18 * run.space.size, affordable))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"de": DifferentialEvolution}
