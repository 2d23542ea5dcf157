"""What every reader returns: named columns, and rows that can be read again."""

import contextlib
import difflib
import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import attrs
import numpy as np
import polars as pl

from swarmkit.columns.frames import column_names
from swarmkit.columns.notation import Notation
from swarmkit.columns.raw import RawTable
from swarmkit.core.arrays import Array
from swarmkit.core.wording import listing


class NotPlain(Exception):
    """From `batches(True)`: a column that starts with plain numbers goes on with something else."""


@attrs.frozen
class Dialect:
    """How a delimited file is spelled, so that output can be spelled the same way."""

    encoding: str = "utf-8"
    delimiter: str = ","
    newline: str = "\n"


@attrs.frozen
class Table:
    """An open file. `batches(False)` has its cells as written; `batches(True)` parses numbers."""

    source: str
    header: list[str]  # as written, with "" for a column that has no name
    batches: Callable[[bool], Iterable[pl.DataFrame]]  # whose columns are called `names`
    locate: Callable[[int], str] = lambda row: f"row {row + 1}"  # as an editor would show it
    dialect: Dialect | None = None  # of CSV and TSV only
    notation: Notation = attrs.Factory(Notation)
    categories: frozenset[str] = frozenset()  # columns that the file declares are not numbers
    weights: str | None = None  # the column that the file declares to hold sample weights
    notes: Sequence[str] = ()
    matrix: Array | None = None  # all rows at once, if the file is just that
    expected_rows: int = 0  # a generous estimate, where the rows come in several batches
    names: list[str] = attrs.Factory(lambda self: column_names(self.header), takes_self=True)

    def read(self, wanted: list[str], decimal: str | None = None) -> RawTable:
        """All rows. Numbers stay text if `decimal` is not the mark that the file shows."""
        if self.matrix is not None and wanted == self.names:
            return RawTable(wanted, wanted, np.array(self.matrix, np.float64, order="C"), {})
        if decimal in (None, self.notation.shown or "."):
            with contextlib.suppress(NotPlain):
                return RawTable.of(self.batches(True), wanted, self.expected_rows)
        return RawTable.of(self.batches(False), wanted, self.expected_rows)

    def find(self, wanted: Iterable[str | int]) -> list[str]:
        """The columns meant by names, positions from 1, ranges (`2..5`) and lists (`a,b`)."""
        found = (name for item in wanted for name in self._find(str(item)))
        return list(dict.fromkeys(found))

    def named(self, wanted: Iterable[str]) -> list[str]:
        """The columns with these names, in which case, spaces and underscores may differ."""
        index = self._index
        return [
            index.get(name) or index.get(_folded(name)) or self._refuse(name) for name in wanted
        ]

    @functools.cached_property
    def _index(self) -> dict[str, str]:
        return {_folded(name): name for name in self.names} | {name: name for name in self.names}

    def _find(self, item: str) -> list[str]:
        names, index = self.names, self._index
        if name := index.get(item) or index.get(_folded(item)):
            return [name]
        if "," in item:
            return [name for part in item.split(",") for name in self._find(part)]
        if not (span := re.fullmatch(r"(\d+)(?:(?:\.\.|-)(\d+))?", item.strip())):
            return [self._refuse(item)]
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= len(names):
            raise ValueError(f"it has no column {item}: positions run from 1 to {len(names)}")
        return names[first - 1 : last]

    def _refuse(self, name: str) -> str:
        near = difflib.get_close_matches(name, self.names, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"It has {listing(self.names)}."
        raise ValueError(f"it has no column {name!r}. {hint}")


def _folded(name: str) -> str:
    return re.sub(r"^# |[\s_]|-(?!\d)", "", unicodedata.normalize("NFKC", name)).casefold()
