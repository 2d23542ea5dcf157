"""One of k unordered labels for each variable."""

from collections.abc import Sequence

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Objective
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.parameters import check
from swarmkit.core.problem import Encoding
from swarmkit.core.space import Space
from swarmkit.spaces.encodings import SameVectors


class Labels(Space):
    """One label from 0 to k − 1 for each of `size` variables, as an int64 array."""

    kind = "labels"
    dtype = np.int64

    def __init__(self, size: int, k: int) -> None:
        check("size", size, "int", at_least=1)
        check("k", k, "int", at_least=1)
        self.size, self.k = size, k
        # Views that take no memory: a kernel should use `k`, not these.
        self.lower, self.upper = np.broadcast_to([[0.0], [k - 1.0]], (2, size))
        self.integral = self.unordered = np.broadcast_to(True, size)

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        narrow = np.min_scalar_type(self.k)
        return rng.integers(self.k, size=(count, self.size), dtype=narrow).astype(np.float64)

    def other_encodings(self, objective: Objective) -> Sequence[Encoding]:
        """A box of whole numbers, for the methods on reals."""
        from swarmkit.spaces.box import Box

        if type(self).repair is not Space.repair:  # the box would not know a subclass's rules
            return ()
        return [SameVectors(Box(self.lower, self.upper, True), objective, self, priority=-1)]

    def steps(self) -> Sequence[Neighbourhood]:
        """One variable takes another label."""
        from swarmkit.spaces.label_operators import LabelCount, relabel_one

        return [Neighbourhood(relabel_one, LabelCount(self.k), choices=self.k - 1)]

    def joint_steps(self) -> Sequence[Neighbourhood]:
        """Two variables exchange their labels, which keeps the count of each label."""
        from swarmkit.spaces.label_operators import exchange

        return [Neighbourhood(exchange, cost=2)]

    def crossover(self, index: float) -> Crossover:
        """Uniform crossover, since neighbouring variables need not be related."""
        from swarmkit.spaces.label_operators import uniform_crossover

        return Crossover(uniform_crossover)
