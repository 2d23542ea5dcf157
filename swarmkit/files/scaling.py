"""Putting columns of different units on one scale, and back."""

import functools
from collections.abc import Iterable, Iterator, Sequence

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
        parts = functools.partial(_parts, X, numbers, weights, ignored)
        lows, highs = zip(*(column_range(part) for part, _ in parts()), strict=True)
        low, high = np.nan_to_num([np.fmin.reduce(lows), np.fmax.reduce(highs)])
        with np.errstate(over="ignore"):
            is_single = (low.astype(np.float32) == low) & (high.astype(np.float32) == high)
            rounding = np.where(is_single & (abs(high) < 1e4), 5e-7, 1e-14) * abs(high)
            varies = high - low > rounding
            span = np.where(varies, high - low, np.maximum(1, abs(high)))
        if not np.isfinite(span).all():
            raise ValueError("a column's values are too far apart to scale")
        offset[numbers], spread[numbers] = low, span
        if name != "minmax":
            mean, variance = _moments(parts(), low, span)
            offset[numbers] += varies * mean * span
            spread[numbers] *= np.sqrt(np.where(varies & (variance > 0), variance, 1))
        if name == "common" and varies.any():
            spread[numbers[varies]] = spread[numbers[varies]].max()
        if (varying := varies[numbers.searchsorted(place)]).any():
            latitude = np.radians(np.clip(np.nanmean(X[:, place[0]]), -89, 89))
            lengths = np.array([1, np.cos(latitude)])  # of a degree, north and east
            spread[list(place)] = (spread[list(place)] * lengths)[varying].max() / lengths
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


def _parts(
    X: Floats, columns: Array, weights: Floats | None, ignored: Array | None
) -> Iterator[tuple[Floats, Floats]]:
    """Some columns of the rows that count, with their weights: a few rows at a time."""
    for start, stop in spans(len(X), _VALUES_AT_ONCE // X.shape[1] + 1):
        part = X[start:stop] if len(columns) == X.shape[1] else X[start:stop].take(columns, axis=1)
        shares = np.ones(len(part)) if weights is None else weights[start:stop]
        if ignored is not None and (skipped := ignored[start:stop]).any():
            part, shares = part[~skipped], shares[~skipped]
        if len(part):
            yield part, shares


def _moments(
    parts: Iterable[tuple[Floats, Floats]], low: Floats, span: Floats
) -> tuple[Floats, Floats]:
    """The mean and variance of (X − low) / span, in which no square overflows or vanishes."""
    mass, first, second = np.zeros((3, len(low)))
    for rows, shares in parts:
        part = (rows - low) / span
        gaps = np.isnan(part)
        part[gaps] = 0
        mass += shares @ ~gaps if gaps.any() else shares.sum()
        first += shares @ part
        second += shares @ np.square(part, out=part)
    mass[mass == 0] = 1
    return first / mass, second / mass - (first / mass) ** 2
