"""The generation of a genetic algorithm: select, cross, mutate, repair, evaluate and replace."""

from typing import NamedTuple

import numpy as np

from swarmkit import Neighbourhood, Operator, Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    OperatorTable,
    Stream,
    below,
    going,
    inlined,
    leaf,
    progress,
    select_parents,
)
from swarmkit.kernels.breeding import Operators, mutate, vary
from swarmkit.kernels.repair import repair_rows
from swarmkit.kernels.selection import Pool, Ranking, beats, copy_member, price, rank, survive

_MOST_MUTATIONS = 8  # of a duplicate, since a small space may have nothing new nearby


class Scheme(NamedTuple):
    """Rates of mutation are for each variable, at the start and at the end of the run."""

    generational: bool  # children replace all but the best parent, not just worse ones
    avoids_duplicates: bool
    crossover_rate: float
    first_mutation_rate: float
    last_mutation_rate: float


class Offspring(NamedTuple):
    """The selection of parents, and scratch space for a generation."""

    selections: Array
    children: Pool
    ranking: Ranking
    chosen: Integers
    hashes: Integers  # of the parents, and then of the children

    @staticmethod
    def of(run: Run[Pool], selection: Operator) -> "Offspring":
        table = run.cached(
            "selection", lambda: OperatorTable([selection.selection(run.space, run.rng)])
        )
        count, size = run.state.x.shape
        indices = np.empty(count, np.int64), np.empty(2 * count, np.int64)
        return Offspring(table.entries, Pool.empty(count, size), Ranking.empty(count), *indices)


def breed(
    run: Run[Pool],
    scheme: Scheme,
    selection: Operator,
    operators: Operators,
    repair: Neighbourhood | None,
) -> None:
    """Breed until the run must pause."""
    repairs = run.cached("repairs", lambda: OperatorTable([repair] if repair else []))
    run.call(_breed, run.state, Offspring.of(run, selection), scheme, operators, repairs.entries)


@leaf
def _breed(
    evaluator: Evaluator,
    parents: Pool,
    offspring: Offspring,
    scheme: Scheme,
    operators: Operators,
    repairs: Array,
) -> None:
    rng, children, order = evaluator.rng, offspring.children, offspring.ranking.order
    first_rate, last_rate = scheme.first_mutation_rate, scheme.last_mutation_rate
    while going(evaluator):
        select(evaluator, parents, offspring)
        rate = first_rate + progress(evaluator) * (last_rate - first_rate)
        vary(rng, children.x, operators, scheme.crossover_rate, rate)
        repair_rows(repairs, rng, children.x, operators.move)
        if scheme.avoids_duplicates:
            _mutate_duplicates(rng, parents, offspring, operators, repairs)
        price(evaluator, children)
        if scheme.generational:
            replace_all_but_elite(evaluator, parents, order[0], children)
        else:
            survive(evaluator, parents, order, children)


@leaf
def select(evaluator: Evaluator, parents: Pool, offspring: Offspring) -> None:
    """Rank the parents, and make each child a copy of one, with its value."""
    (selections, children, ranking, chosen, _), (_, values, violations) = offspring, parents
    rank(evaluator, values, violations, ranking)
    select_parents(selections[0], evaluator.rng, values, violations, ranking.order, chosen)
    for child, parent in enumerate(chosen):
        copy_member(parents, parent, children, child)


@leaf
def _mutate_duplicates(
    rng: Stream, parents: Pool, offspring: Offspring, operators: Operators, repairs: Array
) -> None:
    """Mutate each child again while it equals a parent or an earlier child."""
    x, hashes, count = offspring.children.x, offspring.hashes, len(parents.x)
    for parent in range(count):
        hashes[parent] = _hash(parents.x[parent])
    for child in range(len(x)):
        for _ in range(_MOST_MUTATIONS):
            hashes[count + child] = _hash(x[child])
            if not _holds(hashes[: count + child], hashes[count + child]):
                break
            mutate(rng, x[child], below(rng, x.shape[1]), operators)
            repair_rows(repairs, rng, x[child : child + 1], operators.move)


@inlined
def _hash(x: Floats) -> int:
    """A sum of scrambled whole numbers, which is quick since it is vectorized."""
    total = np.uint32(0)
    for i in range(len(x)):
        word = np.uint32(np.uint32(np.int32(x[i]) * 0x10001 + i) * np.uint32(0x9E3779B1))
        word = np.uint32((word ^ (word >> np.uint32(15))) * np.uint32(0x85EBCA6B))
        total = np.uint32(total + (word ^ (word >> np.uint32(13))))
    return int(total)


@inlined
def _holds(hashes: Integers, wanted: int) -> bool:
    matches = 0
    for i in range(len(hashes)):
        matches += hashes[i] == wanted
    return matches > 0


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
