"""The MAX-MIN ant system, whose ants build a permutation item by item."""

from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Permutation, Run, require_memory
from swarmkit.kernels import Evaluator, Floats, Stream, as_record, going, inlined, leaf
from swarmkit.kernels.selection import Pool, beats, best_of, copy_member, price, roulette

# Chosen by trial on the problems of benchmarks/permutations.py.
_BEST_CHANCE = 0.5  # p_best: that an ant builds the best again once the trails have settled
_BEST_PERIOD = 2  # rounds, in one of which the best since the last reset lays the pheromone
_PATIENCE = 500  # rounds without a better one, after which the trails are reset


@attrs.define
class Counters:
    rounds: int = 0
    stalled: int = 0


class Colony(NamedTuple):
    population: Pool  # the last ants
    best: Pool  # since the last reset
    pheromone: Floats  # [place or previous item, item], from τ_min to 1; the start is item n
    counters: Counters


class Settings(NamedTuple):
    evaporation: float
    least: float  # τ_min
    on_successors: bool  # and not on places
    is_symmetric: bool  # whether a before b is as good as b before a
    heuristic: Floats  # η^β, as [previous item, item]


def search_permutations(
    run: Run[Colony], ants: int, evaporation: float, guidance: float, trails: str | None
) -> None:
    """Send out ants until the run must pause."""
    space = run.space
    assert isinstance(space, Permutation)
    if run.state is None:
        require_memory(32 * space.size**2, "the tables of pheromone", "use sa")
        first = run.evaluate(run.sample(ants))
        pheromone = np.ones((space.size + 1, space.size))
        best = Pool.of(run.best(first, 1))
        run.state = Colony(Pool.of(first), best, pheromone, as_record(Counters()))
    settings = run.cached("settings", lambda: _settings(space, evaporation, guidance, trails))
    run.call(_search, run.state, settings, np.empty(space.size))


def _settings(
    space: Permutation, evaporation: float, guidance: float, trails: str | None
) -> Settings:
    size, costs, heuristic = space.size, space.costs, np.ones((space.size + 1, space.size))
    on_successors = costs is not None if trails is None else trails == "successors"
    each = _BEST_CHANCE ** (1 / size)
    least = min((1 - each) / (max(size / 2 - 1, 1) * each), 1.0)
    if costs is not None:
        heuristic[:size] = np.maximum(_closeness(costs) ** guidance, 1e-100)
    is_symmetric = on_successors and costs is not None and np.array_equal(costs, costs.T)
    return Settings(evaporation, least, on_successors, is_symmetric, heuristic)


def _closeness(costs: Floats) -> Floats:
    """η = 1 / cost, scaled to at most 1. Costs are first raised until all are positive."""
    raised = np.where(np.isfinite(costs), costs, np.inf)
    np.fill_diagonal(raised, np.inf)
    raised -= min(raised.min(), 0)
    least = min(raised.min(initial=np.inf, where=raised > 0), 1e300) / 2
    return least / np.maximum(raised, least)


@leaf
def _search(evaluator: Evaluator, colony: Colony, settings: Settings, weights: Floats) -> None:
    ants, best, pheromone, counters = colony
    while going(evaluator):
        winner = best_of(evaluator, ants)
        counters.rounds, counters.stalled = counters.rounds + 1, counters.stalled + 1
        if beats(evaluator, ants, winner, best, 0):
            copy_member(ants, winner, best, 0)
            counters.stalled = 0
        leader = ants.x[winner] if counters.rounds % _BEST_PERIOD else best.x[0]
        _deposit(pheromone, settings, leader)
        if counters.stalled >= _PATIENCE:
            pheromone[:], counters.stalled = 1, 0
            best.values[0] = best.violations[0] = np.inf
        for ant in range(len(ants.x)):
            _construct(evaluator.rng, pheromone, settings, weights, ants.x[ant])
        price(evaluator, ants)


@inlined
def _deposit(pheromone: Floats, settings: Settings, x: Floats) -> None:
    """τ ← (1 − ρ)τ + ρ along x, and (1 − ρ)τ elsewhere."""
    rho, previous = settings.evaporation, len(x)
    for row in range(pheromone.shape[0]):
        for item in range(pheromone.shape[1]):
            pheromone[row, item] = max((1 - rho) * pheromone[row, item], settings.least)
    for place in range(len(x)):
        row, item = previous if settings.on_successors else place, int(x[place])
        pheromone[row, item] = min(pheromone[row, item] + rho, 1.0)
        if settings.is_symmetric and place:
            pheromone[item, row] = pheromone[row, item]
        previous = item


@leaf
def _construct(
    rng: Stream, pheromone: Floats, settings: Settings, wheel: Floats, x: Floats
) -> None:
    """Draw each item from those that are left, `x[place:]`, in proportion to τ·η^β."""
    previous = len(x)
    for place in range(len(x)):
        trails = pheromone[previous if settings.on_successors else place]
        heuristic, left, total = settings.heuristic[previous], x[place:], 0.0
        for i in range(len(left)):
            item = np.uint32(left[i])
            total += trails[item] * heuristic[item]
            wheel[i] = total
        chosen = roulette(rng, wheel[: len(left)])
        left[0], left[chosen] = left[chosen], left[0]
        previous = int(left[0])
