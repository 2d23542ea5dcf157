"""A function or a kernel as an operator. `label` is the name that it was registered under."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import attrs
from numpy.random import Generator

from swarmkit.core.operators import Crossover, Neighbourhood, Operator, Selection
from swarmkit.core.space import Space


class FunctionOperator(Operator, ABC):
    """An operator that is a function, as `swarmkit.operator` takes them, made for each space."""

    @abstractmethod
    def function(self, space: Space) -> Callable[..., Any]:
        """The function for a run. It may read the space's bounds, or raise `Unsuitable`."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        from swarmkit.operators.function_kernels import as_neighbourhood

        return as_neighbourhood(self.function(space), space, rng)

    def crossover(self, space: Space, rng: Generator) -> Crossover:
        from swarmkit.operators.function_kernels import as_crossover

        return as_crossover(self.function(space), space, rng)

    def selection(self, space: Space, rng: Generator) -> Selection:
        from swarmkit.operators.function_kernels import as_selection

        return as_selection(self.function(space), rng)


@attrs.frozen
class GivenFunction(FunctionOperator):
    """One function for every space. Its role is that of the parameter it is given as."""

    given: Callable[..., Any]
    label: str | None = None

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "__doc__", self.given.__doc__)  # for `swarmkit describe`

    def __str__(self) -> str:
        return self.label or str(getattr(self.given, "__name__", type(self.given).__name__))

    def function(self, space: Space) -> Callable[..., Any]:
        return self.given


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
