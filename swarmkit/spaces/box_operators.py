"""The moves and the crossover of a Box. All of them clip to the bounds."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.core.space import Space
from swarmkit.kernels import (
    Floats,
    Integers,
    Move,
    Stream,
    change,
    change_all,
    layout,
    leaf,
    normal,
    uniform,
    unpack,
)
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.variation import clip, polynomial_deviate, sbx, sbx_blends

_VECTOR = float64[::1]


class Bounds(NamedTuple):
    lower: Floats
    upper: Floats
    integral: Integers  # 1 or 0 for each variable

    @staticmethod
    def of(box: Space) -> "Bounds":
        return Bounds(box.lower, box.upper, box.integral.astype(np.int64))


class Polynomial(NamedTuple):
    lower: Floats
    upper: Floats
    distribution_index: float


class SimulatedBinary(NamedTuple):
    lower: Floats
    upper: Floats
    blends: Floats

    @staticmethod
    def of(box: Space, index: float) -> "SimulatedBinary":
        return SimulatedBinary(box.lower, box.upper, sbx_blends(index))


_BOUNDS = layout(Bounds, lower=_VECTOR, upper=_VECTOR, integral=int64[::1])
_POLYNOMIAL = layout(Polynomial, lower=_VECTOR, upper=_VECTOR, distribution_index=float64)
_SIMULATED_BINARY = layout(SimulatedBinary, lower=_VECTOR, upper=_VECTOR, blends=_VECTOR)


@leaf
def gaussian_step(context: int, rng: Stream, x: Floats, move: Move) -> None:
    (lower, upper, _), i = unpack(context, _BOUNDS), natural(move.at)
    step = move.scale * (upper[i] - lower[i]) * normal(rng)
    change(move, i, clip(x[i] + step, lower[i], upper[i]))


@leaf
def joint_gaussian_step(context: int, rng: Stream, x: Floats, move: Move) -> None:
    (lower, upper, integral), scale, new = unpack(context, _BOUNDS), move.scale, change_all(move)
    for i in range(len(x)):
        step = scale * (upper[i] - lower[i]) * normal(rng)
        if integral[i] and uniform(rng) * len(x) < 0.5:  # short steps alone would never change it
            step += 1 if step > 0 else -1
        new[i] = clip(x[i] + step, lower[i], upper[i])


@leaf
def uniform_reset(context: int, rng: Stream, x: Floats, move: Move) -> None:
    (lower, upper, _), i = unpack(context, _BOUNDS), move.at
    change(move, i, lower[i] + uniform(rng) * (upper[i] - lower[i]))


@leaf
def polynomial_step(context: int, rng: Stream, x: Floats, move: Move) -> None:
    (lower, upper, index), i = unpack(context, _POLYNOMIAL), move.at
    step = (upper[i] - lower[i]) * polynomial_deviate(rng, index)
    change(move, i, clip(x[i] + step, lower[i], upper[i]))


@leaf
def simulated_binary(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    lower, upper, blends = unpack(context, _SIMULATED_BINARY)
    sbx(rng, a, b, blends, lower, upper)
