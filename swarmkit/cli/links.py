"""The options for constrained clustering. Their rows are the table's, counted from 1."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from typer import Option

from swarmkit.clustering.constraints.conflicts import Conflict
from swarmkit.core.errors import naming

if TYPE_CHECKING:
    from swarmkit.files import Dataset

MinSize = Annotated[int | None, Option(metavar="N", help="The fewest rows in a cluster.")]
MaxSize = Annotated[int | None, Option(metavar="N", help="The most rows in a cluster.")]
MustLink = Annotated[
    list[str] | None,
    Option(
        metavar="ROWS",
        help="Rows that share a cluster, as in 3,17; or a file with such a group on each line. "
        "The first row under the header is 1.",
    ),
]
CannotLink = Annotated[
    list[str] | None, Option(metavar="ROWS", help="Rows of which no two share a cluster; likewise.")
]

_GROUP = re.compile(r"\d{1,18}([,;\s]+\d{1,18})+")


def pairs(given: list[str] | None, data: "Dataset", together: bool) -> list[tuple[int, int]]:
    """The links as pairs of rows of `data.X`."""
    option, places = "--must-link" if together else "--cannot-link", data.kept.cumsum() - 1
    links: list[tuple[int, int]] = []
    for where, text in _groups(given or [], option):
        if not _GROUP.fullmatch(text):
            raise ValueError(f"{where}: expected two or more row numbers, not {text[:80]!r}")
        numbers = [int(number) for number in re.findall(r"\d+", text)]
        for number in numbers:
            if not 1 <= number <= len(places):
                raise ValueError(f"{where}: no row {number}; the rows run from 1 to {len(places)}")
            if not data.kept[number - 1]:
                raise ValueError(f"{where}: row {number} was left out; --missing can fill its gaps")
        rows = [int(places[number - 1]) for number in numbers]
        links += itertools.pairwise(rows) if together else itertools.combinations(rows, 2)
    return links


def _groups(given: list[str], option: str) -> Iterator[tuple[str, str]]:
    """Each group's text, and where it was given."""
    from swarmkit.files.text import Text, encoding_of

    for text in given:
        if re.fullmatch(r"[-\d,;\s]*", text):
            yield option, text.strip()
            continue
        with naming(text), Text(Path(text), encoding_of(Path(text))).open() as stream:
            lines = stream.read().splitlines()
        for number, line in enumerate(lines, 1):
            cells = line.replace('"', "").strip(",; \t")
            if cells and (number > 1 or not cells[0].isalpha()):  # a header, that is
                yield f"{text}, line {number}", cells


@contextlib.contextmanager
def table_rows(data: "Dataset") -> Iterator[None]:
    """Name the rows of a conflict as the user numbers them."""
    try:
        yield
    except Conflict as conflict:
        raise Conflict(conflict.complaint, np.flatnonzero(data.kept)[conflict.rows] + 1) from None
