"""The pheromone that the ants lay: equations 1, 2 and 4 of Ghosh et al. (2008).

Lengths are in units of δ√2. Each vector holds one number for each of 32 locations.
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf
from swarmkit.kernels.vectors.blocks import distances_to_four
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    fma,
    load,
    mask_bits,
    minimum,
    store,
)
from swarmkit_apc.shared.neighbors import SortedPoints, distances_to_box
from swarmkit_apc.vectors import truncated_gaussian

_CUTOFF = 17.0  # the r² at which pheromone is lost in float32's rounding, beside an ant's own


class Pheromone(NamedTuple):
    sources: SortedPoints
    weights: Array  # they sum to 1, which is the paper's 1/n; then three zeros
    cutoff: float

    @classmethod
    def laid_by(cls, points: Array, weights: Floats) -> "Pheromone":
        sources = SortedPoints.of(points)
        shares = np.append(weights[sources.numbers] / weights.sum(), np.zeros(3))
        cutoff = _CUTOFF + min(np.ptp(np.log(weights)), _CUTOFF)
        return cls(sources, shares.astype(points.dtype), cutoff)


class Probes(NamedTuple):
    """One block of locations, and what `sense` finds at each."""

    locations: Array
    pulls: Array
    densities: Floats


@inlined
def _intensity(pheromone: Pheromone, source: int, squared_distances: Vector) -> Vector:
    """Equation 1: Δτ(a, x) = exp(−d(a, x)² / 2δ²), times the ant's weight."""
    return truncated_gaussian(squared_distances, pheromone.cutoff) * pheromone.weights[source]


@leaf
def sense(pheromone: Pheromone, probes: Probes) -> None:
    """Equation 2, the density Σ Δτ(aⱼ, x), and equation 4, the pull Next = Σ (xⱼ − x)·Δτ(aⱼ, x).

    The sources are taken four at a time, and those beyond the cutoff are skipped.
    """
    points, last = pheromone.sources.points, len(pheromone.sources.points) - 1
    locations, cutoff = probes.locations, pheromone.cutoff
    density = broadcast(0, locations)
    for feature in range(points.shape[1]):
        store(probes.pulls, (0, feature), density)
    for box in range(len(pheromone.sources.lows)):
        if not mask_bits(distances_to_box(locations, 0, pheromone.sources, box) < cutoff):
            continue
        for a in range(box * LANES, min((box + 1) * LANES, last + 1), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            to_a, to_b, to_c, to_d = distances_to_four(locations, 0, points, a, b, c, d)
            if not mask_bits(minimum(minimum(to_a, to_b), minimum(to_c, to_d)) < cutoff):
                continue
            of_a, of_b = _intensity(pheromone, a, to_a), _intensity(pheromone, a + 1, to_b)
            of_c, of_d = _intensity(pheromone, a + 2, to_c), _intensity(pheromone, a + 3, to_d)
            density += (of_a + of_b) + (of_c + of_d)
            for feature in range(points.shape[1]):
                x, pull = load(locations, (0, feature)), load(probes.pulls, (0, feature))
                pull = fma(of_a, points[a, feature] - x, fma(of_b, points[b, feature] - x, pull))
                pull = fma(of_c, points[c, feature] - x, fma(of_d, points[d, feature] - x, pull))
                store(probes.pulls, (0, feature), pull)
    store(probes.densities, 0, density)
