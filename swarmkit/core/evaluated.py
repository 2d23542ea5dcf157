"""The discrete points that a run has evaluated, so that none is evaluated twice."""

import functools
import math

import numpy as np

from swarmkit.core.arrays import Floats, Integers

MOST_REPEATS = 4096  # known points in a row, after which a search counts as converged
_MOST_POINTS = 2**18  # which take 12 MB


class EvaluatedPoints:
    """A hash table with linear probing, shared by a run and its parts. Once full, it is emptied.

    It maps a 64-bit hash of a point (0 in a free slot) to its values and violation as they came.
    """

    def __init__(self, points: float, evaluations: int | None, objectives: int = 1) -> None:
        self.points, self.count, self.objectives = points, 0, objectives
        self.capacity = int(min(points, evaluations or math.inf, _MOST_POINTS))

    @functools.cached_property
    def keys(self) -> Integers:
        return np.zeros(2 << (self.capacity - 1).bit_length(), np.int64)

    @functools.cached_property
    def outcomes(self) -> Floats:
        return np.empty((len(self.keys), self.objectives + 1))

    @property
    def covers_space(self) -> bool:
        return self.count >= self.points

    def snapshot(self) -> tuple[Integers, Integers, Floats]:
        slots = np.flatnonzero(self.keys)
        return slots, self.keys[slots], self.outcomes[slots]

    def restore(self, slots: Integers, keys: Integers, outcomes: Floats) -> None:
        self.keys[slots], self.outcomes[slots], self.count = keys, outcomes, len(slots)
