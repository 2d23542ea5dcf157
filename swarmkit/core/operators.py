"""The operators that a space brings, as kernels. `context` is as for `Compiled`."""

from typing import Any

import attrs

from swarmkit.core.objective import Kernel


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
