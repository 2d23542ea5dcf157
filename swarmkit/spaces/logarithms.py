"""Searching the widest ranges of a box by their logarithms."""

from typing import Any

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Objective
from swarmkit.core.problem import Encoding
from swarmkit.spaces.box import Box
from swarmkit.spaces.encoding_kernels import LogBox, expand_rows, of_logarithms
from swarmkit.spaces.encodings import Composed


class Logarithms(Box):
    """The `original` box, with the logarithm to base 10 of each variable that spans decades."""

    kind = "logarithms"

    def __init__(self, original: Box) -> None:
        self.original, self._is_log = original, original.spans_decades
        self._log_box = LogBox(original.lower, original.upper, np.flatnonzero(self._is_log))
        lower, upper = self._logarithms(original.lower), self._logarithms(original.upper)
        super().__init__(lower, upper, original.integral)
        self.unordered = original.unordered

    def expand(self, x: Floats) -> Floats:
        """The original's candidate, or rows of them."""
        expanded = self.repair(x)
        expand_rows(self._log_box, expanded.reshape(-1, self.size))
        return expanded

    def decode(self, x: Floats) -> Any:
        return self.original.decode(self.expand(x))

    def encode(self, decoded: Any) -> Floats:
        return self._logarithms(self.original.encode(decoded))

    def encoding(self, objective: Objective) -> Encoding:
        composed = Composed(objective, self.expand, lambda each: of_logarithms(each, self._log_box))
        return Encoding(self, composed, priority=-1)

    def _logarithms(self, x: Floats) -> Floats:
        return np.log10(x, out=x.copy(), where=self._is_log)
