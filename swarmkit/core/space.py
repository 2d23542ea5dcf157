"""Where candidates live. In either space a candidate is a float64 vector."""

import functools
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.parameters import check


class Space:
    """`size` variables between `lower` and `upper`, whole numbers where `integral`."""

    kind: ClassVar[str]
    size: int
    lower: Floats
    upper: Floats
    integral: Array

    @functools.cached_property
    def has_integers(self) -> bool:
        return bool(self.integral.any())

    @functools.cached_property
    def is_point(self) -> bool:
        return bool((self.lower == self.upper).all())

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Uniform candidates, one per row."""
        margin = 0.5 * self.integral  # gives the end values of an integer their full share
        width = self.upper - self.lower + 2 * margin
        return self.repair(self.lower - margin + width * rng.random((count, self.size)))

    def repair(self, x: Floats) -> Floats:
        """A copy moved to the nearest point of the space. NaN goes to the lower bound."""
        inside = np.fmax(x, self.lower, order="C")
        np.fmin(inside, self.upper, out=inside)
        return np.rint(inside, out=inside, where=self.integral) if self.has_integers else inside


class Box(Space):
    """Real variables, each between two finite bounds. Equal bounds fix a variable."""

    kind = "box"

    def __init__(self, lower: ArrayLike, upper: ArrayLike, integral: ArrayLike = False) -> None:
        low, high = (np.array(bound, dtype=np.float64, ndmin=1) for bound in (lower, upper))
        if low.ndim != 1 or low.shape != high.shape or not low.size:
            raise ValueError(
                f"bounds need one lower and one upper value for each variable, "
                f"not shapes {low.shape} and {high.shape}"
            )
        if np.shape(integral) not in ((), low.shape):
            raise ValueError(
                f"integrality has {np.size(integral)} entries for {low.size} variables"
            )
        if not np.isin(integral, (False, True)).all():  # such as the variables' positions
            raise ValueError(
                f"integrality must be True or False for each variable, not {integral!r:.80}"
            )
        self.size, self.lower, self.upper = low.size, low, high
        self.integral = np.full(low.shape, integral, dtype=bool)
        self._require((abs(low) < 1e300) & (abs(high) < 1e300), "must be finite")
        self._require(low <= high, "are reversed")
        if self.has_integers:
            self._require(~self.integral | (np.ceil(low) <= high), "hold no whole number")
            np.ceil(low, out=low, where=self.integral)
            np.floor(high, out=high, where=self.integral)

    def _require(self, sound: Array, complaint: str) -> None:
        if not sound.all():
            i = int(sound.argmin())
            raise ValueError(
                f"the bounds of variable {i} {complaint}: "
                f"lower {self.lower[i]:.15g}, upper {self.upper[i]:.15g}"
            )


class Labels(Space):
    """One label from 0 to k − 1 for each of `size` rows."""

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
