"""Where candidates lie. In every space a candidate is a float64 vector."""

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import Unsuitable
from swarmkit.core.operators import Crossover, Neighbourhood

if TYPE_CHECKING:
    from swarmkit.core.objective import Objective
    from swarmkit.core.problem import Encoding


class Space:
    """`size` variables between `lower` and `upper`, whole numbers where `integral`.

    A subclass sets those four and a `kind`. With `steps` it can be searched by `sa` and `ts`, and
    with `crossover` also by `ga`. In a `continuous` space a step can have any length, and a search
    may hold fractions in the integer variables, which are rounded for each evaluation.
    """

    kind: ClassVar[str]
    continuous: ClassVar[bool] = False
    distinct: ClassVar[bool] = False  # whether no two variables of a candidate may be equal
    dtype: ClassVar[type] = np.float64  # of a decoded candidate: this or int64
    size: int
    lower: Floats
    upper: Floats
    integral: Array

    @functools.cached_property
    def has_integers(self) -> bool:
        return bool(self.integral.any())

    @functools.cached_property
    def free_indices(self) -> Integers:
        """Those of the variables that are not fixed by equal bounds."""
        return np.flatnonzero(self.lower < self.upper)

    @functools.cached_property
    def is_point(self) -> bool:
        return bool((self.lower == self.upper).all())

    @functools.cached_property
    def unordered(self) -> Array:
        """Whether each variable is a mere label, whose values are all equally far apart."""
        return np.zeros(self.size, bool)

    @functools.cached_property
    def points(self) -> float:
        """How many points there are, or an upper bound on that; infinite with a free real."""
        free = self.free_indices
        if not self.integral[free].all():
            return math.inf
        return min(math.prod((self.upper - self.lower + 1)[free][:1000].tolist()), 1e300)

    def identity(self) -> dict[str, Any]:
        """What tells it from another space with the same bounds, for `Problem.identity`."""
        return {}

    # Candidates

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Uniform candidates, one per row."""
        margin = 0.5 * self.integral  # gives the end values of an integer their full share
        width = self.upper - self.lower + 2 * margin
        return self.repair(self.lower - margin + width * rng.random((count, self.size)))

    def initial(self, rng: np.random.Generator, count: int) -> Floats:
        """Random candidates to start a search from: by default uniform ones."""
        return self.sample(rng, count)

    def repair(self, x: Floats) -> Floats:
        """A copy of a candidate, or of rows of them, moved to the nearest point of the space."""
        inside = np.fmax(x, self.lower, order="C")  # NaN goes to the lower bound
        np.fmin(inside, self.upper, out=inside)
        return np.rint(inside, out=inside, where=self.integral) if self.has_integers else inside

    def align(self, x: Floats) -> Floats:
        """Rows of candidates, each in whichever of its equivalent forms is nearest the first.

        For a method that reads a population's spread, which mere differences of form would inflate.
        """
        return x

    def decode(self, x: Floats) -> Any:
        """A copy of a candidate, or of rows of them, as the user's function takes it."""
        return x.astype(self.dtype)

    @property
    def only_casts(self) -> bool:
        """Whether `decode` only casts to `dtype`, which a kernel can do too."""
        return type(self).decode is Space.decode

    @property
    def decodes(self) -> bool:
        """Whether `decode` does more than copy."""
        return not self.only_casts or self.dtype is not np.float64

    def encode(self, decoded: Any) -> Floats:
        """The inverse of `decode`."""
        return np.array(decoded, np.float64, ndmin=1)

    def other_encodings(self, objective: "Objective") -> Sequence["Encoding"]:
        """Spaces of other kinds that stand for this one, each with the objective adapted to it."""
        return ()

    # Operators

    def require(self, *operators: str) -> Self:
        """The space itself, or `Unsuitable` if it does not define these methods."""
        for name in operators:
            if getattr(type(self), name) is getattr(Space, name):
                raise Unsuitable(f"needs {name}, which {type(self).__name__} does not define")
        return self

    def steps(self) -> Sequence[Neighbourhood]:
        """The smallest moves, which together connect the space."""
        raise NotImplementedError

    def jumps(self) -> Sequence[Neighbourhood]:
        """Large moves, to be tried now and then, that lead where steps seldom do."""
        return ()

    def joint_steps(self) -> Sequence[Neighbourhood]:
        """Small moves in several variables at once."""
        return ()

    def constrained_steps(self) -> Sequence[Neighbourhood]:
        """Moves that can stay feasible where no step does: by default the joint steps."""
        return self.joint_steps()

    def coarse_steps(self, share: float) -> Sequence[Neighbourhood]:
        """Moves of whole groups of variables, level by level from the coarsest.

        The first level has about `share` groups for each variable.
        """
        return ()

    def mutation(self, index: float) -> Neighbourhood:
        """A GA's mutation at one variable. A higher `index` asks for smaller ones."""
        return self.steps()[0]

    def crossover(self, index: float) -> Crossover:
        """A GA's crossover. A higher `index` asks for children nearer the parents."""
        raise NotImplementedError

    def child(self, rng: np.random.Generator, own: Floats, other: Floats) -> Floats:
        """A new start for a local search, from two local optima: by default a crossover's child."""
        from swarmkit.core.compiled.operators import OperatorTable, cross
        from swarmkit.core.compiled.random import stream

        table, child = OperatorTable([self.require("crossover").crossover(0.0)]), own.copy()
        cross(table.entries[0], stream(int(rng.integers(2**62))), child, other.copy())
        return child
