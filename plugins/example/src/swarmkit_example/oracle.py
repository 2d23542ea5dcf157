"""A constraint handler."""

import attrs
import numpy as np

import swarmkit
from swarmkit import Floats, parameter


@attrs.frozen
class Oracle(swarmkit.ConstraintHandler):
    """Feasible candidates first; the others by violation plus any excess over a guessed optimum."""

    optimum: float = parameter(0.0, "a guess at the least feasible value")

    def key(
        self, values: Floats, violations: Floats, progress: float, opening: Floats
    ) -> tuple[Floats, Floats]:
        excess = (1 - progress) * np.clip(values - self.optimum, 0, 1e300)
        return np.where(violations > 0, violations + excess, 0.0), values
