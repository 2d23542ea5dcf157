"""What is to be solved: a space, an objective and constraints."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.errors import Unsuitable
from swarmkit.core.population import Solution
from swarmkit.core.result import Result
from swarmkit.core.space import Space

Kernel = Callable[..., Any]


@attrs.frozen(eq=False)
class Compiled:
    """A kernel `evaluate(context, x) -> (value, violation)`, which must not write to x.

    `context` is a NamedTuple of arrays and numbers that the kernel reads with `unpack`.
    """

    context: tuple[Any, ...]
    evaluate: Kernel


@attrs.frozen(eq=False)
class Moves:
    """Kernels that price a change of one variable from a cache, one per slot.

    - `load(context, slot, x)` builds the slot's cache for x.
    - `price(context, slot, x, value, index, new) -> (value, violation)` prices `x[index] = new`.
    - `apply(context, slot, x, index, new)` updates the cache, just before x itself changes.

    Caches are not saved, so `apply` must leave exactly what `load` would build.
    """

    context: tuple[Any, ...]
    load: Kernel
    price: Kernel
    apply: Kernel


class Objective(ABC):
    """The function to optimise. Only `evaluate` is required."""

    @abstractmethod
    def evaluate(self, x: Floats) -> Floats:
        """One value for each row of x."""

    def compiled(self) -> Compiled | None:
        """A kernel to use in place of `evaluate`. Each run asks for its own."""
        return None

    def moves(self, slots: int) -> Moves | None:
        """Cheap moves for `slots` candidates. Without them a move is a full evaluation."""
        return None


class Problem:
    """Give a subclass a `space` and an `objective`, and `violations` if it has constraints.

    The first two may be properties, class attributes, or set in `__init__`.
    """

    maximize: bool = False
    start: Solution | None = None  # a first candidate; its value is not read

    if TYPE_CHECKING:

        @property
        def space(self) -> Space: ...

        @property
        def objective(self) -> Objective: ...

    def require_complete(self) -> None:
        """Refuse a subclass that lacks its space or its objective."""
        for name, kind in (("space", Space), ("objective", Objective)):
            found = inspect.getattr_static(self, name, None)  # a property may be dear to compute
            if not isinstance(found, kind) and (callable(found) or not hasattr(found, "__get__")):
                raise TypeError(
                    f"{type(self).__name__}.{name} must be a swarmkit.{kind.__name__}, "
                    f"not {found!r:.60}"
                )

    def violations(self, x: Floats) -> Floats:
        """How far each row of x is from feasible: 0 if it is feasible, else positive."""
        return np.zeros(len(x))

    @property
    def constrained(self) -> bool:
        """Whether the user set constraints, which not every optimizer can honour."""
        return type(self).violations is not Problem.violations

    def identity(self) -> dict[str, Any]:
        """The named settings and arrays by which a checkpoint or a study knows this problem."""
        space = self.space
        return {
            "the number of variables": space.size,
            "the space": np.stack((space.lower, space.upper, space.integral)),
            "the direction": "maximum" if self.maximize else "minimum",
            "being constrained": self.constrained,
            "the start": self.start and self.start.x,
        }

    @property
    def concurrent(self) -> bool:
        """Whether several runs may price candidates at once: compiled code alone does the work."""
        return self.compiled(self.space) is not None

    def space_of(self, *kinds: str) -> Space:
        """The first of these kinds of space that the problem offers."""
        if self.space.kind not in kinds:
            raise Unsuitable(f"searches {' or '.join(kinds)}, which this problem does not offer")
        return self.space

    def sample(self, space: Space, rng: np.random.Generator, count: int) -> Floats:
        """Random candidates to start a search from: by default uniform ones."""
        return space.sample(rng, count)

    def align(self, x: Floats) -> Floats:
        """Candidates of the box, each in whichever of its equivalent forms is nearest the first.

        For a method that reads a population's spread, which mere differences of form would inflate.
        """
        return x

    def align_to_start(self, result: Result, threads: int) -> Result:
        """The result in whichever of its equivalent forms continues `start`."""
        return result

    def convert(self, solution: Solution, space: Space) -> Floats:
        """The solution as a candidate of another of the problem's spaces."""
        return solution.x

    def require_affordable(self) -> None:
        """Refuse a run with no limit, if even the least default budget would take very long."""

    def default_evaluations(self, space: Space) -> int:
        """The budget of a search that was given no limit and has no stopping rule."""
        return min(max(20_000, 2_000 * space.size), 200_000)

    def default_moves(self, space: Space) -> int:
        """Likewise, for a search that changes one variable at a time, which can cost far less."""
        return self.default_evaluations(space)

    def evaluate(self, x: Floats, space: Space, threads: int) -> tuple[Floats, Floats]:
        """The values and violations of a batch, where `compiled` offers no kernel."""
        return self.objective.evaluate(x.copy()), self.violations(x)

    def compiled(self, space: Space) -> Compiled | None:
        return None if self.constrained else self.objective.compiled()

    def moves(self, space: Space, slots: int) -> Moves | None:
        return None if self.constrained else self.objective.moves(slots)

    def conclude(
        self, best: Solution, model: Any, threads: int
    ) -> tuple[type[Result], dict[str, Any]]:
        """The class of the result, and those of its fields that describe the solution."""
        value = -best.value if self.maximize else best.value
        return Result, {"x": best.x, "value": value, "violation": best.violation}
