"""A space: the subsets of a fixed size."""

from collections.abc import Sequence

import numpy as np

import swarmkit
from swarmkit import Crossover, Floats, Neighbourhood


class Subsets(swarmkit.Space):
    """`count` of `size` items. A candidate is 1 for each chosen item and 0 for the others."""

    kind = "subsets"

    def __init__(self, size: int, count: int) -> None:
        if not 0 < count < size:
            raise ValueError(f"count must be from 1 to {size - 1}, not {count}")
        self.size, self.count = size, count
        self.lower, self.upper, self.integral = np.zeros(size), np.ones(size), np.full(size, True)

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        return self.repair(rng.random((count, self.size)))

    def repair(self, x: Floats) -> Floats:
        """Choose the items with the greatest numbers."""
        ranks = np.argsort(-x, axis=-1, kind="stable").argsort(axis=-1)
        return (ranks < self.count).astype(np.float64)

    def decode(self, x: Floats) -> swarmkit.Array:
        """A mask of the chosen items."""
        return x == 1

    def steps(self) -> Sequence[Neighbourhood]:
        from swarmkit_example.subset_operators import exchange

        return [Neighbourhood(exchange, choices=min(self.count, self.size - self.count), cost=2)]

    def crossover(self, index: float) -> Crossover:
        from swarmkit_example.subset_operators import redeal

        return Crossover(redeal)
