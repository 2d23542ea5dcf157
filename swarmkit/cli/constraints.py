"""The options for constrained clustering. Their rows are the table's, counted from 1."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import numpy as np
from typer import Option

import swarmkit
from swarmkit.cli import options
from swarmkit.clustering.constraints.conflicts import Conflict
from swarmkit.core.errors import naming

if TYPE_CHECKING:
    from swarmkit.files import Dataset

_GROUP = re.compile(r"\d{1,18}([,;\s]+\d{1,18})+")


@attrs.frozen
class Constraints(options.Group):
    min_size: Annotated[int | None, Option(metavar="N", help="The fewest rows in a cluster.")] = (
        None
    )
    max_size: Annotated[int | None, Option(metavar="N", help="The most rows in a cluster.")] = None
    capacity: Annotated[
        str | None,
        Option(
            metavar="WEIGHT",
            help="The most weight in a cluster, by --weights or else in rows; or one for each "
            "cluster, as in 500,500,200.",
        ),
    ] = None
    fixed: Annotated[
        str | None,
        Option(
            metavar="ROWS",
            help="Centres that stay, and count towards k: rows, as in 3,17; or a table of them.",
        ),
    ] = None
    must_link: Annotated[
        list[str] | None,
        Option(
            metavar="ROWS",
            help="Rows that share a cluster, as in 3,17; or a file with such a group on each line. "
            "The first row under the header is 1.",
        ),
    ] = None
    cannot_link: Annotated[
        list[str] | None,
        Option(metavar="ROWS", help="Rows of which no two share a cluster; likewise."),
    ] = None

    @property
    def are_given(self) -> bool:
        return any(value is not None and value != [] for value in self.keywords().values())

    def files(self) -> list[str]:
        """The values that may be the names of files."""
        return [*(self.must_link or ()), *(self.cannot_link or ()), *filter(None, [self.fixed])]

    @property
    def fix_the_numbering(self) -> bool:
        """Whether they say which cluster has which number."""
        return self.fixed is not None or isinstance(_capacity(self.capacity), list)

    @contextlib.contextmanager
    def on(self, data: "Dataset", medoids: bool) -> Iterator[dict[str, Any]]:
        """The keywords for `cluster`. A conflict names its rows as the user numbers them."""
        must = _pairs(self.must_link, data, together=True)
        cannot = _pairs(self.cannot_link, data, together=False)
        try:
            yield self.keywords() | {
                "capacity": _capacity(self.capacity),
                "fixed": None if self.fixed is None else _fixed(self.fixed, data, medoids),
                "must_link": must,
                "cannot_link": cannot,
            }
        except Conflict as conflict:
            rows = data.row_numbers[conflict.rows]
            raise Conflict(conflict.complaint, rows) from None


def _capacity(text: str | None) -> float | list[float] | None:
    if text is None:
        return None
    try:
        numbers = [float(number) for number in text.split(",")]
    except ValueError:
        raise ValueError(
            f"--capacity must be a number, or one for each cluster, not {text!r}"
        ) from None
    if re.search(r",0\d", text):
        raise ValueError(f"--capacity {text}: a comma separates clusters, so write 50000 or 5e4")
    return numbers if len(numbers) > 1 else numbers[0]


def _fixed(text: str, data: "Dataset", medoids: bool) -> swarmkit.Array:
    """Row numbers for medoids, and otherwise scaled coordinates."""
    from swarmkit.files import open_table
    from swarmkit.files.loading import load_like

    if re.fullmatch(r"\d{1,18}([,;\s]+\d{1,18})*", text.strip()):
        rows = np.array(_rows(text, data, "--fixed"))
        if len(set(rows)) < len(rows):
            raise ValueError(f"--fixed names a row more than once: {text}")
        return rows if medoids else data.X[rows]
    if medoids:
        raise ValueError("--fixed: medoids are rows, so give their numbers, as in 3,17")
    table = open_table(text)
    with naming(table.source):
        names = table.named(data.features)
        centers = load_like(table, data.columns, names, data.scaling, "keep", None)
        if centers.has_gaps:
            raise ValueError("a fixed centre has a gap")
    return centers.X


def _rows(text: str, data: "Dataset", where: str) -> list[int]:
    """The rows of `data.X` that the numbers in a text stand for."""
    numbers, count = [int(number) for number in re.findall(r"\d+", text)], len(data.kept)
    for number in numbers:
        if not 1 <= number <= count:
            raise ValueError(f"{where}: no row {number}; the rows run from 1 to {count}")
        if not data.kept[number - 1]:
            raise ValueError(f"{where}: row {number} was left out; --missing can fill its gaps")
    return data.row_numbers.searchsorted(numbers).tolist()


def _pairs(given: list[str] | None, data: "Dataset", together: bool) -> list[tuple[int, int]]:
    """The links as pairs of rows of `data.X`."""
    option = "--must-link" if together else "--cannot-link"
    links: list[tuple[int, int]] = []
    for where, text in _groups(given or [], option):
        if not _GROUP.fullmatch(text):
            raise ValueError(f"{where}: expected two or more row numbers, not {text[:80]!r}")
        rows = _rows(text, data, where)
        links += itertools.pairwise(rows) if together else itertools.combinations(rows, 2)
    return links


def _groups(given: list[str], option: str) -> Iterator[tuple[str, str]]:
    """Each group's text, and where it was given."""
    from swarmkit.files.content import Content, lines_of

    for text in given:
        if re.fullmatch(r"[-\d,;\s]*", text):
            yield option, text.strip()
            continue
        if not Path(text).exists():
            raise ValueError(
                f"{option}: {text[:80]!r} is neither row numbers, as in 3,17, nor a file"
            )
        with naming(text):
            content = Content(text)
            lines = [line.strip("\r\n") for line in lines_of(content.blocks(content.encoding()))]
        if not (groups := list(_listed(lines))):
            raise ValueError(f"{text}: it has no row numbers")
        yield from ((f"{text}, line {number}", cells) for number, cells in groups)


def _listed(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file of groups, below any titles and header."""
    begun = has_index = False
    for number, line in enumerate(lines, 1):
        cells = re.sub(r'"|(?<=\d)\.0+\b', "", line)  # a spreadsheet may write 3 as 3.0
        begun = begun or any(map(str.isdigit, re.split(r"[,;\s]", cells)))
        if not begun:  # an unnamed first column counts the lines, as pandas and R write it
            has_index = bool(re.match(r"[,;\t]\w", cells))
        elif cells := (re.sub(r"^\d*", "", cells) if has_index else cells).strip(",; \t"):
            yield number, cells
