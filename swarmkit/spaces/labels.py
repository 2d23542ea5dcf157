"""One of k unordered labels for each variable."""

from collections.abc import Sequence

import numpy as np

from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.parameters import check
from swarmkit.core.space import Space


class Labels(Space):
    """One label from 0 to k − 1 for each of `size` variables."""

    kind = "labels"

    def __init__(self, size: int, k: int) -> None:
        check("size", size, "int", at_least=1)
        check("k", k, "int", at_least=1)
        self.size, self.k = size, k
        # Views that take no memory: a kernel should use `k`, not these.
        self.lower = np.broadcast_to(0.0, size)
        self.upper = np.broadcast_to(k - 1.0, size)
        self.integral = np.broadcast_to(True, size)

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        narrow = np.min_scalar_type(self.k)
        return rng.integers(self.k, size=(count, self.size), dtype=narrow).astype(np.float64)

    def decode(self, x: Floats) -> Integers:
        """The labels as int64."""
        return x.astype(np.int64)

    def steps(self) -> Sequence[Neighbourhood]:
        """One variable takes another label."""
        from swarmkit.spaces.label_operators import LabelCount, relabel_one

        return [Neighbourhood(relabel_one, LabelCount(self.k), choices=self.k - 1)]

    def joint_steps(self) -> Sequence[Neighbourhood]:
        """Two variables exchange their labels, which keeps the count of each label."""
        from swarmkit.spaces.label_operators import exchange

        return [Neighbourhood(exchange, cost=2)]

    def crossover(self, index: float) -> Crossover:
        """One-point crossover."""
        from swarmkit.spaces.label_operators import one_point

        return Crossover(one_point)
