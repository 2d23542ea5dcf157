"""The artificial bee colony."""

from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import parameter


@attrs.frozen
class BeeColony(swarmkit.Optimizer):
    """The artificial bee colony: bees improve food sources by steps along their differences.

    Zhang, Ouyang and Ning (2010), An artificial bee colony approach for clustering; Karaboga and
    Basturk (2007). Under constraints it follows Karaboga and Akay (2011), with one step factor
    for a whole candidate. Departures: bees fly in rounds that visit a source at most once, so that
    a round can be priced in parallel; clustering starts from rows of the data.
    """

    colony: int | None = parameter(
        None, "bees, two for each food source; by default 40, or 80 under constraints", at_least=4
    )
    limit: int | None = parameter(
        None, "failures before a source is abandoned; by default sources × variables", at_least=1
    )
    modification: float | None = parameter(
        None,
        "the chance that each further variable changes; by default 0, or 0.8 under constraints",
        at_least=0,
        at_most=1,
    )
    start: str = parameter("rows", "where new centres lie", choices=("rows", "uniform"))

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_abc.colony import Colony, Habits, forage

        problem, space = run.problem, run.space
        clustering = isinstance(problem, swarmkit.ClusteringProblem)
        constrained = problem.constrained and not clustering
        if run.state is None:
            count = (self.colony or (80 if constrained else 40)) // 2
            first = run.evaluate(self._new_sources(run, count))
            run.state = Colony(
                first.x,
                first.values,
                first.violations,
                np.zeros(count, np.int64),
                np.zeros(1, np.int64),
            )
        sources = len(run.state.x)
        habits = Habits(
            limit=self.limit or sources * space.size,
            modification=float(
                0.8 * constrained if self.modification is None else self.modification
            ),
            scout_period=sources * space.size if constrained else 1,
            constrained=constrained,
        )
        abandoned = forage(run, run.state, habits)
        if abandoned >= 0:
            self.replace(run, abandoned, run.evaluate(self._new_sources(run, 1)))

    def replace(self, run: swarmkit.Run, index: int, newcomer: swarmkit.Population) -> None:
        super().replace(run, index, newcomer)
        run.state.failures[index] = 0

    def _new_sources(self, run: swarmkit.Run, count: int) -> swarmkit.Floats:
        if self.start == "uniform":
            return run.with_starts(run.space.sample(run.rng, count))
        return run.sample(count)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"abc": BeeColony}
