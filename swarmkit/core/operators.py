"""The operators that a space or a user brings. A kernel's `context` is as for `Compiled`."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from swarmkit.core.configured import Configured
from swarmkit.core.errors import Unsuitable
from swarmkit.core.objective import Kernel

if TYPE_CHECKING:
    from swarmkit.core.space import Space


@attrs.frozen(eq=False)
class Neighbourhood:
    """A kernel `propose(context, rng, x, move)`, which calls `change(move, index, new)` for each
    variable in which a neighbour differs from x. The neighbour must lie in the space.

    The search says which neighbour it wants. `move.at` is a variable, and `move.choice` is one of
    the `choices` different moves that there are at a variable. In a continuous space, `move.scale`
    is the length of a step as a share of the range. `cost` is the time that the neighbour takes
    to evaluate, in moves of one variable. With `positions`, `move.at` is one of that many groups.
    """

    kernel: Kernel
    context: tuple[Any, ...] = ()
    choices: int = 1
    cost: float = 1.0
    positions: int | None = None


@attrs.frozen(eq=False)
class Crossover:
    """A kernel `cross(context, rng, a, b)`, which turns two parents into children in the space."""

    kernel: Kernel
    context: tuple[Any, ...] = ()


@attrs.frozen(eq=False)
class Selection:
    """A kernel `select(context, rng, values, violations, order, parents)`.

    It fills `parents` with the indices of members. `order` lists the members from best to worst.
    """

    kernel: Kernel
    context: tuple[Any, ...] = ()


class Operator(Configured):
    """A move, mutation, repair, crossover or selection that an optimizer takes as a parameter.

    A subclass defines the methods for the roles that it can play; a mutation and a repair are
    neighbourhoods. They may raise `Unsuitable`, and are called once for each run.
    """

    @staticmethod
    def listed(given: object) -> "tuple[Operator, ...]":
        """The operators in the value of an `operator_parameter`: none, one or several."""
        candidates = given if isinstance(given, tuple) else (given,)
        return tuple(each for each in candidates if isinstance(each, Operator))

    def neighbourhood(self, space: "Space", rng: np.random.Generator) -> Neighbourhood:
        """It as a move, a mutation or a repair."""
        raise Unsuitable(f"cannot use {self} as a move, a mutation or a repair")

    def crossover(self, space: "Space", rng: np.random.Generator) -> Crossover:
        """It as a crossover."""
        raise Unsuitable(f"cannot use {self} as a crossover")

    def selection(self, space: "Space", rng: np.random.Generator) -> Selection:
        """It as a selection of parents."""
        raise Unsuitable(f"cannot use {self} as a selection")
