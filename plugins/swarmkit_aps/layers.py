"""Depositing and sampling the pheromone: a mixture of Gaussians for each of the last few cycles."""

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


class Layers(NamedTuple):
    """The pheromone of the latest cycles. Cycle c is kept at c % len(means)."""

    means: Floats
    deviations: Floats
    offsets: Floats  # [layer, rank, variable]: the points less their mean, best first
    cycles: Integers  # one number, which a kernel can change

    @staticmethod
    def empty(layers: int, points: int, size: int) -> "Layers":
        means, deviations = np.zeros((2, layers, size))
        return Layers(means, deviations, np.zeros((layers, points, size)), np.zeros(1, np.int64))


class State(NamedTuple):
    population: Pool
    layers: Layers


class Emission(NamedTuple):
    """The cumulative weights ∝ rank^α and ∝ ρ^age by which a Gaussian is chosen, and β."""

    by_rank: Floats
    by_age: Floats
    spread: float

    @staticmethod
    def of(count: int, pressure: float, spread: float, persistence: float) -> "Emission":
        by_rank = (np.arange(count, 0, -1) / count) ** pressure
        return Emission(by_rank.cumsum(), _fading(persistence).cumsum(), float(spread))


def _fading(persistence: float) -> Floats:
    strengths = persistence ** np.arange(_MOST_LAYERS, dtype=np.float64)
    return strengths[strengths >= _FADED]


def initial_state(run: Run, count: int, persistence: float) -> State:
    first = run.evaluate(run.space.align(run.sample(count)))
    layers = Layers.empty(len(_fading(persistence)), count, run.space.size)
    return State(Pool.of(first), layers)


def run_cycles(run: Run[State], emission: Emission, elite: int) -> None:
    """Run cycles until the run must pause."""
    (points, layers), space = run.state, run.space
    scratch = Pool.empty(elite, space.size), Ranking.empty(len(points.x))
    run.call(_cycles, points, layers, emission, *scratch, space.lower, space.upper)


@leaf
def _cycles(
    evaluator: Evaluator,
    points: Pool,
    layers: Layers,
    emission: Emission,
    elite: Pool,
    ranking: Ranking,
    lower: Floats,
    upper: Floats,
) -> None:
    rng, cycles, kept = evaluator.rng, layers.cycles, len(layers.means)
    while going(evaluator):
        rank(evaluator, points.values, points.violations, ranking)
        _deposit(points.x, ranking.order, layers, cycles[0] % kept)
        for place in range(len(elite.x)):
            copy_member(points, ranking.order[place], elite, place)
        for point in range(len(points.x)):
            cycle = cycles[0] - roulette(rng, emission.by_age[: cycles[0] + 2])
            if cycle < 0:  # the uniform density that was there before any point
                for i in range(len(lower)):
                    points.x[point, i] = lower[i] + uniform(rng) * (upper[i] - lower[i])
            else:
                _sample(rng, layers, cycle % kept, emission, lower, upper, points.x[point])
        price(evaluator, points)
        rank(evaluator, points.values, points.violations, ranking)
        survive(evaluator, points, ranking.order, elite)
        cycles[0] += 1


@inlined
def _deposit(x: Floats, order: Integers, layers: Layers, layer: int) -> None:
    """Overwrite a layer with the mean and spread of the ranked points."""
    (count, size), offsets = x.shape, layers.offsets[layer]
    for i in range(size):
        mean = squares = 0.0
        for member in order:
            mean += (x[member, i] - x[0, i]) / count
        mean += x[0, i]
        for place in range(count):
            offsets[place, i] = x[order[place], i] - mean
            squares += offsets[place, i] ** 2
        layers.means[layer, i] = mean
        layers.deviations[layer, i] = math.sqrt(squares / (count - 1))


@inlined
def _sample(
    rng: Stream,
    layers: Layers,
    layer: int,
    emission: Emission,
    lower: Floats,
    upper: Floats,
    out: Floats,
) -> None:
    """Draw from N(z, β²S), where z is a point chosen by rank and S is the layer's covariance.

    The noise is a random sum of the centred points, which needs no D × D matrix.
    """
    count, size, offsets = len(emission.by_rank), len(out), layers.offsets[layer]
    diagonal = size**2 / (size**2 + count**2)
    independent = emission.spread * math.sqrt(diagonal)
    correlated = emission.spread * math.sqrt((1 - diagonal) / (count - 1))
    chosen = roulette(rng, emission.by_rank)
    for i in range(size):
        out[i] = offsets[chosen, i] + independent * layers.deviations[layer, i] * normal(rng)
    for point in range(count):
        share = correlated * normal(rng)
        for i in range(size):
            out[i] += share * offsets[point, i]
    for i in range(size):
        out[i] = clip(layers.means[layer, i] + out[i], lower[i], upper[i])
