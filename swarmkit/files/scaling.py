"""Putting columns of different units on one scale, and back."""

from collections.abc import Sequence

import attrs
import numpy as np

from swarmkit.clustering.dissimilarities.haversine import around
from swarmkit.columns.column import column_range
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.threads import spans

_VALUES_AT_ONCE = 2**16
FARTHEST = 1e6  # scaled values stop here, so that a wild one can be squared and rounds no other
SCALES = ("standard", "minmax", "none", "common")


@attrs.frozen(eq=False)
class Scaling:
    """scaled = (value - offset) / spread, column by column.

    In the column `longitude`, if there is one, the difference is taken the short way round.
    """

    name: str
    offset: Floats
    spread: Floats
    longitude: int | None = None

    @classmethod
    def fit(
        cls,
        name: str,
        X: Floats,
        weights: Floats | None = None,
        ignored: Array | None = None,
        indicators: Sequence[int] = (),
        place: Sequence[int] = (),
    ) -> "Scaling":
        """Scale `X` in place, and return how. NaN is a gap.

        The `ignored` rows are scaled, but have no influence. The columns that are `indicators` stay
        0 and 1. A column that is constant but for rounding becomes 0. The columns of a `place`, its
        latitude and its longitude, share one scale, on which a km is the same in every direction.
        """
        if name not in SCALES:
            raise ValueError(f"the scale is one of {', '.join(SCALES)}, not {name!r}")
        offset, spread = np.zeros(X.shape[1]), np.ones(X.shape[1])
        numbers = np.delete(np.arange(X.shape[1]), list(indicators))
        if name == "none" or not len(numbers):
            return cls(name, offset, spread)
        counted = X.take(numbers, axis=1) if indicators else X
        if ignored is not None and ignored.any():
            counted, weights = counted[~ignored], None if weights is None else weights[~ignored]
        low, high = np.nan_to_num(column_range(counted))
        with np.errstate(over="ignore"):
            is_single = (low.astype(np.float32) == low) & (high.astype(np.float32) == high)
            rounding = np.where(is_single & (abs(high) < 1e4), 5e-7, 1e-14) * abs(high)
            varies = high - low > rounding
            span = np.where(varies, high - low, np.maximum(1, abs(high)))
        if not np.isfinite(span).all():
            raise ValueError("a column's values are too far apart to scale")
        offset[numbers], spread[numbers] = low, span
        if name != "minmax":
            mean, variance = _moments(counted, weights, low, span)
            offset[numbers] += varies * mean * span
            spread[numbers] *= np.sqrt(np.where(varies & (variance > 0), variance, 1))
        if name == "common" and varies.any():
            spread[numbers[varies]] = spread[numbers[varies]].max()
        if place and varies[numbers.searchsorted(place)].any():
            latitude = np.radians(np.clip(np.nanmean(X[:, place[0]]), -89, 89))
            lengths = np.array([1, np.cos(latitude)])  # of a degree, north and east
            extents = (spread[list(place)] * lengths)[varies[numbers.searchsorted(place)]]
            spread[list(place)] = extents.max() / lengths
        (scaling := cls(name, offset, spread, place[1] if place else None)).apply(X)
        constant = numbers[~varies]
        X[:, constant] *= abs(X[:, constant]) > 1e-6  # gaps and ignored rows keep their values
        return scaling

    def apply(self, X: Floats) -> None:
        """Scale `X` in place."""
        if self.name != "none":
            if (at := self.longitude) is not None:
                middle = self.offset[at] + (self.name == "minmax") * min(self.spread[at], 360) / 2
                X[:, at] = around(X[:, at], middle)
            with np.errstate(over="ignore"):
                X -= self.offset
                X /= self.spread
            X.clip(-FARTHEST, FARTHEST, out=X)

    def restore(self, X: Floats) -> Floats:
        """`X` in the file's own units."""
        return X * self.spread + self.offset


def _moments(X: Floats, weights: Floats | None, low: Floats, span: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of (X − low) / span, in which no square overflows or vanishes."""
    mass, first, second = np.zeros((3, X.shape[1]))
    for start, stop in spans(len(X), _VALUES_AT_ONCE // X.shape[1] + 1):
        part = (X[start:stop] - low) / span
        shares = np.ones(len(part)) if weights is None else weights[start:stop]
        gaps = np.isnan(part)
        part[gaps] = 0
        mass += shares @ ~gaps if gaps.any() else shares.sum()
        first += shares @ part
        second += shares @ np.square(part, out=part)
    mass[mass == 0] = 1
    return first / mass, second / mass - (first / mass) ** 2
