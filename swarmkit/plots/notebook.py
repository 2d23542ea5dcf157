"""A result as HTML, for notebooks."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from swarmkit.clustering.result import ClusterResult
from swarmkit.core.result import Result
from swarmkit.core.wording import counted, number_text, printable
from swarmkit.plots import choice
from swarmkit.plots.figures import feature_names, objective_name, outliers_among
from swarmkit.plots.profiles import Axis, Profiles, by_level, in_words

MOST_ROWS = 20


def as_html(result: Result) -> str:
    if isinstance(result, ClusterResult):
        heading = f"{len(result.labels):,} rows in {counted(result.k, 'cluster')}"
        name, table = objective_name(result), _clusters(result)
        if reasons := list(map(choice.cells, choice.candidates(result))):
            table += f"{html_table(choice.TITLES, reasons, 0)}<p>{html.escape(choice.LEGEND)}</p>"
    else:
        heading, name = "Best solution", "value"
        variables = named_variables(result.x)
        rows = [(str(name), cell_text(x, 7)) for name, x in list(variables.items())[:MOST_ROWS]]
        table = html_table(["variable", "value"], rows, len(variables))
    return framed(result, heading, name, table)


def named_variables(x: Any) -> dict[Any, Any]:
    """A dict as it is, the entries of an array as `x[0]` and so on, and anything else as `x`."""
    if isinstance(x, np.ndarray):
        return {f"x[{at}]": value for at, value in enumerate(x.ravel().tolist())}
    return dict(x) if isinstance(x, Mapping) else {"x": x}


def cell_text(value: Any, digits: int) -> str:
    return number_text(value, digits) if isinstance(value, float) else printable(str(value), 40)


def framed(result: Result, heading: str, name: str, table: str) -> str:
    """A heading and a table, with a line on the run, in which `name` is that of its value."""
    if not result.feasible:
        heading += f" (infeasible: violation {number_text(result.violation)})"
    run = (
        f"{name} = {number_text(result.value, 7)}, by {result.optimizer} in "
        f"{result.evaluations:,} evaluations and {number_text(result.seconds, 2)} s "
        f"({result.stop_reason}; seed {result.seed})"
    )
    # The classes keep MathJax from reading a `$` in a column's name as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{heading}</b>'
        f"<p>{html.escape(run)}</p>{table}</div>"
    )


def _clusters(result: ClusterResult) -> str:
    sizes = np.bincount(result.labels, minlength=result.k)[:MOST_ROWS]
    titles = ["cluster", "rows", "share"]
    rows = [
        [str(n), f"{size:,}", f"{size / len(result.labels):.1%}"] for n, size in enumerate(sizes)
    ]
    if result.sample is None:
        return html_table(titles, rows, result.k)
    values, labels = result.sample.rows, result.labels[:: result.sample.step]
    outliers = outliers_among(result, values, labels)
    axes = list(map(Axis, feature_names(result)))
    if result.columns:
        axes, values = by_level(result.columns, values)
    profiles = Profiles.of(axes, values[~outliers], labels[~outliers], result.k)
    for number, row in enumerate(rows):
        row.append(in_words(profiles.traits(number, 3)))
    notes = []
    if reason := choice.reason_for(result):
        notes.append(f"{choice.method_of(result)} was chosen: {reason}.")
    if outliers.any():
        count = counted(int(outliers.sum()), "outlier")
        notes.append(f"The description leaves out {count} among {len(labels):,} rows.")
    table = html_table([*titles, "what sets it apart, against all rows"], rows, result.k)
    return table + "".join(f"<p>{html.escape(note)}</p>" for note in notes)


def html_table(titles: list[str], rows: Sequence[Sequence[str]], total: int) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    more = f"<p>and {total - len(rows):,} more</p>" if total > len(rows) else ""
    return f"<table>{line(titles, 'th')}{''.join(line(row, 'td') for row in rows)}</table>{more}"
