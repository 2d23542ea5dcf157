"""Searching the widest ranges of a box by their logarithms."""

from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Objective
from swarmkit.core.problem import Encoding
from swarmkit.spaces.box import Box


class Logarithms(Box):
    """The `original` box, with the logarithm to base 10 of each variable that spans decades."""

    kind = "logarithms"

    def __init__(self, original: Box) -> None:
        self.original, self._is_log = original, original.spans_decades
        lower, upper = self._logarithms(original.lower), self._logarithms(original.upper)
        super().__init__(lower, upper, original.integral)
        self.unordered = original.unordered

    def expand(self, x: Floats) -> Floats:
        """The original's candidate, or rows of them."""
        return self.original.repair(np.power(10.0, x, out=x.copy(), where=self._is_log))

    def decode(self, x: Floats) -> Any:
        return self.original.decode(self.expand(x))

    def encode(self, decoded: Any) -> Floats:
        return self._logarithms(self.original.encode(decoded))

    def encoding(self, objective: Objective) -> Encoding:
        return Encoding(self, _OfLogarithms(objective, self), priority=-1)

    def _logarithms(self, x: Floats) -> Floats:
        return np.log10(x, out=x.copy(), where=self._is_log)


@attrs.frozen
class _OfLogarithms(Objective):
    objective: Objective
    space: Logarithms

    def evaluate(self, x: Floats) -> Floats:
        return self.objective.evaluate(self.space.expand(x))

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        return self.objective.evaluate_with_violations(self.space.expand(x), threads)
