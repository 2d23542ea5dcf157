"""Shelokar's colony, whose pheromone is a table of rows by labels."""

from typing import NamedTuple

import numpy as np

from swarmkit import Labels, Run
from swarmkit.kernels import Evaluator, Floats, Stream, fill_uniform, going, inlined, leaf, uniform
from swarmkit.kernels.selection import Pool, Ranking, beats, copy, copy_member, price, rank
from swarmkit.kernels.variation import relabel

_RESIDUAL_CHANGES = 0.3  # rows that an ant still relabels once the trails have settled


class Trails(NamedTuple):
    population: Pool  # the last ants
    pheromone: Floats  # [label][row]


class Settings(NamedTuple):
    evaporation: float
    exploitation: float  # q₀
    change: float


def search_labels(run: Run[Trails], count: int, settings: Settings) -> None:
    """Send out ants until the run must pause."""
    space = run.space
    assert isinstance(space, Labels)
    if run.state is None:
        first = run.evaluate(run.sample(count).astype(np.float32))  # halves the spare copy
        pheromone = run.rng.uniform(0.5, 1.5, (space.k, space.size))
        run.state = Trails(Pool.of(first), pheromone)
    ants, pheromone = run.state
    scratch = Pool.empty(-(-count // 5), space.size), Ranking.empty(count), np.empty(space.size)
    run.call(_search, ants, pheromone, settings, *scratch, np.empty_like(pheromone))


@leaf
def _search(
    evaluator: Evaluator,
    ants: Pool,
    pheromone: Floats,
    settings: Settings,
    elite: Pool,
    ranking: Ranking,
    draws: Floats,
    wheels: Floats,
) -> None:
    rng, order = evaluator.rng, ranking.order
    while going(evaluator):
        rank(evaluator, ants.values, ants.violations, ranking)
        for place in range(len(elite.x)):
            copy(ants.x[order[place]], elite.x[place])
            relabel(rng, elite.x[place], len(pheromone), settings.change)
        price(evaluator, elite)
        for place in range(len(elite.x)):
            if not beats(evaluator, elite, place, ants, order[place]):
                copy_member(ants, order[place], elite, place)
        _update_pheromone(pheromone, elite.x, settings.evaporation, wheels)
        for ant in range(len(ants.x)):
            _construct(rng, wheels, draws, ants.x[ant])
            if settings.exploitation:
                _take_strongest(rng, pheromone, settings.exploitation, ants.x[ant])
        price(evaluator, ants)


@inlined
def _update_pheromone(
    pheromone: Floats, strings: Floats, evaporation: float, wheels: Floats
) -> None:
    """Evaporate, deposit along the strings, and make each row's wheel of running totals."""
    k, rows = pheromone.shape
    least = len(strings) / evaporation * _RESIDUAL_CHANGES / (rows * (k - 1))
    for label in range(k):
        for row in range(rows):
            pheromone[label, row] = max((1 - evaporation) * pheromone[label, row], least)
    for string in strings:
        for row in range(rows):
            pheromone[int(string[row]), row] += 1
    for label in range(k):
        for row in range(rows):
            wheels[label, row] = pheromone[label, row] + (wheels[label - 1, row] if label else 0.0)


@inlined
def _construct(rng: Stream, wheels: Floats, draws: Floats, string: Floats) -> None:
    """Label each row by roulette on its pheromone, for all rows together."""
    fill_uniform(rng, draws)
    for row in range(len(string)):
        draws[row] *= wheels[-1, row]
        string[row] = 0
    for label in range(len(wheels) - 1):
        for row in range(len(string)):
            string[row] += wheels[label, row] <= draws[row]


@inlined
def _take_strongest(rng: Stream, pheromone: Floats, exploitation: float, string: Floats) -> None:
    for row in range(len(string)):
        if uniform(rng) < exploitation:
            for label in range(len(pheromone)):
                if pheromone[label, row] > pheromone[int(string[row]), row]:
                    string[row] = label
