"""Genetic algorithms."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import Neighbourhood, Run, operator_parameter, parameter

_GENERATIONS = 200


@attrs.frozen
class Genetic(swarmkit.GeneticOptimizer):
    """A genetic algorithm: parents are selected, crossed and mutated, and the best live on.

    Parents win binary tournaments, and the best of parents and children survive. The operators are
    the space's unless given: on a box, simulated binary crossover (Deb and Agrawal 1995), with its
    spread drawn from 512 quantiles, and polynomial mutation. In a discrete space, a child that
    equals a member is mutated again. The population is 100, or 30 on a permutation.

    On a clustering's labels the scheme is Murthy and Chowdhury's (1996): 6 members, roulette on
    1 / value, one-point crossover at a rate of 0.8, mutations for each child that fall from
    `mutation_rate` (½) to 1 / n, and only the best parent is kept. Departure: a string with an
    empty cluster loses by the handler, and is not drawn again.
    """

    selection: Any = operator_parameter("the operator that selects parents")
    repair: Any = operator_parameter("an operator that is applied to every candidate")

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        space, rng = super().choose_space(problem), np.random.default_rng(0)
        if self.selection:  # either may refuse its role or the space
            self.selection.selection(space, rng)
        if self.repair:
            self.repair.neighbourhood(space, rng)
        return space

    def advance(self, run: Run) -> None:
        from swarmkit_ga.breeding import Scheme, breed

        space = run.space
        if isinstance(run.problem, swarmkit.ClusteringProblem) and space.kind == "labels":
            count, selection, (crossover, mutation) = 6, "roulette", self.rates(0.8, 0.5)
            first, last = mutation / space.size, min(mutation, 1 / space.size) / space.size
            scheme = Scheme(True, False, crossover, first, last)
        else:
            count, selection = 30 if space.distinct else 100, "tournament"
            crossover, mutation = self.rates(0.9, 1 / space.size)
            scheme = Scheme(False, not space.continuous, crossover, mutation, mutation)
        repair = run.cached(
            "repair", lambda: self.repair and self.repair.neighbourhood(space, run.rng)
        )
        _populate(run, self.population or count, repair)
        selecting = self.selection or swarmkit.operator(selection)
        breed(run, scheme, selecting, self.operators(run), repair)


class _WithKMeans(swarmkit.Optimizer):
    """A child costs two evaluations: a k-means pass, which ignores constraints, and its cost."""

    honours_constraints: ClassVar[bool] = False
    population: int

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        swarmkit.ClusteringProblem.require(problem)
        return super().choose_space(problem)

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> int:
        return min(problem.default_evaluations(space), 2 * _GENERATIONS * self.population)


@attrs.frozen
class KGA(_WithKMeans):
    """A genetic algorithm on centres, in which every child takes one k-means pass.

    Bandyopadhyay and Maulik (2002), An evolutionary technique based on K-means algorithm for
    optimal clustering. Departures: fitness is 1 / the run's objective, an empty cluster takes the
    row farthest from its centre, and with no limit it stops after 200 generations.
    """

    population: int = parameter(50, "members", at_least=2)
    crossover: float = parameter(0.8, "the chance that a pair is crossed", at_least=0, at_most=1)
    mutation: float = parameter(0.001, "the chance that a child mutates", at_least=0, at_most=1)

    def advance(self, run: Run) -> None:
        from swarmkit_ga.with_kmeans import breed_kga

        _populate(run, self.population)
        breed_kga(run, float(self.crossover), float(self.mutation))


@attrs.frozen
class GKA(_WithKMeans):
    """The genetic k-means algorithm: on labels, with one k-means pass in place of crossover.

    Krishna and Murty (1999), Genetic K-means algorithm. Departure: an empty cluster takes the row
    farthest from its centre.
    """

    spaces: ClassVar[tuple[str, ...]] = ("labels",)

    population: int = parameter(50, "members", at_least=2)
    mutation: float = parameter(0.05, "the chance that a label is redrawn", at_least=0, at_most=1)

    def advance(self, run: Run) -> None:
        from swarmkit_ga.with_kmeans import breed_gka

        _populate(run, self.population)
        breed_gka(run, float(self.mutation))


def _populate(run: Run, count: int, repair: Neighbourhood | None = None) -> None:
    from swarmkit.kernels.repair import repaired
    from swarmkit.kernels.selection import Pool

    if run.state is None:
        run.state = Pool.of(run.evaluate(repaired(run.sample(count), repair, run.rng)))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"ga": Genetic, "kga": KGA, "gka": GKA}
