"""The optima that descents have reached, and what they say about those not yet seen."""

import attrs
import numpy as np

from swarmkit import Array, Floats, Space

_NEAR = 0.02  # ends this close in every variable, as a share of its range, are one optimum


@attrs.define
class Census:
    ends: Floats
    visits: Array

    @staticmethod
    def empty(size: int) -> "Census":
        return Census(np.empty((0, size)), np.empty(0, np.int64))

    @property
    def descents(self) -> int:
        return int(self.visits.sum())

    def add(self, x: Floats, space: Space) -> None:
        near = (abs(self.ends - x) <= _NEAR * (space.upper - space.lower)).all(axis=1)
        if len(same := np.flatnonzero(near)):
            self.visits[same[0]] += 1
        else:
            self.ends, self.visits = np.vstack((self.ends, x)), np.append(self.visits, 1)

    def is_conclusive(self, progress: float) -> bool:
        """Whether further descents are idle, given the share of the budget that these took."""
        descents, seen = self.descents, len(self.visits)
        if descents > seen + 2 and seen * (descents - 1) / (descents - seen - 2) < seen + 0.5:
            return True
        # As in the birthday problem, the rate of coincidences tells how many basins there are.
        coincidences = int(self.visits @ (self.visits - 1)) / 2
        needed = descents * (descents - 1) / 2 / (coincidences + 1)
        return needed * progress > descents
