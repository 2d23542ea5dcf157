"""Rows that are not data: totals, averages and subtotals, known by their values, and footnotes."""

import functools
import re
from collections.abc import Callable

import numpy as np

from swarmkit.columns import TypedTable
from swarmkit.columns.raw import RawTable
from swarmkit.core.arrays import Array, Floats

EDGE = 6  # rows at either end of a table that may sum it up
MOST_FOOTNOTES = 20
FEWEST = 5  # rows that a row without a label may sum up
MOST_COLUMNS, LARGEST_GROUP = 24, 2048  # that are looked at
# How likely a match may be by chance: on the values alone, and in a row with such a label.
CHANCE, LABELLED_CHANCE = 1e-5, 1e-2
LABEL = re.compile(r"(?i)total|\b(sum|summe|average|avg|mean|gesamt)\b")
REMARK = re.compile(r"^[*©`]|[^\W\d]:|\S \S+ \S+ \S|\w\w\w\.$")  # as against a name
IsLabelled = Callable[[int], bool]


def footnotes(raw: RawTable) -> int:
    """How many of the last rows have a remark in their first cell, and nothing else."""
    for count in range(min(len(raw), MOST_FOOTNOTES)):
        first, *rest = raw.row(-1 - count)
        is_remark = isinstance(first, str) and REMARK.search(first)
        if not (is_remark and rest and all(cell is None or str(cell) == "" for cell in rest)):
            return count
    return 0


def summary_rows(table: TypedTable, raw: RawTable) -> Array:
    """A flag for each row that holds the sums or means of others, above or below them."""
    numeric = [at for at, column in enumerate(table.columns) if column.magnitude][:MOST_COLUMNS]
    values = table.values if len(numeric) == len(table.columns) else table.values.take(numeric, 1)
    rows, flags = np.arange(len(values)), np.zeros(len(values), bool)
    # In rounds, since a grand total shows only once the subtotals are gone.
    while numeric and len(rows) > 2 and (found := _at_either_end(values, rows, raw)):
        flags[rows[found]] = True
        values, rows = np.delete(values, found, 0), np.delete(rows, found)
    return flags


@np.errstate(all="ignore")
def _at_either_end(values: Floats, rows: Array, raw: RawTable) -> list[int]:
    """Some summary rows below their groups, or else above. `values` holds these `rows` of `raw`."""
    sums, counts = _sums_and_counts(values)
    for step in 1, -1:
        view, is_labelled = values[::step], functools.partial(_has_label, raw, rows[::step])
        if found := _subtotals(view, is_labelled) or _last(view, sums, counts, is_labelled):
            return [range(len(values))[::step][at] for at in found]
    return []


def _has_label(raw: RawTable, rows: Array, at: int) -> bool:
    return any(LABEL.search(str(cell)) for cell in raw.row(int(rows[at])))


