"""Searching one space in place of another."""

from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Compiled, Objective
from swarmkit.core.problem import Encoding
from swarmkit.core.space import Space


@attrs.frozen(eq=False)
class SameVectors(Encoding):
    """A space with the same candidates as the `original`, and other operators."""

    original: Space

    def decode(self, x: Floats) -> Any:
        return self.original.decode(x)

    def decode_rows(self, x: Floats) -> Any:
        return Encoding(self.original, self.objective).decode_rows(x)

    def encode(self, solution: Any) -> Floats:
        return self.original.encode(solution)


@attrs.frozen(eq=False)
class RandomKeys(Encoding):
    """A permutation as a key from 0 to 1 for each item, by which they are sorted (Bean 1994)."""

    original: Space

    def decode(self, x: Floats) -> Any:
        return self.original.decode(_sorted_items(x))

    def decode_rows(self, x: Floats) -> Any:
        return Encoding(self.original, self.objective).decode_rows(_sorted_items(x))

    def encode(self, solution: Any) -> Floats:
        return (self.original.encode(solution).argsort() + 0.5) / self.space.size


@attrs.frozen
class OfKeys(Objective):
    """An objective of permutations of `size` items, as one of random keys."""

    objective: Objective
    size: int

    def evaluate(self, x: Floats) -> Floats:
        return self.objective.evaluate(_sorted_items(x))

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        return self.objective.evaluate_with_violations(_sorted_items(x), threads)

    def compiled(self) -> Compiled | None:
        from swarmkit.spaces.key_kernels import of_keys

        inner = self.objective.compiled()
        return inner and of_keys(inner, self.size)

    @property
    def concurrent(self) -> bool:
        return self.objective.concurrent


def _sorted_items(keys: Floats) -> Floats:
    return keys.argsort(kind="stable").astype(np.float64)
