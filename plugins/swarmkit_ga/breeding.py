"""The generation of a genetic algorithm: select, cross, mutate, evaluate and replace."""

from typing import NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Move,
    OperatorTable,
    Stream,
    below,
    cross,
    empty_moves,
    going,
    inlined,
    leaf,
    progress,
    propose,
    uniform,
    write_move,
)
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
from swarmkit.kernels.variation import skip

_MUTATION_SCALE = 0.1  # for a continuous space whose mutation has no length of its own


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
    space = run.space
    crossovers = run.cached("crossover", lambda: OperatorTable([space.crossover(crossover_index)]))
    mutations = run.cached("mutation", lambda: OperatorTable([space.mutation(mutation_index)]))
    move = run.cached("move", lambda: empty_moves(1, space.size)[0])
    offspring = Offspring.of(run.state)
    run.call(_breed, run.state, offspring, scheme, crossovers.entries, mutations.entries, move)


@leaf
def _breed(
    evaluator: Evaluator,
    parents: Pool,
    offspring: Offspring,
    scheme: Scheme,
    crossovers: Array,
    mutations: Array,
    move: Move,
) -> None:
    rng, children, order = evaluator.rng, offspring.children, offspring.ranking.order
    first_rate, last_rate = scheme.first_mutation_rate, scheme.last_mutation_rate
    while going(evaluator):
        select(evaluator, parents, offspring, scheme.by_roulette)
        for child in range(1, len(children.x), 2):
            if uniform(rng) < scheme.crossover_rate:
                cross(crossovers[0], rng, children.x[child - 1], children.x[child])
        rate = first_rate + progress(evaluator) * (last_rate - first_rate)
        _mutate(rng, children.x, rate, mutations, move)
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


@inlined
def _mutate(rng: Stream, x: Floats, rate: float, mutations: Array, move: Move) -> None:
    """Make a mutation at each variable of each row, with the probability `rate`."""
    mutation, place = mutations[0], skip(rng, rate)
    while place < x.size:
        row, at = divmod(place, x.shape[1])
        choice = below(rng, mutation.choices) if mutation.choices > 1 else 0
        propose(mutation, rng, x[row], at, choice, _MUTATION_SCALE, move)
        write_move(move, x[row])
        place += 1 + skip(rng, rate)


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
