"""The pheromone that ants lay, and their climb on it (Ghosh et al., equations 1 to 4)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from swarmkit.kernels import Array, Floats, inlined, kernel
from swarmkit.kernels.blocks import distances_to_one, padded, to_blocks
from swarmkit.kernels.simd import LANES, Vector, broadcast, fma, least, load, select, store, total

_FADED = 40.0  # e to the minus this is lost in rounding beside an ant's own pheromone
_STANDSTILL = 0.5e-12  # the square of a step of 1e-6·δ, in units of δ√2


class Field(NamedTuple):
    """The ants' first places, in units of δ√2 and with near ones sharing a block."""

    blocks: Array
    weights: Floats
    unit: float


def lay(points: Floats, weights: Floats, delta: float) -> Field:
    order, unit = KDTree(points, leafsize=LANES // 2).indices, delta * math.sqrt(2)
    blocks = to_blocks(points[order] / unit, np.float64)
    return Field(blocks, padded(weights[order] / weights.sum(), np.float64), unit)


def ascend(
    field: Field, starts: Floats, eta: float, literal: bool, steps: int
) -> tuple[Floats, Floats]:
    """Where each ant's climb ends, and the density there."""
    places, densities = starts / field.unit, np.empty(len(starts))
    _climb(field.blocks, field.weights, float(eta), literal, steps, places, densities)
    return places * field.unit, densities


@kernel
def _climb(
    blocks: Array,
    weights: Floats,
    eta: float,
    literal: bool,
    steps: int,
    places: Floats,
    densities: Floats,
) -> None:
    features = places.shape[1]
    trial, pull = np.empty((1, features)), np.empty((features, LANES))
    for ant in range(len(places)):
        for feature in range(features):
            trial[0, feature] = places[ant, feature]
        densities[ant], stride = 0.0, math.inf
        for _ in range(steps + 1):
            density = _sense(blocks, weights, trial, pull)
            if density <= densities[ant]:
                break
            densities[ant] = density
            for feature in range(features):
                places[ant, feature] = trial[0, feature]
            if stride < _STANDSTILL:
                break
            stride = 0.0
            for feature in range(features):  # the weights sum to 1, which is the paper's 1/n
                step = eta * total(load(pull, (feature, 0))) / (1.0 if literal else density)
                trial[0, feature] += step
                stride += step * step


@inlined
def _sense(blocks: Array, weights: Floats, place: Floats, pull: Floats) -> float:
    """The density at a place. `pull` gets Σ w·(x − place), still to be summed over its lanes."""
    density = broadcast(0.0, pull)
    for feature in range(len(pull)):
        store(pull, (feature, 0), density)
    for block in range(len(blocks)):
        squared = distances_to_one(blocks, block, place, 0)
        if least(squared) < _FADED:
            scent = select(squared < _FADED, _decay(squared), 0.0) * load(weights, block * LANES)
            density += scent
            for feature in range(len(pull)):
                offset = load(blocks, (block, feature, 0)) - place[0, feature]
                store(pull, (feature, 0), fma(scent, offset, load(pull, (feature, 0))))
    return total(density)


@inlined
def _decay(exponent: Vector) -> Vector:
    """exp(−exponent) to 1e-14, as the 64th power of a Taylor series: LLVM's exp is not a vector."""
    small = exponent * (-1 / 64)
    series = small * (1 / 8) + 1.0
    for order in range(7, 0, -1):
        series = fma(series, small * (1 / order), 1.0)
    for _ in range(6):
        series = series * series
    return series
