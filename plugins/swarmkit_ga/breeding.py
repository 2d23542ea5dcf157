"""Generations of the plain genetic algorithm, on a box and on labels."""

from typing import NamedTuple

import numpy as np

from swarmkit import Labels, Run
from swarmkit.kernels import Evaluator, Floats, Stream, going, leaf, progress, uniform
from swarmkit.kernels.selection import (
    Pool,
    Ranking,
    beats,
    copy,
    copy_member,
    fill_wheel,
    price,
    rank,
    roulette,
    survive,
    tournament,
)
from swarmkit.kernels.variation import (
    one_point_crossover,
    polynomial_mutation,
    relabel,
    sbx,
    sbx_blends,
)


class Nursery(NamedTuple):
    """Scratch space for a generation."""

    children: Pool
    ranking: Ranking
    wheel: Floats

    @staticmethod
    def of(parents: Pool) -> "Nursery":
        count, size = parents.x.shape
        return Nursery(Pool.empty(count, size), Ranking.empty(count), np.empty(count))


class RealOperators(NamedTuple):
    crossover: float
    blends: Floats
    mutation: float
    mutation_index: float
    lower: Floats
    upper: Floats


def breed_reals(
    run: Run, crossover: float, mutation: float, crossover_index: float, mutation_index: float
) -> None:
    """Breed on a box until the slice ends."""
    blends, space = sbx_blends(crossover_index), run.space
    operators = RealOperators(crossover, blends, mutation, mutation_index, space.lower, space.upper)
    run.call(_breed_reals, run.state, Nursery.of(run.state), operators)


@leaf
def _breed_reals(
    evaluator: Evaluator, parents: Pool, nursery: Nursery, operators: RealOperators
) -> None:
    crossover, blends, mutation, mutation_index, lower, upper = operators
    rng, children, order = evaluator.rng, nursery.children.x, nursery.ranking.order
    while going(evaluator):
        rank(evaluator, parents.values, parents.violations, nursery.ranking)
        for child in range(len(children)):
            copy(parents.x[tournament(rng, order, 2)], children[child])
        for child in range(1, len(children), 2):
            if uniform(rng) < crossover:
                sbx(rng, children[child - 1], children[child], blends, lower, upper)
        polynomial_mutation(rng, children, mutation, mutation_index, lower, upper)
        price(evaluator, nursery.children)
        survive(evaluator, parents, order, nursery.children)


def breed_labels(run: Run, crossover: float, mutation: float) -> None:
    """Breed strings of labels until the slice ends."""
    assert isinstance(run.space, Labels)
    run.call(_breed_labels, run.state, Nursery.of(run.state), crossover, mutation, run.space.k)


@leaf
def _breed_labels(
    evaluator: Evaluator, parents: Pool, nursery: Nursery, crossover: float, mutation: float, k: int
) -> None:
    rng, children = evaluator.rng, nursery.children.x
    last_rate = min(mutation, 1 / children.shape[1])
    while going(evaluator):
        rank(evaluator, parents.values, parents.violations, nursery.ranking)
        fill_wheel(parents, nursery.ranking.order, nursery.wheel)
        mate(rng, parents, nursery.wheel, crossover, nursery.children)
        rate = mutation + progress(evaluator) * (last_rate - mutation)
        for child in range(len(children)):
            if uniform(rng) < rate:
                relabel(rng, children[child], k, 0.0)
        price(evaluator, nursery.children)
        succeed(evaluator, parents, nursery.ranking.order[0], nursery.children)


@leaf
def mate(rng: Stream, parents: Pool, wheel: Floats, crossover: float, children: Pool) -> None:
    """Children by roulette and one-point crossover. Until priced, each has a parent's value."""
    for child in range(len(children.x)):
        copy_member(parents, roulette(rng, wheel), children, child)
    for child in range(1, len(children.x), 2):
        if uniform(rng) < crossover:
            one_point_crossover(rng, children.x[child - 1], children.x[child])


@leaf
def succeed(evaluator: Evaluator, parents: Pool, elite: int, children: Pool) -> None:
    """The children replace their parents, but the elite parent stays in place of the worst."""
    worst = 0
    for child in range(len(children.x)):
        if beats(evaluator, children, worst, children, child):
            worst = child
    copy_member(parents, elite, children, worst)
    for child in range(len(children.x)):
        copy_member(children, child, parents, child)
