"""Rows that lie far beyond the others, by one rule for every method.

Along a column, or in distance from the cluster's centre, a value is an outlier if it is past a
fence, well beyond the last ordinary value, and not one of a tight group. So a long tail and a small
far cluster are ordinary, and a typing error is not.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.threads import spans

if TYPE_CHECKING:
    from swarmkit.clustering.dissimilarity import Dissimilarity

_TAIL = 0.05  # the bulk of the values lies between this quantile and its mirror
_FENCE = 1.25  # widths of the bulk beyond it: 5.8σ from the mean of a Gaussian
_JUMP = 1.5  # times as far from the median as the last ordinary value
_GROUP = 6  # so many values within one width of the bulk are a cluster
_LEAST_ROWS, _SAMPLE_ROWS, _VALUES_AT_ONCE = 20, 2_000, 2**17


class Limits(NamedTuple):
    """The least and the greatest ordinary value of each column."""

    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, values: Array) -> "Limits":
        """NaN is a gap. A column that is nearly all one value has no limits."""
        ordered = np.sort(values[:: len(values) // _SAMPLE_ROWS + 1].T).astype(np.float64)
        counts = np.count_nonzero(ordered == ordered, axis=1)
        last = np.maximum(counts - 1, 0)
        trimmed = np.ceil(_TAIL * last).astype(np.intp)
        low, median, high = ordered[np.arange(len(last)), [trimmed, last // 2, last - trimmed]]
        width = np.where((counts >= _LEAST_ROWS) & (high > low), high - low, np.inf)
        below = _reaches(values, -1, median, median - low, width)
        above = _reaches(values, 1, median, high - median, width)
        return cls(median - below, median + above)

    def exceeded_by(self, values: Array) -> Array:
        """Whether each row has a value beyond the limits."""
        flags = np.zeros(len(values), bool)
        for start, stop in _spans(values):
            beyond = (values[start:stop] < self.lower) | (values[start:stop] > self.upper)
            flags[start + np.flatnonzero(beyond) // values.shape[1]] = True
        return flags


def _reaches(values: Array, sign: int, median: Floats, bulk: Floats, width: Floats) -> Floats:
    """How far from the median each column's ordinary values may lie, on one side."""
    farthest = sign * ((np.fmax if sign > 0 else np.fmin).reduce(values, axis=0) - median)
    fences = bulk + _FENCE * width
    reaches = np.fmax(fences, _JUMP * farthest)
    for column in np.flatnonzero(farthest > fences):
        offsets = sign * (values[:, column] - median[column])
        tail = np.append(bulk[column], np.sort(offsets[offsets > bulk[column]]))
        allowed = np.maximum(fences[column], _JUMP * tail)
        grouped = tail[_GROUP - 1 :] - tail[: 1 - _GROUP] <= width[column]
        first = np.flatnonzero(grouped).max(initial=1 - _GROUP) + _GROUP - 1
        jumps = np.flatnonzero(tail[first + 1 :] > allowed[first:-1])
        reaches[column] = allowed[first + jumps[0] if len(jumps) else -1]
    return reaches


def wild_rows(values: Array, weights: Floats | None = None) -> Array:
    """Which rows are outliers in some column. This needs no clusters, so it can precede them."""
    return _ordinary_limits(values, weights).exceeded_by(values)


def _ordinary_limits(values: Array, weights: Floats | None) -> Limits:
    """The limits among the rows that have weight, or none if many rows would exceed them."""
    counted = values if weights is None or weights.all() else values[weights > 0]
    limits = Limits.of(counted)
    some = slice(None, None, len(counted) // _SAMPLE_ROWS + 1)
    masses = None if weights is None else weights[weights > 0][some]
    if np.average(limits.exceeded_by(counted[some]), weights=masses) > 2 * _TAIL:
        return Limits(np.full(values.shape[1], -np.inf), np.full(values.shape[1], np.inf))
    return limits


@attrs.frozen(eq=False)
class OutlierRule:
    """Limits on the columns, and on the distance from a row to the mean of its cluster.

    Distances are in units of each column's spread within clusters. It is plain data.
    """

    limits: Limits
    means: Floats
    inverse_spreads: Floats
    radius: float

    @classmethod
    def fit(
        cls, values: Array, labels: Array, k: int, weights: Floats | None
    ) -> tuple["OutlierRule", Array]:
        """The rule, and its flags for these rows."""
        limits = _ordinary_limits(values, weights)
        exceeded = limits.exceeded_by(values)
        counted = np.flatnonzero(~exceeded & (True if weights is None else weights > 0))
        means = _sampled_means(values, labels, k, counted)
        some = counted[:: len(values) // _SAMPLE_ROWS + 1]
        offsets = np.nan_to_num(np.abs(values[some] - means[labels[some]]))
        # A flag, or a column that is nearly constant, would make any other value an outlier.
        spreads = offsets.mean(axis=0) * np.isfinite(limits.upper) * _varies(values[some])
        rule = cls(limits, means, 1 / np.where(spreads > 0, spreads, np.inf), np.inf)
        distances = rule._distances(values, labels)
        radius = float(Limits.of(distances[counted, None]).upper[0])
        return attrs.evolve(rule, radius=radius), exceeded | (distances > radius)

    def flag(self, values: Array, labels: Array) -> Array:
        """Whether each of these labelled rows is an outlier."""
        return self.limits.exceeded_by(values) | (self._distances(values, labels) > self.radius)

    def _distances(self, values: Array, labels: Array) -> Floats:
        def measure(part: slice) -> Floats:
            offsets = values[part] - self.means.take(labels[part], axis=0)
            offsets *= self.inverse_spreads
            offsets[np.isnan(offsets)] = 0
            return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))

        return np.concatenate([measure(slice(*span)) for span in _spans(values)])


