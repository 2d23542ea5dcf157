"""What is to be optimised, and the kernels that it may bring for speed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats

Kernel = Callable[..., Any]


@attrs.frozen(eq=False)
class Compiled:
    """A kernel `evaluate(context, x) -> (value, violation)`, which must not write to x.

    `context` is a NamedTuple of arrays and numbers that the kernel reads with `unpack`. With
    several objectives it is `evaluate(context, x, values) -> violation`, and fills `values`.
    """

    context: tuple[Any, ...]
    evaluate: Kernel


@attrs.frozen(eq=False)
class Moves:
    """Kernels that evaluate a change of one variable incrementally, from a cache for each slot.

    - `load(context, slot, x)` builds the slot's cache for x.
    - `price(context, slot, x, value, index, new) -> (value, violation)` evaluates `x[index] = new`.
    - `apply(context, slot, x, index, new)` updates the cache, just before x itself changes.

    A move of up to `most_changes` variables is evaluated one change after another, and a larger
    one in full. Caches are not saved, so `apply` must leave exactly what `load` would build.
    """

    context: tuple[Any, ...]
    load: Kernel
    price: Kernel
    apply: Kernel
    most_changes: int = 2


@attrs.frozen(eq=False)
class JointMoves:
    """Like `Moves`, for an objective that takes all the changes of a move at once.

    - `evaluate(context, slot, x, value, move) -> (value, violation)`
    - `apply(context, slot, x, move)`

    They read the move with `changed_indices` and `changed_values`.
    """

    context: tuple[Any, ...]
    load: Kernel
    evaluate: Kernel
    apply: Kernel


class Objective(ABC):
    """The function to optimise. Only `evaluate` is required."""

    @abstractmethod
    def evaluate(self, x: Floats) -> Floats:
        """One value for each row of x, or with several objectives a row of them."""

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        """The value and the violation of each row of x. A run calls this if there is no kernel."""
        return self.evaluate(x), np.zeros(len(x))

    def compiled(self) -> Compiled | None:
        """A kernel to use in place of `evaluate`. Each run asks for its own."""
        return None

    def moves(self, slots: int) -> Moves | JointMoves | None:
        """Incremental evaluation for `slots` candidates. Without it a move is evaluated in full."""
        return None

    @property
    def prefers_batches(self) -> bool:
        """Whether many candidates at once cost less than one at a time."""
        return True

    @property
    def concurrent(self) -> bool:
        """Whether several threads may evaluate at once, and gain by it."""
        return self.compiled() is not None
