"""Tabu search among Gaussian neighbours."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import ClusteringProblem, Population, Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    below,
    going,
    inlined,
    leaf,
    normal,
    progress,
    uniform,
)
from swarmkit.kernels.selection import Pool, Ranking, beats, copy, copy_member, price, rank
from swarmkit.kernels.variation import clip

_BLIND_STEP = 0.5
_LEAPS = 0.1  # the share of neighbours in which a centre goes to a row
MOVES, STALLED = range(2)


class Tour(NamedTuple):
    """`x`, `values` and `violations` are the best so far; `here` is where the search stands."""

    x: Floats
    values: Floats
    violations: Floats
    here: Floats
    visited: Floats  # the last few points; NaN before there are any
    counts: Integers  # by MOVES and STALLED

    def go_to(self, run: Run, newcomer: Population) -> None:
        self.x[:], self.values[:] = newcomer.x, newcomer.values
        self.here[:], self.violations[:] = newcomer.x[0], newcomer.violations
        self.counts[STALLED] = 0


class Steps(NamedTuple):
    first: float
    last: float
    patience: int


class Bounds(NamedTuple):
    lower: Floats
    upper: Floats
    integral: Array
    sites: Floats  # rows that a centre can leap to; none unless the variables are centres


def search_box(run: Run, steps: Steps, tenure: int, neighbours: int) -> None:
    """Move until the slice ends."""
    problem, space = run.problem, run.space
    if run.state is None:
        first = run.best(run.evaluate(run.sample(len(run.starts) or neighbours)), 1)
        visited, counts = np.full((tenure, space.size), np.nan), np.zeros(2, np.int64)
        run.state = Tour(
            first.x, first.values, first.violations, first.x[0].copy(), visited, counts
        )
    scratch = Pool.empty(neighbours, space.size), Ranking.empty(neighbours)
    sites = problem.landmarks if isinstance(problem, ClusteringProblem) else np.empty((0, 1))
    box = Bounds(space.lower, space.upper, space.integral, sites)
    run.call(_search, run.state, steps, box, *scratch)


@leaf
def _search(
    evaluator: Evaluator, tour: Tour, steps: Steps, box: Bounds, neighbours: Pool, ranking: Ranking
) -> None:
    record, counts = Pool(tour.x, tour.values, tour.violations), tour.counts
    while going(evaluator):
        sigma = steps.first * (steps.last / steps.first) ** progress(evaluator)
        if record.values[0] == math.inf:  # with no slope to follow, look far and wide
            sigma = _BLIND_STEP
        for neighbour in range(len(neighbours.x)):
            _draw(evaluator, tour.here, sigma, box, neighbours.x[neighbour])
        price(evaluator, neighbours)
        rank(evaluator, neighbours.values, neighbours.violations, ranking)
        counts[STALLED] += 1
        for chosen in ranking.order:
            if beats(evaluator, neighbours, chosen, record, 0):
                copy_member(neighbours, chosen, record, 0)
                counts[STALLED] = 0
            elif _is_tabu(neighbours.x[chosen], tour.visited, sigma / 2, box):
                continue
            copy(neighbours.x[chosen], tour.here)
            copy(tour.here, tour.visited[counts[MOVES] % len(tour.visited)])
            counts[MOVES] += 1
            break
        if counts[STALLED] >= steps.patience:
            copy(record.x[0], tour.here)
            counts[STALLED] = 0


@inlined
def _draw(evaluator: Evaluator, here: Floats, sigma: float, box: Bounds, out: Floats) -> None:
    rng = evaluator.rng
    for i in range(len(out)):
        step = sigma * (box.upper[i] - box.lower[i]) * normal(rng)
        if box.integral[i] and uniform(rng) * len(out) < 0.5:  # σ alone would soon freeze it
            step += 1 if step > 0 else -1
        out[i] = clip(here[i] + step, box.lower[i], box.upper[i])
    if len(box.sites) and uniform(rng) < _LEAPS:
        site = box.sites[below(rng, len(box.sites))]
        copy(site, out[len(site) * below(rng, len(out) // len(site)) :])


@inlined
def _is_tabu(x: Floats, visited: Floats, radius: float, box: Bounds) -> bool:
    for point in visited:
        distance = 0.0
        for i in range(len(x)):
            if x[i] != point[i]:
                distance += ((x[i] - point[i]) / (box.upper[i] - box.lower[i])) ** 2
                if not distance < radius**2:
                    break
        if distance < radius**2:
            return True
    return False
