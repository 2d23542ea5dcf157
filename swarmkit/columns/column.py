"""The description of a column, and a table of described columns."""

import enum
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats, Integers

MOST_INDICATORS = 1000  # of one category


class Kind(enum.StrEnum):
    NUMBER = "number"
    FLAG = "flag"  # 0 and 1, or with `levels` such as no and yes
    CATEGORY = "category"
    COORDINATE = "coordinate"  # in the unit °N or °E
    DATE = "date"
    IDENTIFIER = "identifier"
    TEXT = "text"


@attrs.frozen
class Column:
    """All that is needed to read new rows of a column as the first were read. Plain data."""

    name: str
    kind: Kind = attrs.field(default=Kind.NUMBER, converter=Kind)
    unit: str | None = None
    decimal: str | None = None  # the decimal mark, if the table showed one
    levels: Sequence[str] = ()
    marker: float | None = None  # a number that stands for a gap, such as -999
    magnitude: float = 0.0  # the largest absolute value
    reason: str | None = None  # why it is no feature by default; None for a measurement

    def admits(self, magnitude: float) -> bool:
        """Whether new values of this magnitude are not off by a factor like 1,000."""
        return not self.magnitude or 1 / 300 < magnitude / self.magnitude < 30


class StrayCell(ValueError):
    """A cell that is neither a finite number nor a gap, in a column of numbers."""

    def __init__(self, row: int, complaint: str) -> None:
        super().__init__(row, complaint)
        self.row, self.complaint = row, complaint

    def __str__(self) -> str:
        return f"row {self.row} (counting from 0) {self.complaint}"


@attrs.frozen(eq=False)
class TypedTable:
    """`values` is rows × columns: a number or the index of a level, and NaN for anything else."""

    columns: list[Column]
    values: Floats
    strays: dict[str, tuple[int, str]] = attrs.field(factory=dict)  # a column's first: row, cell

    def select(self, names: Iterable[str]) -> "TypedTable":
        """These columns, which must have no stray cell."""
        places = {column.name: at for at, column in enumerate(self.columns)}
        for name in filter(self.strays.__contains__, names := list(names)):
            row, cell = self.strays[name]
            where = "where a finite number should be"
            raise StrayCell(row, f"has {cell!r:.60} in column {name!r}, {where}")
        if names == list(places):
            return self
        chosen = [places[name] for name in names]
        return TypedTable([self.columns[at] for at in chosen], self.values.take(chosen, axis=1))

    def features(self) -> "TypedTable":
        """The numbers, coordinates, flags and categories."""
        return self.select(c.name for c in self.columns if c.levels or c.reason is None)

    @property
    def is_discrete(self) -> Array:
        """For each column, whether it is a flag or a category."""
        return np.array([c.kind in (Kind.FLAG, Kind.CATEGORY) for c in self.columns], bool)

    def one_hot(self) -> tuple[Floats, list[str], Integers]:
        """The values with an indicator for each level; their names; the column of each.

        A gap or an unseen level sets no indicator.
        """
        widths = [len(column.levels) or 1 for column in self.columns]
        if max(widths) > MOST_INDICATORS:
            name = self.columns[np.argmax(widths)].name
            raise ValueError(f"column {name!r} has over {MOST_INDICATORS:,} levels: leave it out")
        names = [n for c in self.columns for n in [f"{c.name}={x}" for x in c.levels] or [c.name]]
        origins = np.repeat(np.arange(len(widths)), widths)
        if not any(column.levels for column in self.columns):
            return self.values, names, origins
        X = self.values.take(origins, axis=1)
        for column, end in zip(self.columns, np.cumsum(widths), strict=True):
            indicators = X[:, end - len(column.levels) : end]
            np.equal(indicators, np.arange(len(column.levels)), out=indicators)
        return X, names, origins


def column_range(values: Floats) -> tuple[Floats, Floats]:
    """Each column's least and greatest value, ignoring NaN."""
    # NumPy is slow along short rows, so many are first laid end to end.
    width = values.shape[1]
    fold = max(1, min(len(values), 1024 // max(width, 1)))
    folded = values[len(values) % fold :].reshape(len(values) // fold, fold * width)
    low, high = (
        extreme.reduce(np.vstack([extreme.reduce(folded).reshape(fold, width), values[:fold]]))
        for extreme in (np.fmin, np.fmax)
    )
    return low, high
