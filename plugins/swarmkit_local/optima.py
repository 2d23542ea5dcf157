"""The optima that descents have reached, and when further starts are not worth while."""

import attrs
import numpy as np

from swarmkit import Array, Floats, Space

_NEAR = 0.02  # ends this close in every variable, as a share of its range, are one optimum


@attrs.define
class Optima:
    """The distinct optima, one per row, and how many descents ended at each."""

    x: Floats
    visits: Array

    @staticmethod
    def empty(size: int) -> "Optima":
        return Optima(np.empty((0, size)), np.empty(0, np.int64))

    @property
    def descents(self) -> int:
        return int(self.visits.sum())

    def add(self, x: Floats, space: Space) -> None:
        near = (abs(self.x - x) <= _NEAR * (space.upper - space.lower)).all(axis=1)
        if len(same := np.flatnonzero(near)):
            self.visits[same[0]] += 1
        else:
            self.x, self.visits = np.vstack((self.x, x)), np.append(self.visits, 1)

    def seem_complete(self) -> bool:
        """Whether under half an optimum is expected to be unseen (Boender and Rinnooy Kan 1987)."""
        descents, seen = self.descents, len(self.visits)
        return descents > seen + 2 and seen * (descents - 1) / (descents - seen - 2) < seen + 0.5

    def seem_too_many(self, progress: float) -> bool:
        """Whether there are more than the budget can visit, if these descents took that share."""
        # As in the birthday problem, the rate of coincidences tells how many basins there are.
        descents, coincidences = self.descents, int(self.visits @ (self.visits - 1)) / 2
        return descents * (descents - 1) / 2 / (coincidences + 1) * progress > descents
