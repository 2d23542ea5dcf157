"""The generation of NSGA-III."""

import numpy as np

from swarmkit import Floats, Integers, Population, Run
from swarmkit.kernels.breeding import Operators, varied
from swarmkit.kernels.fronts import directions, extent, sorted_fronts


def next_generation(
    run: Run[Population], operators: Operators, crossover_rate: float, mutation_rate: float
) -> Population:
    """Parents are drawn at random, but of two the one with the lower violation wins."""
    parents, count = run.state, len(run.state)
    a, b = run.rng.integers(count, size=(2, count))
    mates = parents.x[np.where(parents.violations[a] <= parents.violations[b], a, b)]
    pool = parents + run.evaluate(varied(run, mates, operators, crossover_rate, mutation_rate))
    ranks = sorted_fronts(pool).ranks
    order = ranks.argsort(kind="stable")
    if pool.violations[order[count - 1]] > 0:
        return pool[order[:count]]
    last = ranks[order[count - 1]]
    pool, ranks = pool[ranks <= last], ranks[ranks <= last]
    lines = run.cached("directions", lambda: directions(pool.values.shape[1], count))
    ideal, ranges = extent(pool.values[ranks == 0])
    niches, distances = _associate((pool.values - ideal) / ranges, lines)
    return pool[_by_niche(run.rng, niches, distances, ranks < last)[:count]]


def _associate(points: Floats, lines: Floats) -> tuple[Integers, Floats]:
    """Each point's nearest line through the origin, and its squared distance from that."""
    points = np.minimum(points, 1e100)
    lengths = points @ (lines / np.linalg.norm(lines, axis=1, keepdims=True)).T
    return lengths.argmax(axis=1), (points**2).sum(axis=1) - lengths.max(axis=1) ** 2


def _by_niche(
    rng: np.random.Generator, niches: Integers, distances: Floats, is_kept: Integers
) -> Integers:
    """The members in the order in which niching takes them: always from an emptiest niche.

    Within a niche the earlier fronts come first. An empty one takes its nearest, and then any.
    """
    nearest = _places_in_niche(niches, np.lexsort((distances, ~is_kept, niches))) == 0
    places = _places_in_niche(
        niches, np.lexsort((rng.random(len(niches)), ~nearest, ~is_kept, niches))
    )
    return np.lexsort((rng.random(len(niches)), places, ~is_kept))


def _places_in_niche(niches: Integers, order: Integers) -> Integers:
    """How many of its own niche come before each member, in an order that is sorted by niche."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(niches[order], niches[order])
    return places
