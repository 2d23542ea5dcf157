"""Each cluster's means against those of all rows, and in words what sets it apart."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.wording import number_text, printable

if TYPE_CHECKING:
    from swarmkit.columns import Column

NOTABLE = 0.3  # an effect size between Cohen's small (0.2) and medium (0.5)
SIGNIFICANT = 3.0  # standard errors
_NAME_WIDTH = 32
_PLURAL_UNITS = ("second", "minute", "hour", "day", "week", "month", "year", "mile")


class Axis(NamedTuple):
    """A column of numbers, or the indicator of one level of a column."""

    column: str
    level: str | None = None
    unit: str | None = None


class Trait(NamedTuple):
    """A cluster's mean on an axis against the mean of all rows. For a level, both are shares."""

    axis: Axis
    value: float
    overall: float

    def __str__(self) -> str:
        name = printable(self.axis.column, _NAME_WIDTH)
        if self.axis.level is not None:
            level = printable(self.axis.level, _NAME_WIDTH)
            return f"{name} = {level}: {percent(self.value)}, against {percent(self.overall)}"
        value, overall = aligned(np.array([self.value, self.overall]), 2)
        unit = printable(self.axis.unit or "")
        if unit in ("$", "£", "€", "¥", "₹"):
            return f"{name} {unit}{value}, against {unit}{overall}"
        if unit == "%":
            return f"{name} {value}%, against {overall}%"
        if unit in _PLURAL_UNITS and value != "1":
            unit += "s"
        return f"{name} {f'{value} {unit}'.strip()}, against {overall}"


@attrs.frozen(eq=False)
class Profiles:
    """Arrays with a row for each cluster and a column for each axis. Gaps do not count."""

    axes: list[Axis]
    counts: Array
    means: Floats
    overall: Floats  # the mean of all rows, for each axis
    scores: Floats  # (mean − overall) / standard deviation
    effects: Floats  # the cluster against all other rows: Cohen's d, or his h for a level

    @classmethod
    def of(
        cls, axes: list[Axis], values: Array, labels: Array, k: int, weights: Floats | None = None
    ) -> "Profiles":
        order = np.argsort(labels, kind="stable")
        values, present = values[order].astype(np.float64), ~np.isnan(values[order])
        clusters, starts = np.unique(labels[order], return_index=True)

        def sums(terms: Array) -> Floats:
            totals = np.zeros((k, len(axes)))
            totals[clusters] = np.add.reduceat(terms, starts, dtype=np.float64)
            return totals

        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        is_flag = ((values == low) | (values == high) | ~present).all(axis=0)
        is_flag &= np.isclose(high - low, 1)  # such as 0 and 1, or a code of 1 and 2
        axes = [
            axis._replace(level=f"{top:z.8g}") if flag and axis.level is None else axis
            for axis, flag, top in zip(axes, is_flag, high.round(8), strict=True)
        ]
        span = np.where(high > low, high - low, 1.0)
        unit = np.where(present, (values - low) / span, 0)  # in [0, 1], no square overflows
        masses = present if weights is None else present * weights[order, None]
        mass, total = sums(masses), sums(masses * unit)
        with np.errstate(divide="ignore", invalid="ignore"):
            mean, overall = total / mass, total.sum(axis=0) / mass.sum(axis=0)
            rest = (total.sum(axis=0) - total) / (mass.sum(axis=0) - mass)
            deviation = np.sqrt((masses * (unit - overall) ** 2).sum(axis=0) / mass.sum(axis=0))
            angles = 2 * np.arcsin(np.sqrt(np.clip([mean, rest], 0, 1)))
            effects = np.where(is_flag, angles[0] - angles[1], (mean - rest) / deviation)
            standardised = np.nan_to_num(
                [(mean - overall) / deviation, effects], posinf=0, neginf=0
            )
        low[is_flag] = 0  # so that the mean is the share of the greater value
        return cls(axes, sums(present), low + mean * span, low + overall * span, *standardised)

    def most_distinctive(self, count: int) -> Integers:
        """The axes on which the clusters differ most, by the share of variance between them."""
        return np.argsort(-(self.counts * self.scores**2).sum(axis=0), kind="stable")[:count]

    def traits(self, cluster: int, count: int, tested: bool = False) -> list[Trait]:
        """The largest effects, one for each column. If `tested`, none that chance would explain.

        Of a category it gives the level that the cluster has most in excess; of a flag, its "yes".
        """
        effects, inside = self.effects[cluster], self.counts[cluster]
        notable = abs(effects) >= NOTABLE
        if tested:
            share = inside / np.maximum(self.counts.sum(axis=0), 1)
            notable &= abs(effects) * np.sqrt(inside * (1 - share)) >= SIGNIFICANT
        found: dict[str, Trait] = {}
        for at in np.argsort(-abs(effects), kind="stable").tolist():
            axis = self.axes[at]
            if len(found) == count:
                break
            if notable[at] and (effects[at] > 0 or not self._is_one_of_several_levels(at)):
                trait = Trait(axis, float(self.means[cluster, at]), float(self.overall[at]))
                found.setdefault(axis.column, trait)
        return list(found.values())

    def _is_one_of_several_levels(self, at: int) -> bool:
        nearby = self.axes[max(at - 1, 0) : at + 2]
        return sum(axis.column == self.axes[at].column for axis in nearby) > 1


def by_level(columns: "Sequence[Column]", values: Array) -> tuple[list[Axis], Floats]:
    """From one-hot `values`: the axes, and their values with NaN for a gap.

    Of a flag's two indicators, only that of "yes" is kept.
    """
    axes: list[Axis] = []
    places: list[int] = []
    values, start = values.astype(np.float64), 0
    for column in columns:
        stop, skipped = start + (len(column.levels) or 1), 0
        if column.levels:
            values[~values[:, start:stop].any(axis=1), start:stop] = np.nan
            skipped = int(column.kind == "flag" and len(column.levels) == 2)
        levels: Sequence[str | None] = column.levels[skipped:] or [None]
        axes += [Axis(column.name, level, column.unit) for level in levels]
        places += range(start + skipped, stop)
        start = stop
    return axes, values[:, places]


def in_words(traits: Sequence[Trait], separator: str = "; ") -> str:
    return separator.join(map(str, traits)) or "near the average"


def aligned(values: Floats, digits: int = 3) -> list[str]:
    """With equal decimals: enough to show their range to `digits`, and the largest to one more."""
    finite = values[np.isfinite(values)]
    largest, spread = abs(finite).max(initial=0), np.ptp(finite) if len(finite) else 0
    if not 1e-4 <= largest < 1e12:
        return [number_text(value) for value in values]
    scale = min(largest / 10, spread) if spread > 1e-9 * largest else largest / 10
    decimals = int(np.clip(digits - 1 - math.floor(math.log10(scale)), 0, 8))
    return [f"{value:z,.{decimals}f}" for value in values]


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if math.isnan(share):
        return ""
    is_near_an_end = 1e-9 < min(share, 1 - share) < 0.01
    return f"{min(max(share, 0.001), 0.999):.1%}" if is_near_an_end else f"{share:z.0%}"
