"""Choosing points for their hypervolume where there are too many objectives to compute it.

The hypervolume is proportional to the mean of length^m over random rays from the reference point,
each of which ends where it leaves what the points dominate (Deng and Zhang 2019).
"""

import functools
import math

import numpy as np

from swarmkit.core._numba.jit import inlined, kernel
from swarmkit.core.arrays import Array, Floats, Integers

_RAYS = 4096


def by_rays(gaps: Floats, first: Integers, count: int) -> Integers:
    """Up to `count` columns, from `first` on, each adding most to the estimated hypervolume.

    `gaps` has each point's distances from the reference point. Fewer come back if no more add any.
    """
    slopes, gaps = _inverse_directions(len(gaps)), np.maximum(gaps.T, 0).astype(np.float32, "C")
    candidates = np.union1d(first, _longest(gaps, slopes))
    volumes = _lengths(gaps[candidates], slopes)
    volumes /= max(volumes.max(), 1e-30)
    volumes **= gaps.shape[1]
    chosen = np.searchsorted(candidates, first).tolist()
    covered, gains = volumes[chosen].max(axis=0), np.full(len(candidates), math.inf)
    while len(chosen) < count and gains[best := int(gains.argmax())] > 0:
        gains[best] = np.maximum(volumes[best] - covered, 0).sum()  # gains only ever shrink
        if gains[best] == gains.max() > 0:
            chosen.append(best)
            covered = np.maximum(covered, volumes[best])
    return candidates[chosen]


@functools.lru_cache(4)
def _inverse_directions(objectives: int) -> Array:
    directions = abs(np.random.default_rng(0).normal(size=(objectives, _RAYS)))
    return (np.linalg.norm(directions, axis=0) / directions).astype(np.float32)


@inlined
def _measure(gaps: Array, slopes: Array, lengths: Array) -> None:
    """How far each ray runs within what one point dominates."""
    lengths[:] = math.inf
    for j in range(len(gaps)):
        gap, row = gaps[j], slopes[j]
        for ray in range(len(lengths)):
            length = gap * row[ray]
            lengths[ray] = length if length < lengths[ray] else lengths[ray]


@kernel
def _lengths(gaps: Array, slopes: Array) -> Array:
    lengths = np.empty((len(gaps), slopes.shape[1]), np.float32)
    for point in range(len(gaps)):
        _measure(gaps[point], slopes, lengths[point])
    return lengths


@kernel
def _longest(gaps: Array, slopes: Array) -> Array:
    """For each ray, the point that lets it run farthest."""
    rays = slopes.shape[1]
    lengths, records = np.empty(rays, np.float32), np.zeros(rays, np.float32)
    owners = np.zeros(rays, np.int32)
    for point in range(len(gaps)):
        _measure(gaps[point], slopes, lengths)
        for ray in range(rays):
            if lengths[ray] > records[ray]:
                records[ray], owners[ray] = lengths[ray], point
    return owners
