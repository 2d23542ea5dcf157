"""Checking and converting what users hand to `cluster`. Their arrays are never changed."""

from typing import Any

import numpy as np

from swarmkit.core.arrays import Array, Floats


def is_partitioned(data: Any) -> bool:
    """Whether this is a Dask array or frame."""
    return hasattr(type(data), "to_delayed")


def as_rows(data: Any, name: str = "X") -> Array:
    """A read-only C-ordered matrix of float32 or float64, copied only if need be."""
    if hasattr(data, "toarray"):
        raise TypeError(f"{name} is sparse; pass {name}.toarray()")
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        rows = np.asarray(data)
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
    return [str(name) for name in getattr(data, "columns", ())] or None


def as_rows_like(data: Any, names: list[str] | None) -> Array:
    """`as_rows`, in the order of `names` if a data frame has those columns in another."""
    rows, given = as_rows(data), column_names(data)
    if names and given and given != names and sorted(given) == sorted(set(names)):
        return as_rows(rows[:, [given.index(name) for name in names]])
    return rows


def _culprits(frame: Any) -> str:
    columns = getattr(frame, "columns", ())
    names = [repr(name) for name in columns if np.asarray(frame[name]).dtype.kind not in "biuf"]
    return f"leave out or convert the columns {', '.join(names)}" if names else ""


def require_finite(rows: Array, name: str = "X") -> None:
    """Refuse NaN and infinities, saying where the first one is."""
    if not (np.isfinite(rows.min()) and np.isfinite(rows.max())):
        row, column = np.unravel_index(np.isfinite(rows).argmin(), rows.shape)
        found = "NaN" if np.isnan(rows[row, column]) else "an infinity"
        raise ValueError(
            f"{name} has {found} at row {row}, column {column} (counting from 0); "
            "drop or fill in such values first"
        )


def as_weights(sample_weight: Any, count: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.array(sample_weight, dtype=np.float64)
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


def as_centers(init: Any, k: int, features: int) -> Floats:
    centers = as_rows(init, "init")
    if centers.shape != (k, features):
        raise ValueError(f"init must be {k} centres of {features} features, not {centers.shape}")
    require_finite(centers, "init")
    return centers.astype(np.float64)
