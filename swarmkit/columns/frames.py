"""Any data frame as a Polars frame with distinct names."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl


def as_frame(data: Any) -> pl.DataFrame:
    """From pandas, which needs no Arrow for it, or from anything that Polars takes."""
    if hasattr(type(data), "iloc"):
        names = column_names(map(str, data.columns))
        return pl.DataFrame(dict(zip(names, (_series(c) for _, c in data.items()), strict=True)))
    frame = data.clone() if isinstance(data, pl.DataFrame) else pl.DataFrame(data)
    if (names := column_names(frame.columns)) != frame.columns:
        frame.columns = names
    return frame


def column_names(header: Iterable[str]) -> list[str]:
    """Distinct, tidy names: `column_3` where there is none, `x_2` for a second `x`."""
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        stem = " ".join(unicodedata.normalize("NFC", cell).split()) or f"column_{position}"
        if stem == "*" or stem[0] + stem[-1] == "^$":  # which Polars would take for a pattern
            stem += "_"
        name = stem
        while name in names:
            copies[stem] += 1
            name = f"{stem}_{copies[stem] + 1}"
        names[name] = None
    return list(names)


def _series(cells: Any) -> pl.Series:
    if cells.dtype.kind in "iuf":
        return pl.Series(cells.to_numpy(np.float64, na_value=np.nan))
    if cells.dtype.kind == "M":
        return pl.Series(cells.values.astype("datetime64[us]"))
    codes, values = cells.factorize()
    text = pl.Series([*map(str, values), None], dtype=pl.String).gather(codes)  # a gap's code is -1
    return text.cast(pl.Categorical) if cells.dtype.name == "category" else text
