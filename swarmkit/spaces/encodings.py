"""Searching one space in place of another."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Compiled, Kernel, Objective
from swarmkit.core.problem import Encoding
from swarmkit.core.space import Space


@attrs.frozen
class Composed(Objective):
    """`objective(transform(x))`. `transform_kernel` does the same to the objective's kernel."""

    objective: Objective
    transform: Callable[[Floats], Floats]
    transform_kernel: Callable[[Compiled], Compiled]

    def evaluate(self, x: Floats) -> Floats:
        return self.objective.evaluate(self.transform(x))

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        return self.objective.evaluate_with_violations(self.transform(x), threads)

    def compiled(self) -> Compiled | None:
        inner = self.objective.compiled()
        return inner and self.transform_kernel(inner)

    @property
    def concurrent(self) -> bool:
        return self.objective.concurrent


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

    @staticmethod
    def of(permutations: Space, keys: Space, objective: Objective) -> "RandomKeys":
        of_keys = Composed(objective, _sorted_items, _kernel_of_keys)
        return RandomKeys(keys, of_keys, permutations, priority=-1)

    def decode(self, x: Floats) -> Any:
        return self.original.decode(_sorted_items(x))

    def decode_rows(self, x: Floats) -> Any:
        return Encoding(self.original, self.objective).decode_rows(_sorted_items(x))

    def encode(self, solution: Any) -> Floats:
        return (self.original.encode(solution).argsort() + 0.5) / self.space.size

    @property
    def points(self) -> float:
        return self.original.points

    def hash_kernel(self) -> Kernel:
        from swarmkit.spaces.encoding_kernels import hash_keys

        return hash_keys


def _sorted_items(keys: Floats) -> Floats:
    return keys.argsort(kind="stable").astype(np.float64)


def _kernel_of_keys(objective: Compiled) -> Compiled:
    from swarmkit.spaces.encoding_kernels import of_keys

    return of_keys(objective)
