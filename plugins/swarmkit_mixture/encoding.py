"""From a table's columns to what the mixture models: standardised numbers, and indicators."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, Integers
from swarmkit_mixture import constants

_QUANTILES = (np.arange(128) + 0.5) / 128
_LEAST_VARIANCE = 1e-6


class Encoded(NamedTuple):
    """A column for each row of the table."""

    numbers: Floats  # NaN is a gap
    indicators: Floats  # one for each level; a gap sets none


_Warps = tuple[Integers, Floats, Floats]  # the columns, their centres and their widths
_NO_WARPS: _Warps = np.empty(0, np.intp), np.empty((0, 1)), np.empty((0, 1))


class _Sorted(NamedTuple):
    """In each row, a column's values in order, and their shares of the weight of those present."""

    values: Floats  # gaps come last, as copies of the greatest value
    shares: Floats

    @classmethod
    def of(cls, columns: Array, weights: Floats) -> "_Sorted":
        order = np.argsort(columns)
        values = columns[np.arange(len(columns))[:, None], order].astype(np.float64, copy=False)
        shares = weights[order] * (values == values)
        shares /= shares.sum(axis=1, keepdims=True) + 1e-300
        return cls(np.fmax.accumulate(values, axis=1), shares)

    def take(self, which: Array) -> "_Sorted":
        return _Sorted(self.values[which], self.shares[which])

    def quantiles(self) -> Floats:
        offsets = np.arange(len(self.values))[:, None]  # so that one search serves all columns
        totals = (self.shares.cumsum(axis=1) + offsets).ravel()
        return self.values.ravel()[totals.searchsorted(_QUANTILES + offsets)]

    def modal_share(self) -> Floats:
        """The share of each column's commonest value."""
        totals = self.shares.cumsum(axis=1)
        is_new = np.diff(self.values, prepend=-np.inf) > 0
        run_starts = np.maximum.accumulate((totals - self.shares) * is_new, axis=1)
        return (totals - run_starts).max(axis=1)


@attrs.frozen(eq=False)
class Transform:
    """(f(x) − mean) / scale, where f is asinh((x − centre)/width) in the `warped` columns.

    That is Johnson's S_U family (1949). It acts as a logarithm on a long tail, and no shift or
    scaling of the column changes the result.
    """

    warped: Integers
    centers: Floats
    widths: Floats
    means: Floats
    scales: Floats

    @classmethod
    def fit(cls, columns: _Sorted, warps: _Warps) -> "Transform":
        values, shares = columns.values.copy(), columns.shares
        warped, centers, widths = warps
        values[warped] = np.arcsinh((values[warped] - centers) / widths)
        means = np.vecdot(values, shares)[:, None]
        scales = np.sqrt(np.vecdot((values - means) ** 2, shares))[:, None]
        return cls(warped, centers, widths, means, np.maximum(scales, 1e-160))

    def apply(self, columns: Floats) -> Floats:
        """Transform in place. Values too remote to square are clipped."""
        columns[self.warped] = np.arcsinh((columns[self.warped] - self.centers) / self.widths)
        columns -= self.means
        columns /= self.scales
        return columns.clip(-1e50, 1e50, out=columns)


def _best_warps(quantiles: Floats) -> _Warps:
    """The columns that a warp makes more nearly Gaussian, and the best centre and width of each."""
    deviations = _deviations(quantiles)
    places = (np.array(constants.TRANSFORM_CENTERS) * (len(_QUANTILES) - 1)).astype(np.intp)
    widths = np.tile(constants.TRANSFORM_WIDTHS, len(places))
    centers = quantiles[:, places].repeat(len(constants.TRANSFORM_WIDTHS), axis=1)
    u = (quantiles[:, None] - centers[..., None]) / (deviations * widths)[..., None]
    u = u.clip(-1e15, 1e15).astype(np.float32)
    shrinkage = (u.std(axis=-1) + 1e-30) / (np.arcsinh(u).std(axis=-1) + 1e-30)
    gains = np.log(shrinkage) - 0.5 * np.log1p(u * u).mean(axis=-1)
    warped = np.flatnonzero(gains.max(axis=1) > constants.LEAST_TRANSFORM_GAIN)
    best = warped, gains[warped].argmax(axis=1), None
    return warped, centers[best], (deviations * widths)[best]


