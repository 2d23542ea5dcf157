"""A function or a kernel as an operator. `label` is the name that it was registered under."""

from collections.abc import Callable
from typing import Any

import attrs
from numpy.random import Generator

from swarmkit.core.operators import Crossover, Neighbourhood, Operator, Selection
from swarmkit.core.space import Space


@attrs.frozen
class FunctionOperator(Operator):
    """A function, whose role is that of the parameter it is given as."""

    function: Callable[..., Any]
    label: str | None = None

    def __str__(self) -> str:
        return self.label or str(getattr(self.function, "__name__", type(self.function).__name__))

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        from swarmkit.operators.function_kernels import as_neighbourhood

        return as_neighbourhood(self.function, space, rng)

    def crossover(self, space: Space, rng: Generator) -> Crossover:
        from swarmkit.operators.function_kernels import as_crossover

        return as_crossover(self.function, space, rng)

    def selection(self, space: Space, rng: Generator) -> Selection:
        from swarmkit.operators.function_kernels import as_selection

        return as_selection(self.function, rng)


@attrs.frozen
class KernelOperator(Operator):
    """A kernel with its context, which is the same for every run."""

    record: Any
    label: str | None = None

    def __str__(self) -> str:
        return self.label or str(self.record.kernel.__name__)

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        is_one = isinstance(self.record, Neighbourhood)
        return self.record if is_one else super().neighbourhood(space, rng)

    def crossover(self, space: Space, rng: Generator) -> Crossover:
        return self.record if isinstance(self.record, Crossover) else super().crossover(space, rng)

    def selection(self, space: Space, rng: Generator) -> Selection:
        return self.record if isinstance(self.record, Selection) else super().selection(space, rng)
