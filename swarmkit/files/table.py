"""What every reader returns: named columns, and rows that can be read again and again."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs
import polars as pl

from swarmkit.core.arrays import Array
from swarmkit.core.wording import listing

BATCH_CELLS, SAMPLE_CELLS = 400_000, 20_000


class Batch(NamedTuple):
    """Consecutive rows, with the number that an editor or a spreadsheet shows beside each."""

    cells: pl.DataFrame
    lines: Sequence[int] | Array


@attrs.define
class Hints:
    """Columns of text that a reader may give as floats. They can be named between batches."""

    floats: frozenset[str] = frozenset()
    decimal: str | None = None


@attrs.frozen
class Dialect:
    """How a delimited file is spelled, so that output can be spelled the same way."""

    encoding: str = "utf-8"
    delimiter: str = ","
    newline: str = "\n"


@attrs.frozen
class Table:
    """A file's rows, streamed, so that only its numbers are ever held in memory."""

    source: str
    header: list[str]  # as written, with "" for a column that has no name
    batches: Callable[[Hints | None], Iterator[Batch]]  # whose columns are called `names`
    line_word: str = "row"
    dialect: Dialect | None = None  # of CSV and TSV only
    categories: frozenset[str] = frozenset()  # columns that the file declares are not numbers
    notes: Sequence[str] = ()
    matrix: Callable[[], Array] | None = None  # all rows at once, if the file is just that
    names: list[str] = attrs.Factory(lambda self: column_names(self.header), takes_self=True)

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


def column_names(header: Iterable[str]) -> list[str]:
    """Distinct, tidy names: `column_3` where there is none, `x_2` for a second `x`."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        stem = " ".join(unicodedata.normalize("NFC", cell).split()) or f"column_{position}"
        if stem == "*" or stem[0] + stem[-1] == "^$":  # which Polars would take for a pattern
            stem += "_"
        name, copies = stem, 1
        while name in names:
            name = f"{stem}_{(copies := copies + 1)}"
        names[name] = None
    return list(names)


def _folded(name: str) -> str:
    return re.sub(r"^# |[\s_]|-(?!\d)", "", unicodedata.normalize("NFKC", name)).casefold()
