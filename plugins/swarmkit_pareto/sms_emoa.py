"""The generation of SMS-EMOA, whose variation adapts to what succeeds."""

import attrs
import numpy as np

from swarmkit import Floats, Integers, Population, Run
from swarmkit.kernels.fronts import extent
from swarmkit_pareto.survival import survivors
from swarmkit_pareto.variations import Parents, variations_for

# Fitted on the problems that benchmarks/pareto_fronts.py calls tuned, as are those of `variations`.
_NEIGHBOURS = 5
_END_SHARE = 0.2  # of the parents, which are taken from the front's ends to extend it
_LEAST_CHANCE, _DECAY = 0.05, 0.9  # of a variation; what is left of its record after a generation
_GAP_WEIGHT, _MOST_GAIN = 0.01, 0.1  # filling a gap against advancing; a share of the extent
_UNUSABLE = 1e6  # stands for an unusable point's objectives, in extents of the front


@attrs.define
class Search:
    population: Population
    ranks: Integers
    rewards: Floats  # recent sums, for each variation
    trials: Floats

    @staticmethod
    def of(run: Run, pool: Population) -> "Search":
        places, ranks = survivors(pool, len(pool))
        count = len(variations_for(run.space))
        return Search(pool[places], ranks, np.full(count, 0.01), np.ones(count))


def next_generation(run: Run[Search], offspring: int, size: int) -> None:
    """Make children, keep `size` members, and reward the variations whose children survive."""
    search, members = run.state, run.state.population
    front = members[search.ranks == 0]
    scale = extent(np.minimum(front.values, 1e300))
    x, kinds = _children(run, _scaled(members.values, *scale), offspring)
    children = run.evaluate(x)
    pool = members + children
    places, search.ranks = survivors(pool, size)
    search.population = pool[places]
    survived = np.bincount(places, minlength=len(pool))[len(members) :]
    rewards = np.bincount(kinds, survived * _gains(children, front, *scale), len(search.trials))
    search.rewards = _DECAY * search.rewards + rewards
    search.trials = _DECAY * search.trials + np.bincount(kinds, minlength=len(search.trials))


def _children(run: Run[Search], points: Floats, count: int) -> tuple[Floats, Integers]:
    """Candidates, and the variation that made each. Copies of members are left out if possible."""
    search, x = run.state, run.state.population.x
    rows = _select(run, points, count)
    distances = ((points[rows, np.newaxis] - points) ** 2).sum(axis=2)
    neighbours = distances.argsort(axis=1, kind="stable")[:, int(len(x) > 1) : _NEIGHBOURS + 1]
    rates = search.rewards / (search.trials + 1e-9) + 1e-300
    wheel = (rates / rates.sum() + _LEAST_CHANCE).cumsum()
    kinds = wheel.searchsorted(run.rng.random(count) * wheel[-1])
    children = np.empty((count, run.space.size))
    for kind, variation in enumerate(variations_for(run.space)):
        if (own := kinds == kind).any():
            children[own] = variation(run, Parents(x, rows[own], neighbours[own]))
    children, known = run.space.repair(children), {row.tobytes() for row in x}
    fresh = {row.tobytes(): place for place, row in enumerate(children)}
    kept = [place for key, place in fresh.items() if key not in known] or list(range(count))
    return children[kept], kinds[kept]


def _select(run: Run[Search], points: Floats, count: int) -> Integers:
    """Parents, by binary tournaments on the rank, or from the ends of the front."""
    rng, ranks = run.rng, run.state.ranks
    a, b = rng.integers(len(ranks), size=(2, count))
    front = np.flatnonzero(ranks == 0)
    ends = front[np.append(points[front].argmin(axis=0), points[front].argmax(axis=0))]
    winners = np.where(ranks[a] <= ranks[b], a, b)
    return np.where(rng.random(count) < _END_SHARE, rng.choice(ends, count), winners)


def _gains(children: Population, front: Population, ideal: Floats, ranges: Floats) -> Floats:
    """Mostly the depth by which each child dominates a point of the front.

    Filling a gap counts for little, since that is easy and brings the front no further.
    """
    if front.violations[0] > 0:
        return np.ones(len(children))
    points, newcomers = (_scaled(each.values, ideal, ranges) for each in (front, children))
    margins = points - newcomers[:, np.newaxis]
    depths, gaps = margins.min(axis=2).max(axis=1), margins.max(axis=2).min(axis=1)
    gains = np.maximum(depths, 0) + _GAP_WEIGHT * gaps
    return np.sqrt(gains.clip(0, _MOST_GAIN)) * (children.violations == 0)


def _scaled(values: Floats, ideal: Floats, ranges: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return ((values - ideal) / ranges).clip(-_UNUSABLE, _UNUSABLE)
