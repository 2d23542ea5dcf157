"""A table before the kinds of its columns are known."""

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
import polars as pl

from swarmkit.core.arrays import Array, Floats

_GROWTH = 1.2  # of the matrix, when a batch does not fit


@attrs.frozen(eq=False)
class RawTable:
    """`values` is rows × `wanted`, and so far holds only those of them that are floats.

    Every other column of `names` is among the `series`.
    """

    names: list[str]
    wanted: list[str]
    values: Floats
    series: dict[str, pl.Series]

    @classmethod
    def of(cls, batches: Iterable[pl.DataFrame], wanted: list[str], room: int = 0) -> "RawTable":
        """Each batch's floats are copied as it comes, so that they are never held twice.

        The matrix starts with `room` for so many rows. What is not filled takes up no memory.
        """
        values, rows, others = np.empty((room, len(wanted))), 0, []
        for batch in batches:
            dtypes = dict(zip(batch.columns, batch.dtypes, strict=True))
            floats = {name: at for at, name in enumerate(wanted) if dtypes[name].is_float()}
            if rows + len(batch) > len(values):
                size = max(rows + len(batch), int(_GROWTH * rows))
                values.resize((size, len(wanted)), refcheck=False)
            chosen = batch if list(floats) == list(dtypes) else batch[list(floats)]
            copy_columns(chosen, values[rows : rows + len(batch)], list(floats.values()))
            others.append([batch[name] for name in dtypes if name not in floats])
            rows += len(batch)
        values.resize((rows, len(wanted)), refcheck=False)
        series = {parts[0].name: pl.concat(parts) for parts in zip(*others, strict=True)}
        return cls(list(dtypes), wanted, values, series)

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> pl.Series:
        if name in self.series:
            return self.series[name]
        return pl.Series(name, self.values[:, self.wanted.index(name)], nan_to_null=True)

    def row(self, at: int) -> list[Any]:
        """Its cell in each of `names`, with None for a gap."""
        pairs = zip(self.wanted, self.values[at].tolist(), strict=True)
        cells = {name: value for name, value in pairs if not np.isnan(value)}
        cells |= {name: series[at] for name, series in self.series.items()}
        return list(map(cells.get, self.names))

    def filter(self, kept: Array) -> "RawTable":
        series = {name: cells.filter(kept) for name, cells in self.series.items()}
        return attrs.evolve(self, values=self.values[kept], series=series)


def copy_columns(frame: pl.DataFrame, values: Floats, places: list[int]) -> None:
    """Write a frame of numbers into those columns of `values`, with NaN for null."""
    if not places:
        return
    if set(frame.dtypes) != {pl.Float64} or any(frame.null_count().row(0)):
        frame = frame.cast(pl.Float64).fill_null(np.nan)  # which `to_numpy` is slower at
    is_run = places[-1] - places[0] == len(places) - 1
    columns = slice(places[0], places[-1] + 1) if is_run else places
    step = max(4096, 2**17 // frame.width)  # a slice is transposed within the cache
    for start in range(0, len(frame), step):
        values[start : start + step, columns] = frame.slice(start, step).to_numpy()
