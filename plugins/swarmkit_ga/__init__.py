"""Genetic algorithms."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import Run, parameter

_GENERATIONS = 200


@attrs.frozen
class Genetic(swarmkit.MultiSpaceOptimizer):
    """A genetic algorithm: parents are selected, crossed and mutated, and the best live on.

    The crossover and the mutation are the space's. On a box they are simulated binary crossover
    (Deb and Agrawal 1995), with its spread drawn from 512 quantiles, and polynomial mutation;
    parents win binary tournaments, and the best of parents and children survive. Elsewhere the
    scheme is Murthy and Chowdhury's (1996): roulette on 1 / value, mutations for each child that
    fall from ½ to 1 / n, and only the best parent is kept; labels are crossed at one point.
    Departure: a string with an empty cluster loses by the handler, and is not drawn again.
    """

    population: int | None = parameter(
        None, "members; by default 100 on a box and 6 elsewhere", at_least=2
    )
    crossover: float | None = parameter(
        None,
        "the chance that a pair is crossed; by default 0.9 on a box and 0.8 elsewhere",
        at_least=0,
        at_most=1,
    )
    mutation: float | None = parameter(
        None,
        "on a box, each variable's chance (1 / D); elsewhere, each child's at the start (½)",
        at_least=0,
        at_most=1,
    )
    crossover_index: float = parameter(15, "η_c: more keeps children nearer parents", at_least=0)
    mutation_index: float = parameter(20, "η_m: more makes mutations smaller", at_least=0)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        return super().choose_space(problem).require("steps", "crossover")

    def advance(self, run: Run) -> None:
        from swarmkit_ga.breeding import Scheme, breed

        size = run.space.size
        if run.space.continuous:
            count, rate = 100, _given(self.mutation, 1 / size)
            scheme = Scheme(False, False, _given(self.crossover, 0.9), rate, rate)
        else:
            count, rate = 6, _given(self.mutation, 0.5)
            rates = rate / size, min(rate, 1 / size) / size
            scheme = Scheme(True, True, _given(self.crossover, 0.8), *rates)
        _populate(run, self.population or count)
        breed(run, scheme, float(self.crossover_index), float(self.mutation_index))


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


def _populate(run: Run, count: int) -> None:
    from swarmkit.kernels.selection import Pool

    if run.state is None:
        run.state = Pool.of(run.evaluate(run.sample(count)))


def _given(rate: float | None, default: float) -> float:
    return default if rate is None else float(rate)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"ga": Genetic, "kga": KGA, "gka": GKA}
