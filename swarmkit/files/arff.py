"""Weka's ARFF. Its rows are rewritten as CSV, which keeps each cell as it was written."""

import re

import polars as pl

from swarmkit.columns.frames import column_names
from swarmkit.files.table import Table
from swarmkit.files.text import Body, Splitter, as_csv

START = re.compile(rb"(?:\s|%[^\r\n]*)*+@relation", re.I)
# As in Weka's tokenizer, commas and white space both separate, and % starts a comment.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,{}%]+""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(text: bytes, source: str) -> Table:
    unix = text.decode().replace("\r\n", "\n").replace("\r", "\n")
    header, body = [*re.split(r"(?im)^[ \t]*@data\b.*", unix, maxsplit=1), ""][:2]
    lines = map(_tokens, header.split("\n"))
    attributes = [each[1:] for each in lines if len(each) > 2 and each[0].lower() == "@attribute"]
    if not attributes or not body.strip():
        raise ValueError("it has no @attribute lines, or no rows after @data")
    titles = [_unquoted(each[0]) for each in attributes]
    # A sparse row leaves out zeros, and a nominal attribute's first value.
    zeros = [each[2] if each[1] == "{" and len(each) > 2 else "0" for each in attributes]
    is_weighted = "{" in body and bool(re.search(r"(?m)\S[ \t,]*\{[^{}\s,]+\}\s*(%.*)?$", body))
    names = column_names(titles := titles + ["weight"] * is_weighted)
    irregular = r"(?m)^.+" if is_weighted else r"""(?m)^[^\n%'"{ \t]*+.+"""
    body = re.sub(irregular, lambda line: _as_csv(line[0], zeros, is_weighted), body)
    types = zip(names, (each[1].lower() for each in attributes), strict=False)
    categories = frozenset(n for n, kind in types if kind not in ("numeric", "real", "integer"))
    numbers: dict[str, pl.DataType] = {n: pl.Float64() for n in names if n not in categories}
    data = ("\n" * header.count("\n") + body).encode()  # so that lines keep their numbers
    gaps = ["?"] if "?" in body else []
    cells = Body(lambda _: [data], Splitter(), header.count("\n") + 2, names, numbers, ".", gaps)
    weights = names[-1] if is_weighted else None
    return Table(
        source, titles, cells.batches, cells.locate, categories=categories, weights=weights
    )


def _as_csv(line: str, zeros: list[str], is_weighted: bool) -> str:
    tokens, weight = _tokens(line), "1"
    if not tokens:
        return ""
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
        tokens, weight = tokens[:-3], tokens[-2]
    if tokens[0] == "{":
        given = dict(zip(tokens[1:-1:2], tokens[2:-1:2], strict=False))
        tokens = [given.pop(str(at), zero) for at, zero in enumerate(zeros)] + list(given)
    return as_csv([[*map(_unquoted, tokens), *[weight] * is_weighted]]).removesuffix("\r\n")


def _tokens(line: str) -> list[str]:
    return [token for token in TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
