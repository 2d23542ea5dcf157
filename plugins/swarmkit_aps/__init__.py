"""The aggregation pheromone system."""

from typing import Any

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class AggregationPheromone(swarmkit.Optimizer):
    """The aggregation pheromone system: a sampling density that follows the best points.

    Tsutsui (2004), Ant colony optimisation for continuous domains with aggregation pheromones
    metaphor. Departures: the defaults α = 6, β = 0.7 and ρ = 0.2 converge much sooner than the
    usually quoted 4, 0.6 and 0.92; a layer is dropped once it has faded to a thousandth, or after
    200 cycles; a share of each layer's covariance is its diagonal, so that it has full rank for any
    D; and the first sets of centres are put in matching order.
    """

    population: int = parameter(100, "m, the points of a cycle", at_least=2)
    pressure: float = parameter(6, "α: pheromone grows as this power of rank", at_least=0)
    spread: float = parameter(0.7, "β, the width of a point's pheromone", above=0)
    persistence: float = parameter(0.2, "ρ, the share that outlasts a cycle", at_least=0, below=1)
    elite: float = parameter(0.1, "the share of points that may live on", at_least=0, at_most=1)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_aps.layers import Emission, initial_state, run_cycles

        if run.state is None:
            run.state = initial_state(run, self.population, self.persistence)
        emission = Emission.of(self.population, self.pressure, self.spread, self.persistence)
        run_cycles(run, emission, round(self.elite * self.population))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"aps": AggregationPheromone}
