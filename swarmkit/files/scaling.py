"""Putting columns of different units on one scale, and back."""

import attrs
import numpy as np

from swarmkit.columns.column import column_range
from swarmkit.core.arrays import Floats, Integers

SCALES = ("standard", "minmax", "none")


@attrs.frozen(eq=False)
class Scaling:
    """scaled = (value - offset) / spread, column by column."""

    name: str
    offset: Floats
    spread: Floats

    @classmethod
    def fit(
        cls, name: str, X: Floats, origins: Integers | None = None, weights: Floats | None = None
    ) -> "Scaling":
        """Scale `X` in place, and say how. A column that is constant but for rounding becomes 0.

        Columns of equal `origins`, the indicators of one category, count as one column together.
        """
        if name not in SCALES:
            raise ValueError(f"the scale is one of {', '.join(SCALES)}, not {name!r}")
        if name == "none":
            return cls(name, np.zeros(X.shape[1]), np.ones(X.shape[1]))
        low, high = column_range(X)
        with np.errstate(over="ignore"):
            is_single = (low.astype(np.float32) == low) & (high.astype(np.float32) == high)
            rounding = np.where(is_single & (abs(high) < 1e4), 5e-7, 1e-14) * abs(high)
            varies = high - low > rounding
            span = np.where(varies, high - low, np.maximum(1, abs(high)))
        if not np.isfinite(span).all():
            raise ValueError("a column's values are too far apart to scale")
        X -= low
        X /= span  # within [0, 1], no square overflows or vanishes
        X[:, ~varies] = 0
        mean, variance = np.zeros(len(span)), varies * 1.0
        if name == "standard":
            shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
            X -= (mean := np.einsum("i,ij->j", shares, X))
            variance = np.einsum("i,ij,ij->j", shares, X, X)
        if origins is not None:
            variance = np.bincount(origins, variance).astype(float)[origins]
        X /= (deviation := np.sqrt(np.where(variance > 0, variance, 1)))
        return cls(name, low + mean * span, deviation * span)

    def apply(self, X: Floats) -> None:
        """Scale `X` in place."""
        if self.name != "none":
            X -= self.offset
            X /= self.spread

    def restore(self, X: Floats) -> Floats:
        """`X` in the file's own units."""
        return X * self.spread + self.offset
