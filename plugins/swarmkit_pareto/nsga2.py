"""The generation of NSGA-II."""

from typing import NamedTuple

import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import Evaluator, Floats, Integers, Stream, below, going, inlined, leaf
from swarmkit.kernels.breeding import Operators, vary
from swarmkit.kernels.fronts import (
    Sorting,
    argsort,
    evaluate_objectives,
    sort_fronts,
    sorted_fronts,
)
from swarmkit.kernels.selection import copy


class Generation(NamedTuple):
    """The parents, each with the rank and the crowding distance by which it survived."""

    x: Floats
    values: Floats
    violations: Floats
    ranks: Integers
    crowding: Floats

    @staticmethod
    def of(members: Population) -> "Generation":
        sorting = sorted_fronts(members)
        return Generation(
            members.x, members.values, members.violations, sorting.ranks, sorting.crowding
        )


class Offspring(NamedTuple):
    """Scratch space. All but `x` have the parents in their first half and the children after."""

    x: Floats
    values: Floats
    violations: Floats
    sorting: Sorting

    @staticmethod
    def of(parents: Generation) -> "Offspring":
        count, objectives = parents.values.shape
        values, violations = np.empty((2 * count, objectives)), np.empty(2 * count)
        return Offspring(np.empty_like(parents.x), values, violations, Sorting.empty(*values.shape))


def evolve(
    run: Run[Generation], operators: Operators, crossover_rate: float, mutation_rate: float
) -> None:
    """Breed until the run must pause."""
    run.call(_evolve, run.state, Offspring.of(run.state), operators, crossover_rate, mutation_rate)


@leaf
def _evolve(
    evaluator: Evaluator,
    parents: Generation,
    offspring: Offspring,
    operators: Operators,
    crossover_rate: float,
    mutation_rate: float,
) -> None:
    rng, (x, values, violations, sorting), count = evaluator.rng, offspring, len(parents.x)
    while going(evaluator):
        for member in range(count):
            copy(parents.x[_crowded_tournament(rng, parents)], x[member])
            copy(parents.values[member], values[member])
        copy(parents.violations, violations)
        vary(rng, x, operators, crossover_rate, mutation_rate)
        evaluate_objectives(evaluator, x, values[count:], violations[count:])
        last = sort_fronts(values, violations, count, sorting)
        _drop_most_crowded(sorting, last, count)
        _replace(parents, offspring, last)


@inlined
def _crowded_tournament(rng: Stream, parents: Generation) -> int:
    """Of two members, that of the lower rank, or else of the greater crowding distance."""
    ranks, crowding = parents.ranks, parents.crowding
    a, b = below(rng, len(ranks)), below(rng, len(ranks))
    wins = (ranks[a] < ranks[b]) | ((ranks[a] == ranks[b]) & (crowding[a] > crowding[b]))
    return b + wins * (a - b)


@leaf
def _drop_most_crowded(sorting: Sorting, last: int, count: int) -> None:
    """Move members of the last front to a later one, until `count` members are left."""
    size = kept = 0
    for member, rank in enumerate(sorting.ranks):
        sorting.members[size], sorting.keys[size] = member, sorting.crowding[member]
        size, kept = size + (rank == last), kept + (rank <= last)
    order = sorting.orders[0]
    argsort(sorting.keys[:size], order)
    for place in order[: kept - count]:
        sorting.ranks[sorting.members[place]] = last + 1


@leaf
def _replace(parents: Generation, offspring: Offspring, last: int) -> None:
    """Put the surviving children in the places of the parents that did not survive."""
    ranks, child = offspring.sorting.ranks, len(parents.x) - 1
    for place in range(len(parents.x)):
        survivor = place
        if ranks[place] > last:
            child += 1
            while ranks[child] > last:
                child += 1
            survivor = child
            copy(offspring.x[child - len(parents.x)], parents.x[place])
            copy(offspring.values[child], parents.values[place])
            parents.violations[place] = offspring.violations[child]
        parents.ranks[place] = ranks[survivor]
        parents.crowding[place] = offspring.sorting.crowding[survivor]
