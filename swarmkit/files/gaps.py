"""Dropping, filling or keeping the gaps in a table's features."""

from typing import NamedTuple

import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.wording import counted, listing

MISSING_RULES = ("drop", "mean", "median", "keep")


class Treated(NamedTuple):
    """The rows that are left, a flag for each row that there was, and what filled the gaps."""

    X: Floats
    kept: Array
    fill: Floats | None
    notes: list[str]


def treat_gaps(X: Floats, axes: list[str], rule: str | Floats | None) -> Treated:
    """`rule` is one of MISSING_RULES, or a value for each column. Gaps are filled in place.

    None drops rows too, but refuses to lose most of them.
    """
    gaps = np.flatnonzero(np.isnan(X))
    columns = gaps - (rows := gaps // len(axes)) * len(axes)  # faster than `divmod`
    counts, kept = np.bincount(columns, minlength=len(axes)), np.ones(len(X), bool)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    where = listing([f"{counts[at]:,} in {axes[at]}" for at in order], 3)
    fill = rule if isinstance(rule, np.ndarray) else None
    if fill is None and rule == "median":
        fill = np.array([np.nanmedian(column) for column in X.T])
    if fill is None and rule == "mean":
        X.put(gaps, 0)
        fill = np.einsum("ij->j", X) / (len(X) - counts)
    if not len(gaps):
        return Treated(X, kept, fill, [])
    if fill is not None:
        X.put(gaps, fill[columns])
        return Treated(X, kept, fill, [f"Filled the gaps ({where})."])

    kept[rows] = np.bincount(rows)[rows] < len(axes) if rule == "keep" else False
    lost = len(X) - int(kept.sum())
    if rule is None and 2 * lost > len(X):
        raise ValueError(
            f"{lost:,} of its {len(X):,} rows have a gap ({where}). Fill them with "
            '`missing="mean"` or `missing="median"`, `ignore` those columns, or lose the rows '
            'with `missing="drop"`'
        )
    note = f"Left out {counted(lost, 'row')} with a gap ({where}); `missing` can fill gaps."
    if rule == "keep":
        note = f"Rows with gaps ({where}) are placed by the values that they have."
        note += f" Left out {counted(lost, 'row')} with no values." if lost else ""
    return Treated(X[kept] if lost else X, kept, None, [note])
