"""The orders of a number of items."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.objective import Kernel, Objective
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.parameters import check
from swarmkit.core.problem import Encoding
from swarmkit.core.space import Space
from swarmkit.spaces.box import Box
from swarmkit.spaces.encodings import RandomKeys


class Permutation(Space):
    """The items 0 to `size` − 1 in some order, as an int64 array.

    `costs[a, b]` may estimate the cost of putting b right after a, for `aco` to be guided by.
    """

    kind = "permutation"
    distinct = True
    dtype = np.int64

    def __init__(self, size: int, costs: ArrayLike | None = None) -> None:
        check("size", size, "int", at_least=1)
        self.size = size = int(size)
        self.lower, self.upper = np.zeros(size), np.full(size, size - 1.0)
        self.integral = np.ones(size, bool)
        self.costs = None if costs is None else np.ascontiguousarray(costs, np.float64)
        if self.costs is not None and self.costs.shape != (size, size):
            raise ValueError(f"costs must have shape {size, size}, not {self.costs.shape}")

    @functools.cached_property
    def points(self) -> float:
        return float(math.factorial(min(self.size, 100)))

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.permuted(np.tile(np.arange(self.size, dtype=np.float64), (count, 1)), axis=1)

    def repair(self, x: Floats) -> Floats:
        """The rank of each entry, which leaves a permutation as it is."""
        return np.ascontiguousarray(np.argsort(x, kind="stable").argsort(), np.float64)

    def encode(self, decoded: Any) -> Floats:
        x = super().encode(decoded)
        if x.shape[-1] == self.size and (np.sort(x) != np.arange(self.size)).any():
            raise ValueError(
                f"a permutation must hold each of 0 to {self.size - 1} once, not {decoded!r:.80}"
            )
        return x

    def other_encodings(self, objective: Objective) -> Sequence[Encoding]:
        """Random keys, for the methods on reals."""
        keys = Box(np.zeros(self.size), np.ones(self.size))
        return [RandomKeys.of(self, keys, objective)]

    # Moves

    def steps(self) -> Sequence[Neighbourhood]:
        """Swaps, insertions, reversals and block moves."""
        return [self.swaps(), self.insertions(), self.reversals(), self.block_moves()]

    def swaps(self) -> Neighbourhood:
        """The items at two places change places."""
        from swarmkit.spaces.permutation_moves import swap

        return Neighbourhood(swap, choices=self.size // 2, cost=2)

    def insertions(self) -> Neighbourhood:
        """An item goes next to another."""
        from swarmkit.spaces.permutation_moves import insert

        return self._joining(insert)

    def reversals(self) -> Neighbourhood:
        """A stretch is reversed, so that two items become neighbours: 2-opt."""
        from swarmkit.spaces.permutation_moves import reverse

        return self._joining(reverse)

    def block_moves(self) -> Neighbourhood:
        """A stretch that ends in an item goes next to another, either way round: Or-opt."""
        from swarmkit.spaces.permutation_moves import move_block

        return self._joining(move_block)

    def mutation(self, index: float) -> Neighbourhood:
        """A swap, an insertion or a reversal, at random."""
        from swarmkit.spaces.permutation_moves import any_move

        return self._joining(any_move)

    def partners(self) -> Integers | None:
        """For each item, a row of the items that moves may put it next to. None stands for all."""
        return None

    def _joining(self, kernel: Kernel) -> Neighbourhood:
        from swarmkit.spaces.permutation_moves import Partners

        if (partners := self.partners()) is None:
            return Neighbourhood(kernel, Partners(np.empty((0, 0), np.int64)), self.size - 1)
        return Neighbourhood(kernel, Partners(partners), partners.shape[1])

    # Crossovers

    def crossover(self, index: float) -> Crossover:
        """Order crossover."""
        from swarmkit.spaces.permutation_crossovers import Scratch, order

        return Crossover(order, Scratch.empty(self.size))
