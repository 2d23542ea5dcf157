"""The pheromone that ants lay, and their climb on it (Ghosh et al., equations 1 to 4).

Lengths are in units of δ√2, so that the pheromone at a distance r is exp(−r²).
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, kernel, leaf, spans, spread
from swarmkit.kernels.arrays import aligned, middle_row
from swarmkit.kernels.vectors.blocks import distances_to_four
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    fma,
    load,
    mask_bits,
    minimum,
    select,
    store,
)
from swarmkit_apc.neighbors import Sorted, distances_to_box
from swarmkit_apc.shapes import add_multiple, dot

_FADED = 17.0  # the r² at which it is lost in float32's rounding, beside an ant's own
_STANDSTILL = 1e-4
_STRIDE = 0.1  # the most that a creeping step is lengthened to
_NARROW = 256  # within this of the origin, float32 tells places a standstill apart
_ANTS_PER_JOB = 1024


class Gait(NamedTuple):
    """How ants step: by η times the pull, over n if `literal` and over the density otherwise."""

    eta: float
    literal: bool
    steps: int


class _Field(NamedTuple):
    sources: Sorted
    weights: Array  # they sum to 1, which is the paper's 1/n; then zeros, to a multiple of four
    faded: float


class _Ants(NamedTuple):
    """A row for each. Its next step is its factor times its shift, the pull over the density."""

    places: Floats
    densities: Floats
    shifts: Floats
    factors: Floats


def ascend(
    points: Floats, weights: Floats, delta: float, gait: Gait, threads: int
) -> tuple[Floats, Floats]:
    """Where each point's ant ends its climb, and the density there."""
    unit = delta * math.sqrt(2)
    starts = (points - middle_row(points)) / unit
    ants = _Ants(starts.copy(), np.zeros(len(starts)), np.zeros_like(starts), np.zeros(len(starts)))
    precision = np.float32 if max(starts.max(), -starts.min()) < _NARROW else np.float64
    sources = Sorted.of(starts.astype(precision))
    shares = np.append(weights[sources.numbers] / weights.sum(), np.zeros(3)).astype(precision)
    field = _Field(sources, shares, _FADED + min(np.ptp(np.log(weights)), _FADED))

    def climb(span: tuple[int, int]) -> None:
        scratch = aligned((2, points.shape[1], LANES), precision)
        _climb(field, gait, ants, sources.numbers[slice(*span)].copy(), scratch)

    spread(climb, spans(len(points), _ANTS_PER_JOB), threads)
    return points + (ants.places - starts) * unit, ants.densities


@kernel
def _climb(field: _Field, gait: Gait, ants: _Ants, climbing: Integers, scratch: Array) -> None:
    """All take a step a round, 32 near ones at a time. Those that stop drop out of `climbing`."""
    features, left = scratch.shape[1], len(climbing)
    shift, densities = np.empty(features), np.empty(LANES)
    for _ in range(gait.steps + 1):
        count, left = left, 0
        for first in range(0, count, LANES):
            for lane in range(LANES):
                ant = climbing[min(first + lane, count - 1)]
                for feature in range(features):
                    step = ants.factors[ant] * ants.shifts[ant, feature]
                    scratch[0, feature, lane] = ants.places[ant, feature] + step
            store(densities, 0, _sense(field, scratch))
            for lane in range(min(LANES, count - first)):
                for feature in range(features):
                    shift[feature] = scratch[1, feature, lane] / densities[lane]
                ant = climbing[left] = climbing[first + lane]
                left += _take_step(gait, ants, ant, densities[lane], shift)
        if not left:
            break


@inlined
def _take_step(gait: Gait, ants: _Ants, ant: int, density: float, shift: Floats) -> bool:
    """Move to where this was sensed, unless it is no higher, and say whether the climb goes on."""
    # Less than twice the shift always rises, so there a fall is only rounding.
    if density <= ants.densities[ant] and (gait.eta >= 2 or density == 0):
        return False
    add_multiple(ants.places[ant], ants.factors[ant], ants.shifts[ant])
    ants.densities[ant] = density
    ants.factors[ant] = _factor(gait, density, shift, ants.shifts[ant], ants.factors[ant])
    for feature in range(len(shift)):
        ants.shifts[ant, feature] = shift[feature]
    return dot(shift, shift) > _STANDSTILL**2


@inlined
def _factor(gait: Gait, density: float, shift: Floats, earlier: Floats, factor: float) -> float:
    """The next step as a multiple of the mean shift, given the shift and the factor before."""
    if gait.literal:
        return gait.eta * density
    if factor == 0 or gait.eta >= 2:
        return gait.eta
    # Where the shift is short and changes slowly, the secant rule says how far it has to go.
    secant = factor / max(1 - dot(shift, earlier) / dot(earlier, earlier), 1e-9)
    return max(gait.eta, min(secant, gait.eta * _STRIDE / math.sqrt(dot(shift, shift))))


@leaf
def _sense(field: _Field, scratch: Array) -> Vector:
    """The density at the places in block 0 of `scratch`. Block 1 gets the pull, Σ w·(x − place)."""
    points, last = field.sources.points, len(field.sources.points) - 1
    density = broadcast(0, scratch)
    for feature in range(points.shape[1]):
        store(scratch, (1, feature), density)
    for run in range(len(field.sources.lows)):
        if not mask_bits(distances_to_box(scratch, 0, field.sources, run) < field.faded):
            continue
        for a in range(run * LANES, min((run + 1) * LANES, last + 1), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            to_a, to_b, to_c, to_d = distances_to_four(scratch, 0, points, a, b, c, d)
            if not mask_bits(minimum(minimum(to_a, to_b), minimum(to_c, to_d)) < field.faded):
                continue
            of_a, of_b = _scent(field, a, to_a), _scent(field, a + 1, to_b)
            of_c, of_d = _scent(field, a + 2, to_c), _scent(field, a + 3, to_d)
            density += (of_a + of_b) + (of_c + of_d)
            for feature in range(points.shape[1]):
                x, pull = load(scratch, (0, feature)), load(scratch, (1, feature))
                pull = fma(of_a, points[a, feature] - x, fma(of_b, points[b, feature] - x, pull))
                pull = fma(of_c, points[c, feature] - x, fma(of_d, points[d, feature] - x, pull))
                store(scratch, (1, feature), pull)
    return density


@inlined
def _scent(field: _Field, source: int, squared: Vector) -> Vector:
    """weight · exp(−squared), as the 32nd power of a Taylor series: LLVM's exp is not a vector."""
    series = fma(squared, -1 / 32**5 / 120, 1 / 32**4 / 24)
    for term in (-1 / 32**3 / 6, 1 / 32**2 / 2, -1 / 32, 1.0):
        series = fma(series, squared, term)
    series = select(squared < field.faded, series, 0)
    for _ in range(5):
        series = series * series
    return series * field.weights[source]
