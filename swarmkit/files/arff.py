"""Weka's ARFF. Its rows are CSV, and reading them so keeps each cell as it was written."""

import functools
import re

import attrs

from swarmkit.files.layout import head_of
from swarmkit.files.table import Table, column_names
from swarmkit.files.text import Text

ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))\s*(\S+)""", re.I)
NUMERIC = ("numeric", "real", "integer")


def is_arff(text: Text) -> bool:
    with text.open() as stream:
        return next(filter(_is_content, stream), "").lstrip().lower().startswith("@relation")


def read_arff(text: Text, source: str) -> Table:
    header, types, start = [], [], 1
    with text.open() as stream:
        for line in map(str.strip, stream):
            start += 1
            if line.lower().startswith("@data"):
                break
            if attribute := ATTRIBUTE.match(line):
                header.append(attribute[1] or attribute[2] or attribute[3])
                types.append(attribute[4].lower())
        head = "".join(head_of(filter(_is_content, stream), len))
    if not header or not head:
        raise ValueError("it has no @attribute lines, or no rows after @data")
    if head.lstrip().startswith("{"):
        raise ValueError("it is sparse ARFF, and only the dense form is read")

    options = {
        "delimiter": "," if "," in head or len(header) == 1 else " ",
        "quotechar": '"' if re.search(r'(^|,)\s*"', head, re.M) else "'",
        "escapechar": "\\",
        "skipinitialspace": True,
    }
    rows = attrs.evolve(text, options=options, start=start, comment="%")
    names = column_names(header)
    categories = frozenset(n for n, kind in zip(names, types, strict=True) if kind not in NUMERIC)
    return Table(
        source, header, functools.partial(rows.batches, names), "line", categories=categories
    )


def _is_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "%")