def _sampled_means(values: Array, labels: Array, k: int, among: Array) -> Floats:
    """Each cluster's mean, from about _SAMPLE_ROWS of its rows at most. NaN is a gap."""
    sizes = np.bincount(labels[among], minlength=k)[labels[among]]
    drawn = among[np.random.default_rng(0).random(len(among)) * sizes < _SAMPLE_ROWS]
    sums, counts = np.zeros((2, k, values.shape[1]))
    for start, stop in spans(len(drawn), _VALUES_AT_ONCE // values.shape[1] + 1):
        rows, clusters = values[drawn[start:stop]], labels[drawn[start:stop], None]
        cells = (clusters * np.intp(rows.shape[1]) + np.arange(rows.shape[1])).ravel()
        for totals, terms in (sums, np.where(rows == rows, rows, 0)), (counts, rows == rows):
            totals += np.bincount(cells, terms.ravel(), totals.size).reshape(totals.shape)
    return sums / np.maximum(counts, 1)


@attrs.frozen(eq=False)
class MetricRule:
    """A limit on a row's dissimilarity to its centre, for rows whose columns are no coordinates.

    A wild row may be a centre itself, so a cluster of a few rows is measured from the others.
    """

    metric: "Dissimilarity"
    centers: Floats
    is_large: Array
    radius: float

    @classmethod
    def fit(
        cls, metric: "Dissimilarity", centers: Floats, values: Any, labels: Array
    ) -> tuple["MetricRule", Array]:
        """The rule, and its flags for these rows."""
        sizes = np.bincount(labels, minlength=len(centers))
        is_large = sizes >= _GROUP
        is_large |= sizes[~is_large].sum() > _TAIL * len(labels)  # too many to be outliers
        rule = cls(metric, centers, is_large, np.inf)
        costs = rule._costs(values, labels)
        radius = float(Limits.of(costs[:, None]).upper[0])
        return attrs.evolve(rule, radius=radius), costs > radius

    def flag(self, values: Any, labels: Array) -> Array:
        """Whether each of these labelled rows is an outlier."""
        return self._costs(values, labels) > self.radius

    def _costs(self, values: Any, labels: Array) -> Floats:
        costs = self.metric.costs(values, labels, self.centers)
        if len(few := np.flatnonzero(~self.is_large[labels])):
            costs[few] = self.metric.between(values[few], self.centers[self.is_large]).min(axis=1)
        return costs


Rule = OutlierRule | MetricRule


class Outliers:
    """The outliers of one result, which are found when they are first wanted.

    Until then it refers to the clustered rows. A pickle holds only what was found.
    """

    def __init__(
        self,
        values: Any,
        labels: Array,
        centers: Floats,
        weights: Floats | None,
        metric: "Dissimilarity | None",
    ) -> None:
        self._values: Any = values
        self._labels, self._probe = labels, _probe(values)
        self._centers, self._weights, self._metric = centers, weights, metric
        self._found: tuple[Rule, Array] | None = None

    def find(self) -> tuple[Rule, Array]:
        """The rule, and the flag of each clustered row."""
        if not self._found:
            values, labels = self._values, self._labels
            if _probe(values) != self._probe:
                raise ValueError("X was changed after it was clustered: its outliers are unknown")
            self._found = (
                MetricRule.fit(self._metric, self._centers, values, labels)
                if self._metric
                else OutlierRule.fit(values, labels, len(self._centers), self._weights)
            )
            self._values = self._weights = None
        return self._found

    def __getstate__(self) -> dict[str, object]:
        if _probe(self._values) == self._probe:
            self.find()
        return vars(self) | {"_values": None}


def _probe(values: Any) -> bytes:
    """A few rows of a dense matrix of numbers, by which to tell whether it was changed."""
    is_dense = isinstance(values, np.ndarray) and values.dtype != object
    return values[:: len(values) // 8 + 1].tobytes() if is_dense else b""


def _varies(values: Array) -> Array:
    """Whether each column has more than two values."""
    return (np.diff(np.sort(values.T)) > 0).sum(axis=1) > 1


def _spans(values: Array) -> list[tuple[int, int]]:
    return spans(len(values), _VALUES_AT_ONCE // values.shape[1] + 1)
