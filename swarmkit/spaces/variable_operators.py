"""The moves and the crossover of Variables: a Box's for a number, and orderless for a choice."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.core.space import Space
from swarmkit.kernels import (
    Floats,
    Integers,
    Move,
    Stream,
    below,
    change,
    inlined,
    layout,
    leaf,
    normal,
    other_than,
    uniform,
    unpack,
)
from swarmkit.kernels.variation import clip, polynomial_deviate, sbx_blends


class Mixed(NamedTuple):
    lower: Floats
    upper: Floats
    integral: Integers  # these two are 1 or 0 for each variable
    unordered: Integers
    distribution_index: float
    blends: Floats

    @staticmethod
    def of(space: Space, index: float = 0.0) -> "Mixed":
        flags = space.integral.astype(np.int64), space.unordered.astype(np.int64)
        return Mixed(space.lower, space.upper, *flags, float(index), sbx_blends(index))


_MIXED = layout(
    Mixed,
    lower=float64[::1],
    upper=float64[::1],
    integral=int64[::1],
    unordered=int64[::1],
    distribution_index=float64,
    blends=float64[::1],
)


@inlined
def _shift(space: Mixed, rng: Stream, x: Floats, i: int, share: float, move: Move) -> None:
    """Move a number by a share of its range, and an integer by at least 1. Redraw a choice."""
    lower, upper = space.lower[i], space.upper[i]
    step = share * (upper - lower)
    if space.unordered[i] and upper > 0:
        change(move, i, float(other_than(rng, int(upper) + 1, int(np.rint(x[i])))))
    elif space.integral[i]:
        change(move, i, clip(x[i] + np.sign(step) * max(abs(step), 1.0), lower, upper))
    else:
        change(move, i, clip(x[i] + step, lower, upper))


@leaf
def step_or_redraw(context: int, rng: Stream, x: Floats, move: Move) -> None:
    _shift(unpack(context, _MIXED), rng, x, move.at, move.scale * normal(rng), move)


@leaf
def joint_step_or_redraw(context: int, rng: Stream, x: Floats, move: Move) -> None:
    space = unpack(context, _MIXED)
    for i in range(len(x)):
        if not space.integral[i] or uniform(rng) * len(x) < 0.5:
            _shift(space, rng, x, i, move.scale * normal(rng), move)


@leaf
def mutate_or_redraw(context: int, rng: Stream, x: Floats, move: Move) -> None:
    space = unpack(context, _MIXED)
    _shift(space, rng, x, move.at, polynomial_deviate(rng, space.distribution_index), move)


@leaf
def blend_or_exchange(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    lower, upper, _, unordered, _, blends = unpack(context, _MIXED)
    for i in range(len(a)):
        blend = float(below(rng, 2)) if unordered[i] else blends[below(rng, len(blends))]
        shift = blend * (b[i] - a[i])
        a[i], b[i] = clip(a[i] + shift, lower[i], upper[i]), clip(b[i] - shift, lower[i], upper[i])
