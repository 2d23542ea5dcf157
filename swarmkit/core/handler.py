"""How a search trades value against violation."""

import functools
from abc import ABC, abstractmethod

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.configured import Configured, settable_fields
from swarmkit.core.objective import Kernel


class ConstraintHandler(Configured, ABC):
    """Orders (value, violation) pairs for the search. Two feasible pairs always go by value.

    Whatever the handler, the reported best is picked by Deb's rules.
    """

    @abstractmethod
    def key(
        self, values: Floats, violations: Floats, progress: float, opening: Floats
    ) -> tuple[Floats, Floats]:
        """A rank and a tie-break for each pair; lower is better.

        `progress` runs from 0 to 1. `opening` holds the run's first 64 violations, sorted.
        """


class CompiledHandler(ConstraintHandler):
    """A handler whose key is a kernel, which compiled searches call without Python.

    `kernel` returns `key(parameters, value, violation, progress, opening) -> (rank, tie_break)`,
    where `parameters` is a vector of the handler's fields.
    """

    @abstractmethod
    def kernel(self) -> Kernel: ...

    @functools.cached_property
    def parameters(self) -> Floats:
        return np.array([getattr(self, f.name) for f in settable_fields(type(self))], np.float64)

    def key(
        self, values: Floats, violations: Floats, progress: float, opening: Floats
    ) -> tuple[Floats, Floats]:
        from swarmkit.core.compiled.ordering import keys

        return keys(self.kernel(), self.parameters, values, violations, progress, opening)


@attrs.frozen
class Deb(CompiledHandler):
    """Deb's rules: feasible beats infeasible, then the lower value or the lower violation wins.

    Deb (2000), An efficient constraint handling method for genetic algorithms.
    """

    def kernel(self) -> Kernel:
        from swarmkit.core.compiled.ordering import deb_key

        return deb_key
