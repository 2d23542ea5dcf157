"""Checking and converting what users hand to `cluster`. Their arrays are never changed."""

import os
from typing import Any

import numpy as np

from swarmkit.core.arrays import Array, Floats


def is_partitioned(data: Any) -> bool:
    """Whether this is a Dask array or frame."""
    return hasattr(type(data), "to_delayed")


def is_sparse(data: Any) -> bool:
    """Whether this is one of SciPy's sparse arrays or matrices, or rows read from one."""
    return hasattr(data, "toarray") or getattr(data, "are_sparse", False) is True


def as_rows(data: Any, name: str = "X") -> Array:
    """A read-only C-ordered matrix of float32 or float64, copied only if need be."""
    if is_sparse(data):
        raise TypeError(f"{name} is sparse; pass {name}.toarray()")
    if hasattr(type(data), "collect"):
        raise TypeError(f"{name} is lazy; pass {name}.collect()")
    if isinstance(data, str | os.PathLike):
        advice = "; swarmkit.files.load(path).X reads a file" if name == "X" else ""
        raise TypeError(f"{name} must be a table of real numbers, not {data!r:.80}{advice}")
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        if _has_dates(data):
            raise TypeError("it holds dates")
        rows = np.asarray(data)
        if rows.dtype == object and hasattr(data, "isna"):  # pandas' NA is no float
            rows = np.where(data.isna(), np.nan, rows)
        if rows.dtype.kind not in "biufO":
            raise TypeError(f"it holds {rows.dtype}")
        rows = np.asarray(rows, np.float32 if rows.dtype == np.float32 else np.float64, order="C")
    except (TypeError, ValueError) as error:
        kind = ValueError if isinstance(error, ValueError) else TypeError
        raise kind(f"{name} must be a table of real numbers: {_culprits(data) or error}") from None
    if rows.ndim not in (1, 2):
        raise ValueError(f"{name} must be a table of rows and columns, not of shape {rows.shape}")
    if not rows.size:
        raise ValueError(f"{name} has no {'columns' if len(rows) else 'rows'}")
    rows = rows.reshape(len(rows), -1)
    rows.flags.writeable = False
    return rows


def column_names(data: Any) -> list[str] | None:
    """Those of a data frame."""
    heading = "column_names" if hasattr(type(data), "column_names") else "columns"  # Arrow's
    return [str(name) for name in getattr(data, heading, ())] or None


def as_rows_like(data: Any, names: list[str] | None, name: str = "X") -> Array:
    """`as_rows`, in the order of `names` if a data frame has those columns in another."""
    rows, given = as_rows(data, name), column_names(data)
    if not names or not given or given == names or set(given).isdisjoint(names):
        return rows
    if sorted(given) != sorted(set(names)):
        raise ValueError(f"{name} has the columns {given}, but the clusters have {names}")
    return as_rows(rows[:, [given.index(each) for each in names]])


def _has_dates(frame: Any) -> bool:
    """Polars would hand them over as counts of days or microseconds, which swamp other columns."""
    kinds = getattr(frame, "dtypes", ()) if hasattr(type(frame), "schema") else ()
    return any(hasattr(kind, "is_temporal") and kind.is_temporal() for kind in kinds)


def _culprits(frame: Any) -> str:
    columns = getattr(frame, "columns", ())
    names = [repr(name) for name in columns if np.asarray(frame[name]).dtype.kind not in "biuf"]
    return f"leave out or convert the columns {', '.join(names)}" if names else ""


def require_finite(rows: Array, name: str = "X") -> None:
    """Refuse NaN and infinities, saying where the first one is."""
    # A sum is the quickest look at every value, but it can overflow.
    if not (np.isfinite(np.einsum("ij->", rows)) or np.isfinite(rows).all()):
        row, column = np.unravel_index(np.isfinite(rows).argmin(), rows.shape)
        found = "NaN" if np.isnan(rows[row, column]) else "an infinity"
        raise ValueError(
            f"{name} has {found} at row {row}, column {column} (counting from 0); "
            "drop or fill in such values first"
        )


def as_weights(sample_weight: Any, count: int) -> Floats | None:
    if sample_weight is None:
        return None
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight needs one number for each row: {error}") from None
    if weights.shape != (count,):
        raise ValueError(
            f"sample_weight needs one number for each of {count} rows, not shape {weights.shape}"
        )
    usable = np.isfinite(weights) & (weights >= 0)
    if not usable.all():
        row = int(usable.argmin())
        raise ValueError(
            f"sample_weight must be finite and not negative: row {row} has {weights[row]}"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero for every row")
    return weights
