"""Real and integer variables between bounds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core.arrays import Array
from swarmkit.core.objective import Objective
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.problem import Encoding
from swarmkit.core.space import Space
from swarmkit.spaces.encodings import SameVectors
from swarmkit.spaces.labels import Labels


class Box(Space):
    """Real variables, each between two finite bounds. Equal bounds fix a variable."""

    kind = "box"
    continuous = True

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
        if np.any(np.asarray(integral, bool) != integral):  # such as the variables' positions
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

    def other_encodings(self, objective: Objective) -> Sequence[Encoding]:
        """Reals that span decades can be logarithms. Whole numbers that all run from 0 to k − 1
        can be labels, which suits 0 and 1 best."""
        if self.spans_decades.any():
            from swarmkit.spaces.logarithms import Logarithms

            return [Logarithms(self).encoding(objective)]
        k = int(self.upper[0]) + 1
        if (
            not self.integral.all()
            or self.lower.any()
            or (self.upper != k - 1.0).any()
            or k > 2**31
        ):
            return ()
        return [SameVectors(Labels(self.size, k), objective, self, priority=1 if k == 2 else -1)]

    @property
    def spans_decades(self) -> Array:
        """Whether each variable is real, with positive bounds more than a factor of 100 apart."""
        return (self.lower > 0) & (self.upper > 100 * self.lower) & ~self.integral

    def steps(self) -> Sequence[Neighbourhood]:
        """A Gaussian step in one variable."""
        from swarmkit.spaces.box_operators import Bounds, gaussian_step

        return [Neighbourhood(gaussian_step, Bounds.of(self))]

    def jumps(self) -> Sequence[Neighbourhood]:
        """One variable goes anywhere in its range."""
        from swarmkit.spaces.box_operators import Bounds, uniform_reset

        return [Neighbourhood(uniform_reset, Bounds.of(self))]

    def joint_steps(self) -> Sequence[Neighbourhood]:
        """A Gaussian step in every variable."""
        from swarmkit.spaces.box_operators import Bounds, joint_gaussian_step

        return [Neighbourhood(joint_gaussian_step, Bounds.of(self), cost=self.size)]

    def mutation(self, index: float) -> Neighbourhood:
        """Polynomial mutation."""
        from swarmkit.spaces.box_operators import Polynomial, polynomial_step

        return Neighbourhood(polynomial_step, Polynomial(self.lower, self.upper, index))

    def crossover(self, index: float) -> Crossover:
        """Simulated binary crossover."""
        from swarmkit.spaces.box_operators import SimulatedBinary, simulated_binary

        return Crossover(simulated_binary, SimulatedBinary.of(self, index))