def _sums_and_counts(values: Floats) -> tuple[Floats, Array]:
    """Of each column, without its gaps: `fmax` and `fmin` skip NaN faster than `nansum` does."""
    sums, counts = np.einsum("ij->j", values), np.full(values.shape[1], len(values))
    if np.isnan(sums).any():
        parts = np.array_split(values, len(values) // 2048 + 1)
        sums = np.sum([np.einsum("ij->j", np.fmax(p, 0) + np.fmin(p, 0)) for p in parts], axis=0)
        counts -= np.einsum("ij->j", np.isnan(values), dtype=np.int32)
    return sums, counts


def _last(values: Floats, sums: Floats, counts: Array, is_labelled: IsLabelled) -> list[int]:
    """The last rows, if they sum up all above; then also minima, maxima, medians and deviations."""
    edge = values[max(2, len(values) - EDGE) :][::-1]
    sums = sums - np.nan_to_num(edge).cumsum(axis=0)  # of the rows above each
    counts = counts - (~np.isnan(edge)).cumsum(axis=0)
    for size in range(len(edge)):
        last = range(start := len(values) - 1 - size, len(values))
        if found := _matching(values, sums[size], counts[size], is_labelled, FEWEST, last):
            body = np.ma.masked_invalid(values[:start])
            others = body.min(0), body.max(0), np.ma.median(body, 0), body.std(0, ddof=1), start
            units = _last_places(values[last])
            close = sum(np.asarray(abs(values[last] - each) <= units) for each in others)
            return sorted({*found, *np.compress(np.all(close, axis=1), last).tolist()})
    # A grand total is half the sum of rows that include subtotals.
    return _matching(values, sums[0] / 2, counts[0], is_labelled, FEWEST, range(len(values))[-1:])


def _subtotals(values: Floats, is_labelled: IsLabelled) -> list[int]:
    """The rows that each add up those since the last, if such groups run to the table's end."""
    found: list[int] = []
    start, size = 0, LARGEST_GROUP
    while len(window := np.nan_to_num(values[start : start + size])) > 1:
        sums = window.cumsum(axis=0)
        is_close = abs(window[1:] - sums[:-1]) < 1e-3 * abs(window[1:])
        is_close[0] &= bool(found)  # equal rows are a group of one only among other groups
        for end in np.flatnonzero(is_close.any(axis=1))[:20].tolist():
            counts = (~np.isnan(values[start : start + end + 1])).sum(axis=0)
            row, is_exact = start + end + 1, (is_close[end] | (window[end + 1] == 0)).all()
            test = functools.partial(_matching, values, sums[end], counts, is_labelled, 1)
            if (found and is_exact) or test(range(row, row + 1)):
                found += [row, *test(range(len(values))[row + 1 : row + 2])]  # a mean may follow
                start, size = found[-1] + 1, 64
                break
        else:
            if size == LARGEST_GROUP:
                break
            size = LARGEST_GROUP
    is_whole = len(found) > 1 and start + EDGE > len(values)
    return found if is_whole else list(filter(is_labelled, found))


def _matching(
    values: Floats, sums: Floats, counts: Array, is_labelled: IsLabelled, fewest: int, rows: range
) -> list[int]:
    """Those of `rows` whose cells equal these sums or their means too closely for chance.

    A cell's chance is its last decimal place as a share of the sum, or of the column's deviation;
    but no less than its value's frequency in the column. Without a label, most cells must match.
    """
    cells, found = values[rows], []
    units = _last_places(cells)
    is_sum = abs(cells - sums) <= np.clip(1e-3 * abs(cells), units / 2, units * counts**0.5)
    is_match = (is_sum | (abs(cells - sums / counts) <= 0.501 * units)) & (cells != 0)
    for at in np.flatnonzero(is_match.any(axis=1)).tolist():
        matches, labelled = is_match[at], is_labelled(rows[at])
        is_most = 2 * matches.sum() > max(2, (abs(cells[at]) > 0).sum()) and counts.max() >= fewest
        if not (labelled or is_most):
            continue
        step = len(values) // 200 + 1
        sample = np.delete(values[rows[at] % step :: step], rows[at] // step, axis=0)
        sample = np.ma.masked_invalid(sample)
        varied = np.array([len(np.unique(column)) > 5 for column in sample.T]) | labelled
        scale = np.where(is_sum[at], abs(cells[at]), sample.std(axis=0).filled(0) * varied)
        frequency = (abs(sample - cells[at]) < units[at] / 2).filled(False).mean(axis=0)
        chances = np.clip(units[at] / scale, frequency * ~(is_sum[at] & labelled), 1)
        if chances[matches].prod() < (LABELLED_CHANCE if labelled else CHANCE):
            found.append(rows[at])
    return found


def _last_places(cells: Floats) -> Floats:
    """The value of each cell's last decimal place, such as 0.01, up to six significant digits."""
    shifted = cells[..., None] * 10.0 ** np.arange(8)
    decimals = (abs(shifted - shifted.round()) > 1e-6).sum(axis=-1)
    return np.maximum(10.0**-decimals, 1e-6 * abs(cells))
