"""Making new candidates from old ones. Whatever starts inside the bounds stays inside."""

import functools
import math

import numpy as np

from swarmkit.kernels import (
    Floats,
    Stream,
    below,
    bits,
    inlined,
    leaf,
    normal,
    other_than,
    uniform,
)

_BLEND_BITS = 11


@inlined
def clip(value: float, lower: float, upper: float) -> float:
    """The nearest number between the bounds. NaN goes to the lower."""
    floored = value if value > lower else lower
    return floored if floored < upper else upper


@inlined
def skip(rng: Stream, rate: float) -> int:
    """How many places to pass over before the next one, if each is picked at this rate."""
    if rate <= 0:
        return 2**61
    return int(min(math.log(1.0 - uniform(rng)) / math.log1p(-rate), 2.0**61))


@functools.lru_cache(16)
def sbx_blends(index: float) -> Floats:
    """Equally likely shares of the other parent, for `sbx` with this distribution index.

    Half leave a variable alone. The rest are 512 quantiles of the spread β, either way round.
    """
    count = 2**_BLEND_BITS // 4
    u = (np.arange(count) + 0.5) / count
    spread = np.where(u <= 0.5, 2 * u, 1 / (2 - 2 * u)) ** (1 / (index + 1))
    return np.concatenate((np.zeros(2 * count), (1 - spread) / 2, (1 + spread) / 2))


@inlined
def sbx(rng: Stream, a: Floats, b: Floats, blends: Floats, lower: Floats, upper: Floats) -> None:
    """Simulated binary crossover (Deb and Agrawal 1995): two parents become their children."""
    for i in range(len(a)):
        shift = blends[bits(rng) >> np.uint64(64 - _BLEND_BITS)] * (b[i] - a[i])
        a[i], b[i] = clip(a[i] + shift, lower[i], upper[i]), clip(b[i] - shift, lower[i], upper[i])


@inlined
def one_point_crossover(rng: Stream, a: Floats, b: Floats) -> None:
    """Swap all that follows a random cut."""
    for i in range(1 + below(rng, len(a) - 1), len(a)):
        a[i], b[i] = b[i], a[i]


@inlined
def polynomial_deviate(rng: Stream, index: float) -> float:
    """A draw δ from (−1, 1) with density ½(η + 1)(1 − |δ|)^η, where η is the `index`."""
    u = 2 * uniform(rng) - 1
    return math.copysign(1 - abs(u) ** (1 / (index + 1)), u)


@leaf
def polynomial_mutation(
    rng: Stream, x: Floats, rate: float, index: float, lower: Floats, upper: Floats
) -> None:
    """Deb and Goyal's (1996) mutation of each variable, in all rows of x, at the given rate."""
    place = skip(rng, rate)
    while place < x.size:
        row, i = divmod(place, len(lower))
        step = polynomial_deviate(rng, index)
        x[row, i] = clip(x[row, i] + step * (upper[i] - lower[i]), lower[i], upper[i])
        place += 1 + skip(rng, rate)


@inlined
def gaussian(
    rng: Stream, mean: Floats, deviations: Floats, lower: Floats, upper: Floats, out: Floats
) -> None:
    """Draw each variable of `out` from a normal distribution of its own."""
    for i in range(len(out)):
        out[i] = clip(mean[i] + deviations[i] * normal(rng), lower[i], upper[i])


@inlined
def other_label(rng: Stream, label: float, k: int) -> float:
    """Any of k labels but this one. There must be two or more."""
    return float(other_than(rng, k, int(label)))


@leaf
def relabel(rng: Stream, labels: Floats, k: int, rate: float) -> None:
    """Give one row another label, and each of the others at the given rate."""
    first, row = below(rng, len(labels)), skip(rng, rate)
    labels[first] = other_label(rng, labels[first], k)
    while row < len(labels):
        if row != first:
            labels[row] = other_label(rng, labels[row], k)
        row += 1 + skip(rng, rate)


@inlined
def fly(
    x: Floats,
    velocity: Floats,
    own: Floats,
    leader: Floats,
    draws: Floats,
    coefficients: tuple[float, float, float, float],
    lower: Floats,
    upper: Floats,
) -> None:
    """A particle's step: v ← w·v + c₁u₁(own − x) + c₂u₂(leader − x), then x ← x + v.

    `coefficients` are w, c₁, c₂ and the velocity limit as a share of the box. `draws` has u₁ and
    u₂ for each variable. A variable that meets a bound stops there.
    """
    inertia, cognitive, social, top_speed = coefficients
    own_draws, leader_draws = draws[: len(x)], draws[len(x) :]
    for i in range(len(x)):
        to_own, to_leader = own_draws[i] * (own[i] - x[i]), leader_draws[i] * (leader[i] - x[i])
        limit = top_speed * (upper[i] - lower[i])
        step = clip(inertia * velocity[i] + cognitive * to_own + social * to_leader, -limit, limit)
        target = x[i] + step
        x[i] = position = clip(target, lower[i], upper[i])
        velocity[i] = step if position == target else 0.0
