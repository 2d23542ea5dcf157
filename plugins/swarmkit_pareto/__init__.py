"""Evolutionary searches for Pareto fronts."""

import math
from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import Population, Run, parameter


class _ForFronts(swarmkit.Optimizer):
    spaces: ClassVar[tuple[str, ...]] = ()
    single_objective: ClassVar[bool] = False
    multi_objective: ClassVar[bool] = True

    def recommend(self, run: Run) -> swarmkit.Floats:
        members = self.members(run)
        return run.best(members, len(members)).x if members else super().recommend(run)


@attrs.frozen
class NSGA2(_ForFronts, swarmkit.GeneticOptimizer):
    """NSGA-II: the best fronts of parents and children survive, and of the last the least crowded.

    Deb, Pratap, Agarwal and Meyarivan (2002), A fast and elitist multiobjective genetic algorithm.
    """

    modules = ("swarmkit_pareto.nsga2",)

    population: int = parameter(100, "members", at_least=2, at_most=20_000)
    crossover_index: float = parameter(20, "η_c: more keeps children nearer parents", at_least=0)

    def advance(self, run: Run) -> None:
        from swarmkit_pareto.nsga2 import Generation, evolve

        if run.state is None:
            run.state = Generation.of(_first_population(run, self.population))
        evolve(run, self.operators(run), *self.rates(0.9, 1 / run.space.size))


@attrs.frozen
class NSGA3(_ForFronts, swarmkit.GeneticOptimizer):
    """NSGA-III, for many objectives: survivors are spread over evenly spaced directions.

    Deb and Jain (2014), and Jain and Deb (2014) for constraints. Departure: objectives are scaled
    by the extent of the first front, without its outliers, and not by a hyperplane's intercepts.
    """

    modules = ("swarmkit_pareto.nsga3",)

    population: int = parameter(100, "members", at_least=2, at_most=20_000)
    crossover_rate: float | None = parameter(
        None, "the chance that a pair is crossed; by default 1", at_least=0, at_most=1
    )
    crossover_index: float = parameter(30, "η_c: more keeps children nearer parents", at_least=0)

    def advance(self, run: Run[Population]) -> None:
        from swarmkit_pareto.nsga3 import next_generation

        if run.state is None:
            run.state = _first_population(run, self.population)
        else:
            rates = self.rates(1.0, 1 / run.space.size)
            run.state = next_generation(run, self.operators(run), *rates)


@attrs.frozen
class SMSEMOA(_ForFronts):
    """SMS-EMOA: of the last front, those that add least to the hypervolume are dropped.

    Beume, Naujoks and Emmerich (2007). Departures: children come in batches. The population grows
    from a fifth of its size, since a small one converges sooner. Beside the space's crossover and
    mutation, reals get differential steps, interpolation and steps in one variable, each as often
    as it has lately succeeded. Some infeasible members are kept too. Beyond four objectives,
    survivors are spread by the distance of IGD+.
    """

    modules = ("swarmkit_pareto.sms_emoa",)

    population: int = parameter(100, "members at the end", at_least=2, at_most=5_000)
    offspring: int = parameter(20, "children a generation", at_least=1, at_most=5_000)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        return super().choose_space(problem).require("steps", "crossover")

    def advance(self, run: Run) -> None:
        from swarmkit_pareto.sms_emoa import Search, next_generation

        if run.state is None:
            run.state = Search.of(run, _first_population(run, (self.population + 1) // 2))
        else:
            size = math.ceil(self.population * (0.2 + 0.8 * run.progress))
            next_generation(run, self.offspring, max(size, 2))


def _first_population(run: Run, count: int) -> Population:
    """The front that the run was handed, if any, and random members for the rest."""
    if run.incumbent is None:
        return run.evaluate(run.sample(count))
    handed, run.starts = run.best(run.incumbent.as_population(), count), []
    return handed + run.evaluate(run.sample(count - len(handed)))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"nsga2": NSGA2, "nsga3": NSGA3, "sms_emoa": SMSEMOA}
