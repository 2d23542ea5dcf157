"""Putting columns of different units on one scale, and back."""

import attrs
import numpy as np

from swarmkit.core.arrays import Floats

SCALES = ("standard", "minmax", "none")


@attrs.frozen(eq=False)
class Scaling:
    """scaled = (value - offset) / spread, column by column."""

    name: str
    offset: Floats
    spread: Floats

    @classmethod
    def fit(cls, name: str, X: Floats) -> "Scaling":
        """Scale `X` in place, and say how. A constant column becomes zeros."""
        if name not in SCALES:
            raise ValueError(f"the scale is one of {', '.join(SCALES)}, not {name!r}")
        if name == "none":
            return cls(name, np.zeros(X.shape[1]), np.ones(X.shape[1]))
        low, high = X.min(axis=0), X.max(axis=0)
        with np.errstate(over="ignore"):
            unit = cls("minmax", low, np.where(high > low, high - low, 1.0))
        if not np.isfinite(unit.spread).all():
            raise ValueError("a column's values are too far apart to scale")
        unit.apply(X)
        if name == "minmax":
            return unit
        mean = X.mean(axis=0)  # within [0, 1], no square overflows or vanishes
        X -= mean
        deviation = np.where(high > low, np.sqrt(np.einsum("ij,ij->j", X, X) / len(X)), 1.0)
        X /= deviation
        return cls(name, low + mean * unit.spread, deviation * unit.spread)

    def apply(self, X: Floats) -> None:
        """Scale `X` in place."""
        if self.name != "none":
            X -= self.offset
            X /= self.spread

    def restore(self, X: Floats) -> Floats:
        """`X` in the file's own units."""
        return X * self.spread + self.offset