def _deviations(quantiles: Floats) -> Floats:
    """Each column's standard deviation, but no more than its bulk explains: a tail inflates it."""
    offsets = np.sort(abs(quantiles - quantiles[:, [len(_QUANTILES) // 2]]))
    middles = (np.count_nonzero(offsets == 0, axis=1) + len(_QUANTILES) - 1) // 2
    usual = offsets[np.arange(len(offsets)), middles]  # the median of those above 0
    return np.minimum(quantiles.std(axis=1), constants.MOST_DEVIATION * usual)[:, None] + 1e-160


@attrs.frozen(eq=False)
class Encoding:
    """Which columns are numbers, flags and indicators of levels. Constant ones are dropped."""

    width: int
    numbers: Integers
    transform: Transform
    floors: Floats
    """The variance of measurement that is added to each number, so that no component collapses."""
    flags: Integers
    thresholds: Floats  # between each flag's two values
    indicators: Integers
    variables: Integers
    """For each level, the number of its flag or category."""

    @classmethod
    def fit(
        cls, rows: Array, weights: Floats, categories: Sequence[range], robust: bool
    ) -> "Encoding":
        """`categories` are the runs of columns that hold the indicators of one category each."""
        categories = [run for run in categories if len(run) > 1]  # one column is a flag
        indicators = np.array([column for run in categories for column in run], np.intp)
        owners = np.repeat(np.arange(len(categories)), [len(run) for run in categories])
        used = rows[:, indicators].any(axis=0)
        others = np.delete(np.arange(rows.shape[1]), indicators)
        columns = _Sorted.of(rows.T[others], weights)
        changes = (np.diff(columns.values) > 0).sum(axis=1)
        is_flag = robust & (changes == 1)
        is_number = (changes > 0) & ~is_flag
        two_valued, columns = columns.values[is_flag], columns.take(is_number)
        flags = len(categories) + np.arange(len(two_valued))
        warps = _best_warps(columns.quantiles()) if robust else _NO_WARPS
        transform = Transform.fit(columns, warps)
        plain_floors = np.full(len(columns.values), _LEAST_VARIANCE)
        return cls(
            width=rows.shape[1],
            numbers=others[is_number],
            transform=transform,
            floors=_floors(columns, transform) if robust else plain_floors,
            flags=others[is_flag],
            thresholds=(two_valued[:, :1] + two_valued[:, -1:]) / 2,
            indicators=indicators[used],
            variables=np.concatenate([owners[used], flags, flags]),
        )

    def unwarped(self, rows: Array, weights: Floats, responsibilities: Floats) -> "Encoding | None":
        """Without the warps that lower the likelihood within these components, if there are any.

        Clusters of unequal sizes skew a column just as a long tail does.
        """
        transform = self.transform
        if not len(transform.warped):
            return None
        u = (rows.T[self.numbers[transform.warped]] - transform.centers) / transform.widths
        present, u = 1.0 * (u == u), np.nan_to_num(u).clip(-1e50, 1e50)
        sizes = present @ responsibilities.T + 1e-300

        def log_likelihood(x: Floats) -> Floats:
            sums, squares = x @ responsibilities.T, x**2 @ responsibilities.T
            floors = self.floors[transform.warped] * (squares.sum(axis=1) - sums.sum(axis=1) ** 2)
            variances = np.maximum(squares / sizes - (sums / sizes) ** 2, 1e-300) + floors[:, None]
            return -0.5 * np.vecdot(sizes, np.log(variances))

        jacobian = -0.5 * np.log1p(u * u) @ responsibilities.sum(axis=0)
        kept = log_likelihood(np.arcsinh(u)) + jacobian > log_likelihood(u)
        if kept.all():
            return None
        columns = _Sorted.of(rows.T[self.numbers], weights)
        warps = transform.warped[kept], transform.centers[kept], transform.widths[kept]
        transform = Transform.fit(columns, warps)
        return attrs.evolve(self, transform=transform, floors=_floors(columns, transform))

    def apply(self, rows: Array) -> Encoded:
        flags, limits = rows.T[self.flags], self.thresholds
        indicators = [rows.T[self.indicators], flags <= limits, flags > limits]
        numbers = self.transform.apply(rows.T[self.numbers].astype(np.float64, copy=False))
        return Encoded(numbers, np.concatenate(indicators, dtype=np.float64))


def _floors(columns: _Sorted, transform: Transform) -> Floats:
    """The variance of rounding: to the finest step, or to one that explains the commonest value.

    If a rounded Gaussian has a share p at its mode, the rounding error is about p/√2 deviations.
    """
    steps = np.diff(transform.apply(columns.values.copy()))
    rounding = steps.min(axis=1, where=steps > 0, initial=1e3) / math.sqrt(12)
    return np.maximum(rounding, columns.modal_share() / math.sqrt(2)) ** 2 + _LEAST_VARIANCE
