"""The artificial bee colony. `colony.py` has its phases."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Floats, Population, Run, parameter

# Karaboga and Basturk's colony, and Karaboga and Akay's under constraints.
_BEES, _CONSTRAINED_BEES = 40, 80
_CONSTRAINED_MODIFICATION_RATE = 0.8


@attrs.frozen
class BeeColony(swarmkit.Optimizer):
    """The artificial bee colony: bees improve food sources by steps along their differences.

    Zhang, Ouyang and Ning (2010), An artificial bee colony approach for clustering; Karaboga and
    Basturk (2007). Under constraints it follows Karaboga and Akay (2011), with one step factor
    for a whole candidate. Departures: bees fly in rounds that visit a source at most once, so that
    a round can be evaluated in parallel; clustering starts from rows of the data.
    """

    colony: int | None = parameter(
        None, "bees, two for each food source; by default 40, or 80 under constraints", at_least=4
    )
    limit: int | None = parameter(
        None, "failures before a source is abandoned; by default sources × variables", at_least=1
    )
    modification: float | None = parameter(
        None,
        "MR, the chance that each further variable changes; by default 0, or 0.8 under constraints",
        at_least=0,
        at_most=1,
    )
    start: str = parameter("rows", "where new centres lie", choices=("rows", "uniform"))

    def advance(self, run: Run) -> None:
        from swarmkit_abc.colony import Colony, Settings, forage

        # The constrained variant moves many variables at once, which only some spaces call for.
        constrained = run.problem.constrained and bool(run.space.constrained_steps())
        count = (self.colony or (_CONSTRAINED_BEES if constrained else _BEES)) // 2
        if run.state is None:
            run.state = Colony.of(run.evaluate(self._random_sources(run, count)))
        rate = _CONSTRAINED_MODIFICATION_RATE * constrained
        settings = Settings(
            limit=self.limit or count * run.space.size,
            modification_rate=float(rate if self.modification is None else self.modification),
            scout_period=count * run.space.size if constrained else 1,
            constrained=constrained,
        )
        if forage(run, settings):
            run.state = run.state.with_random_sources(self._random_sources(run, count))

    def replace(self, run: Run, index: int, newcomer: Population) -> None:
        super().replace(run, index, newcomer)
        run.state.failures[index] = 0

    def _random_sources(self, run: Run, count: int) -> Floats:
        if self.start == "uniform":
            return run.with_starts(run.space.sample(run.rng, count))
        return run.sample(count)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"abc": BeeColony}
