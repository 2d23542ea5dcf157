"""The best of a run with several objectives."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.fronts.indicators import hypervolume
from swarmkit.core.fronts.subsets import REFERENCE, extent
from swarmkit.core.population import Population, Solution


class Stage(NamedTuple):
    """A thinned front as it once stood. Its hypervolume waits for the final reference point."""

    evaluations: int
    time: float
    values: Floats
    violation: float
    source: str


@attrs.frozen(eq=False)
class Front(Solution):
    """Mutually non-dominated `members`, which all have the least violation that was found.

    `x` is the knee, and `value` is minus the hypervolume up to `reference`, or 0 if infeasible.
    """

    members: Population
    reference: Floats

    @staticmethod
    def of(members: Population, kind: str) -> "Front":
        values, violation = members.values, float(members.violations[0])
        if not np.isfinite(values).all():
            return Front(members.x[0], math.inf, violation, kind, members, values[0])
        ideal, ranges = extent(values)
        reference = ideal + REFERENCE * ranges
        volume = 0.0 if violation else hypervolume(values, reference)
        return Front(members.x[knee(values)], -volume, violation, kind, members, reference)

    def as_population(self) -> Population:
        return self.members

    def user_value(self, sign: float) -> float:
        return -self.value

    def beats(self, rival: Solution | None) -> bool:
        """Whether it is nearer to feasible, or has a point that the rival does not match."""
        if not isinstance(rival, Front) or self.violation != rival.violation:
            return rival is None or self.violation < rival.violation
        theirs = rival.members.values
        return not all((theirs <= own).all(axis=1).any() for own in self.members.values)

    def gain_over(self, earlier: Solution) -> tuple[float, float]:
        if self.violation or earlier.violation:
            return super().gain_over(earlier)[0], 0.0
        before = hypervolume(earlier.as_population().values, self.reference)
        return 0.0, max(1 + before / self.value, 0.0) if self.value else 0.0


def knee(values: Floats) -> int:
    """The place of the point that bulges most towards the ideal point (Das 1999).

    A front that nowhere bulges has no knee, and gives the compromise for equal weights.
    """
    ideal, ranges = extent(values)
    sums = ((values - ideal) / ranges).sum(axis=1)
    if sums.min() < _LEAST_BULGE * sums[values.argmax(axis=0)].min():
        return int(sums.argmin())
    return compromise(values, np.ones(values.shape[1]))


_LEAST_BULGE = 0.95  # the sum of a knee's scaled objectives, against that of the front's ends


def compromise(values: Floats, weights: Floats) -> int:
    """The place of the point whose greatest weighted distance from the ideal point is least.

    Objectives are scaled by the front's extent. This is the augmented Chebyshev function, which,
    unlike a weighted sum, can pick any point of a concave front.
    """
    ideal, ranges = extent(values)
    scaled = (values - ideal) / ranges
    return int(
        ((weights / weights.max() * scaled).max(axis=1) + 1e-9 * scaled.sum(axis=1)).argmin()
    )
