"""Evaluated candidates. Values are always to be minimised, and never NaN."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats


class Score(NamedTuple):
    """Scores compare by Deb's rules: the lower violation wins, and then the lower value."""

    violation: float = math.inf
    value: float = math.inf


@attrs.frozen(eq=False)
class Solution:
    """One candidate, with the kind of space ("box", "labels", ...) that `x` lies in."""

    x: Floats
    value: float
    violation: float
    kind: str

    @staticmethod
    def unevaluated(x: Floats, kind: str) -> "Solution":
        """A starting point."""
        return Solution(x, math.inf, math.inf, kind)

    @property
    def score(self) -> Score:
        return Score(self.violation, self.value)

    def beats(self, rival: "Solution | None") -> bool:
        """Whether it is strictly the better by Deb's rules."""
        return rival is None or self.score < rival.score

    def gain_over(self, earlier: "Solution") -> tuple[float, float]:
        """How much better it is: in violation, or else in value."""
        if self.violation < earlier.violation:
            return earlier.violation - self.violation, 0.0
        return 0.0, earlier.value - self.value if self.value < earlier.value else 0.0

    def user_value(self, sign: float) -> float:
        """The value as a result shows it."""
        return sign * self.value

    def as_population(self) -> "Population":
        """Its candidates: a population of one, or all the points of a Pareto front."""
        return Population.of(self)


@attrs.frozen(eq=False)
class Population:
    """Candidates, one per row of `x`. `a + b` joins two; `a[rows]` picks members.

    With several objectives, `values` too has a row for each.
    """

    x: Floats
    values: Floats
    violations: Floats

    @staticmethod
    def of(solution: Solution) -> "Population":
        """A population of one, with a copy of the solution's x."""
        return Population(
            np.array([solution.x]), np.array([solution.value]), np.array([solution.violation])
        )

    def member(self, index: int, kind: str) -> Solution:
        """One member, which shares its x with the population."""
        value, violation = float(self.values[index]), float(self.violations[index])
        return Solution(self.x[index], value, violation, kind)

    def __len__(self) -> int:
        return len(self.values)

    def __add__(self, other: "Population") -> "Population":
        return Population(
            np.concatenate((self.x, other.x)),
            np.concatenate((self.values, other.values)),
            np.concatenate((self.violations, other.violations)),
        )

    def __getitem__(self, rows: int | slice | list[int] | Array) -> "Population":
        if isinstance(rows, int | np.integer):
            rows = [rows]
        return Population(self.x[rows], self.values[rows], self.violations[rows])
