"""Genetic algorithms."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import Neighbourhood, Operator, Run, operator_parameter, parameter

_GENERATIONS = 200


@attrs.frozen
class Genetic(swarmkit.MultiSpaceOptimizer):
    """A genetic algorithm: parents are selected, crossed and mutated, and the best live on.

    Parents win binary tournaments, and the best of parents and children survive. The operators are
    the space's unless given: on a box, simulated binary crossover (Deb and Agrawal 1995), with its
    spread drawn from 512 quantiles, and polynomial mutation. In a discrete space, a child that
    equals a member is mutated again.

    On a clustering's labels the scheme is Murthy and Chowdhury's (1996): roulette on 1 / value,
    one-point crossover, mutations for each child that fall from ½ to 1 / n, and only the best
    parent is kept. Departure: a string with an empty cluster loses by the handler, and is not drawn
    again.
    """

    population: int | None = parameter(
        None, "members; by default 100, 30 on a permutation, 6 on a clustering's labels", at_least=2
    )
    selection: Any = operator_parameter("the operator that selects parents")
    crossover: Any = operator_parameter(
        "operators in place of the space's; a number is the crossover_rate",
        several=True,
        or_rate=True,
    )
    mutation: Any = operator_parameter(
        "operators in place of the space's; a number is the mutation_rate",
        several=True,
        or_rate=True,
    )
    repair: Any = operator_parameter("an operator that is applied to every candidate")
    crossover_rate: float | None = parameter(
        None,
        "the chance that a pair is crossed; by default 0.9, or 0.8 on a clustering's labels",
        at_least=0,
        at_most=1,
    )
    mutation_rate: float | None = parameter(
        None,
        "each variable's chance (1 / D); on a clustering's labels, each child's at the start (½)",
        at_least=0,
        at_most=1,
    )
    crossover_index: float = parameter(15, "η_c: more keeps children nearer parents", at_least=0)
    mutation_index: float = parameter(20, "η_m: more makes mutations smaller", at_least=0)

    def __attrs_post_init__(self) -> None:
        for name in "crossover", "mutation":
            if _is_rate(getattr(self, name)) and getattr(self, f"{name}_rate") is not None:
                raise ValueError(f"ga: give the rate as {name} or as {name}_rate, not as both")

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        space = super().choose_space(problem)
        crossovers, mutations = _operators(self.crossover), _operators(self.mutation)
        for role, operators in (
            ("selection", _operators(self.selection)),
            ("crossover", crossovers),
            ("neighbourhood", mutations + _operators(self.repair)),
        ):
            for operator in operators:  # it may refuse the role or the space
                getattr(operator, role)(space, np.random.default_rng(0))
        return space.require(*["steps"] * (not mutations), *["crossover"] * (not crossovers))

    def advance(self, run: Run) -> None:
        from swarmkit.kernels.breeding import Operators
        from swarmkit_ga.breeding import Scheme, breed

        space, crossing = run.space, (self.crossover, self.crossover_rate)
        if isinstance(run.problem, swarmkit.ClusteringProblem) and space.kind == "labels":
            count, selection, rate = 6, "roulette", _rate(self.mutation, self.mutation_rate, 0.5)
            rates = rate / space.size, min(rate, 1 / space.size) / space.size
            scheme = Scheme(True, False, _rate(*crossing, 0.8), *rates)
        else:
            count, selection = 30 if space.distinct else 100, "tournament"
            rate = _rate(self.mutation, self.mutation_rate, 1 / space.size)
            scheme = Scheme(False, not space.continuous, _rate(*crossing, 0.9), rate, rate)
        repair = run.cached(
            "repair", lambda: self.repair and self.repair.neighbourhood(space, run.rng)
        )
        _populate(run, self.population or count, repair)
        given = _operators(self.crossover), _operators(self.mutation)
        operators = Operators.of(run, self.crossover_index, self.mutation_index, *given)
        breed(run, scheme, self.selection or swarmkit.operator(selection), operators, repair)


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


def _is_rate(given: Any) -> bool:
    return isinstance(given, int | float)


def _rate(*candidates: Any) -> float:
    """The first of these that is a number."""
    return float(next(filter(_is_rate, candidates)))


def _operators(given: Any) -> tuple[Operator, ...]:
    return given if isinstance(given, tuple) else (given,) if isinstance(given, Operator) else ()


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"ga": Genetic, "kga": KGA, "gka": GKA}
