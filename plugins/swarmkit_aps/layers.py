"""Laying and sampling the pheromone: a mixture of Gaussians for each of the last few cycles."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    Stream,
    going,
    inlined,
    leaf,
    normal,
    uniform,
)
from swarmkit.kernels.selection import Pool, Ranking, copy_member, price, rank, roulette, survive
from swarmkit.kernels.variation import clip

_FADED, _MOST_LAYERS = 1e-3, 200
MEAN, DEVIATION, POINTS = range(3)


class Trail(NamedTuple):
    """A layer is its points' MEAN and DEVIATION, then the POINTS less that mean, best first."""

    x: Floats
    values: Floats
    violations: Floats
    layers: Floats
    cycles: Integers


class Emission(NamedTuple):
    by_rank: Floats  # wheels of running totals
    by_age: Floats
    spread: float

    @staticmethod
    def of(count: int, pressure: float, spread: float, persistence: float) -> "Emission":
        by_rank = (np.arange(count, 0, -1) / count) ** pressure
        return Emission(by_rank.cumsum(), _fading(persistence).cumsum(), float(spread))


def _fading(persistence: float) -> Floats:
    strengths = persistence ** np.arange(_MOST_LAYERS, dtype=np.float64)
    return strengths[strengths >= _FADED]


def start_trail(run: Run, count: int, persistence: float) -> Trail:
    first = run.evaluate(run.problem.align(run.sample(count)))
    layers = np.zeros((len(_fading(persistence)), POINTS + count, run.space.size))
    return Trail(first.x, first.values, first.violations, layers, np.zeros(1, np.int64))


def aggregate(run: Run, emission: Emission, elite: int) -> None:
    """Run cycles until the slice ends."""
    (*points, layers, cycles), space = run.state, run.space
    scratch = Pool.empty(elite, space.size), Ranking.empty(len(run.state.x))
    run.call(_cycles, Pool(*points), layers, cycles, emission, *scratch, space.lower, space.upper)


@leaf
def _cycles(
    evaluator: Evaluator,
    points: Pool,
    layers: Floats,
    cycles: Integers,
    emission: Emission,
    elite: Pool,
    ranking: Ranking,
    lower: Floats,
    upper: Floats,
) -> None:
    rng = evaluator.rng
    while going(evaluator):
        rank(evaluator, points.values, points.violations, ranking)
        _lay(points.x, ranking.order, layers[cycles[0] % len(layers)])
        for place in range(len(elite.x)):
            copy_member(points, ranking.order[place], elite, place)
        for point in range(len(points.x)):
            cycle = cycles[0] - roulette(rng, emission.by_age[: cycles[0] + 2])
            if cycle < 0:  # the uniform density that was there before any point
                for i in range(len(lower)):
                    points.x[point, i] = lower[i] + uniform(rng) * (upper[i] - lower[i])
            else:
                _draw(rng, layers[cycle % len(layers)], emission, lower, upper, points.x[point])
        price(evaluator, points)
        rank(evaluator, points.values, points.violations, ranking)
        survive(evaluator, points, ranking.order, elite)
        cycles[0] += 1


@inlined
def _lay(x: Floats, order: Integers, layer: Floats) -> None:
    count, size = x.shape
    for i in range(size):
        mean = squares = 0.0
        for member in order:
            mean += (x[member, i] - x[0, i]) / count
        mean += x[0, i]
        for place in range(count):
            layer[POINTS + place, i] = x[order[place], i] - mean
            squares += layer[POINTS + place, i] ** 2
        layer[MEAN, i], layer[DEVIATION, i] = mean, math.sqrt(squares / (count - 1))


@inlined
def _draw(
    rng: Stream, layer: Floats, emission: Emission, lower: Floats, upper: Floats, out: Floats
) -> None:
    """A point drawn by rank, plus noise of the layer's covariance. That noise is a random sum of
    the centred points, which needs no D × D matrix."""
    count, size = len(emission.by_rank), len(out)
    diagonal = size**2 / (size**2 + count**2)
    alone = emission.spread * math.sqrt(diagonal)
    together = emission.spread * math.sqrt((1 - diagonal) / (count - 1))
    chosen = POINTS + roulette(rng, emission.by_rank)
    for i in range(size):
        out[i] = layer[chosen, i] + alone * layer[DEVIATION, i] * normal(rng)
    for point in range(POINTS, len(layer)):
        share = together * normal(rng)
        for i in range(size):
            out[i] += share * layer[point, i]
    for i in range(size):
        out[i] = clip(layer[MEAN, i] + out[i], lower[i], upper[i])
