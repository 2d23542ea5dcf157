"""The generation of a genetic algorithm: select, cross, mutate, evaluate and replace."""

from typing import NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import Evaluator, Floats, going, leaf, progress
from swarmkit.kernels.breeding import Operators, vary
from swarmkit.kernels.selection import (
    Pool,
    Ranking,
    beats,
    copy_member,
    fill_wheel,
    price,
    rank,
    roulette,
    survive,
    tournament,
)


class Scheme(NamedTuple):
    """Rates of mutation are for each variable, at the start and at the end of the run."""

    by_roulette: bool  # and not by binary tournaments
    generational: bool  # children replace all but the best parent, not just worse ones
    crossover_rate: float
    first_mutation_rate: float
    last_mutation_rate: float


class Offspring(NamedTuple):
    """Scratch space for a generation."""

    children: Pool
    ranking: Ranking
    wheel: Floats

    @staticmethod
    def of(parents: Pool) -> "Offspring":
        count, size = parents.x.shape
        return Offspring(Pool.empty(count, size), Ranking.empty(count), np.empty(count))


def breed(run: Run[Pool], scheme: Scheme, crossover_index: float, mutation_index: float) -> None:
    """Breed until the run must pause."""
    operators = Operators.of(run, crossover_index, mutation_index)
    run.call(_breed, run.state, Offspring.of(run.state), scheme, operators)


@leaf
def _breed(
    evaluator: Evaluator, parents: Pool, offspring: Offspring, scheme: Scheme, operators: Operators
) -> None:
    rng, children, order = evaluator.rng, offspring.children, offspring.ranking.order
    first_rate, last_rate = scheme.first_mutation_rate, scheme.last_mutation_rate
    while going(evaluator):
        select(evaluator, parents, offspring, scheme.by_roulette)
        rate = first_rate + progress(evaluator) * (last_rate - first_rate)
        vary(rng, children.x, operators, scheme.crossover_rate, rate)
        price(evaluator, children)
        if scheme.generational:
            replace_all_but_elite(evaluator, parents, order[0], children)
        else:
            survive(evaluator, parents, order, children)


@leaf
def select(evaluator: Evaluator, parents: Pool, offspring: Offspring, by_roulette: bool) -> None:
    """Rank the parents, and make each child a copy of one, with its value."""
    rng, (children, ranking, wheel) = evaluator.rng, offspring
    rank(evaluator, parents.values, parents.violations, ranking)
    if by_roulette:
        fill_wheel(parents, ranking.order, wheel)
    for child in range(len(children.x)):
        parent = roulette(rng, wheel) if by_roulette else tournament(rng, ranking.order, 2)
        copy_member(parents, parent, children, child)


@leaf
def replace_all_but_elite(evaluator: Evaluator, parents: Pool, elite: int, children: Pool) -> None:
    """The children replace their parents, but the elite parent stays in place of the worst."""
    worst = 0
    for child in range(len(children.x)):
        if beats(evaluator, children, worst, children, child):
            worst = child
    copy_member(parents, elite, children, worst)
    for child in range(len(children.x)):
        copy_member(children, child, parents, child)
