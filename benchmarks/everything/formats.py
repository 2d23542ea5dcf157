"""Reading every file format into an array of numbers."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from scipy.io import arff

from benchmarks.everything.inputs import blobs
from benchmarks.harness import hold_pandas_to_one_thread, section, table, timed
from swarmkit import files

SHAPES = [(200, 4), (20_000, 16), (200_000, 16), (2_000, 768)]
SLOW = {"ARFF": 4, "Excel": 20}  # formats that get so many times fewer rows


def with_gaps(frame):
    rng = np.random.default_rng(0)
    return frame.select(cells.set(pl.Series(rng.random(len(cells)) < 0.2), None) for cells in frame)


def write_arff(frame, path):
    names = "".join(f"@attribute {name} numeric\n" for name in frame.columns)
    path.write_text(f"@relation blobs\n{names}@data\n{frame.write_csv(include_header=False)}")


def by_pandas(**options):
    return lambda path: pd.read_csv(path, **options)


FORMATS = {  # the suffix, how to write it, and how the peer reads it
    "CSV": ("csv", pl.DataFrame.write_csv, by_pandas()),
    "CSV, a fifth empty": ("csv", lambda f, path: with_gaps(f).write_csv(path), by_pandas()),
    "CSV, a fifth NA": (
        "csv",
        lambda f, path: with_gaps(f).write_csv(path, null_value="NA"),
        by_pandas(),
    ),
    "CSV, decimal commas": (
        "csv",
        functools.partial(pl.DataFrame.write_csv, separator=";", decimal_comma=True),
        by_pandas(sep=";", decimal=","),
    ),
    "TSV": ("tsv", functools.partial(pl.DataFrame.write_csv, separator="\t"), by_pandas(sep="\t")),
    "Spaces": (
        "txt",
        functools.partial(pl.DataFrame.write_csv, separator=" "),
        by_pandas(sep=r"\s+"),
    ),
    "ARFF": ("arff", write_arff, arff.loadarff),
    "Excel": (
        "xlsx",
        pl.DataFrame.write_excel,
        functools.partial(pd.read_excel, engine="calamine"),
    ),
    "Parquet": ("parquet", pl.DataFrame.write_parquet, pd.read_parquet),
    "NumPy": ("npy", lambda f, path: np.save(path, f.to_numpy(order="c")), np.load),
}


def contest(name, frame, folder):
    suffix, write, read = FORMATS[name]
    path = Path(folder, f"data.{suffix}")
    write(frame.head(max(200, len(frame) // SLOW.get(name, 1))), path)
    missing = "mean" if "fifth" in name else None

    def theirs():
        cells = pd.DataFrame(read(path), copy=False)
        return np.ascontiguousarray(cells.fillna(cells.mean()) if missing else cells)

    calls = functools.partial(files.load, path, missing=missing), theirs
    seconds = np.min([[timed(call)[0] for call in calls] for _ in range(5)], axis=0)
    return " / ".join(f"{1e3 * each:,.{0 if each > 0.01 else 1}f}" for each in seconds)


def main():
    hold_pandas_to_one_thread()
    section(
        "Every file format",
        f"""Milliseconds from the file to an array of rows, with any gaps filled by means: first
        `files.load`, then pandas, SciPy (ARFF) or NumPy, which is told the format. `load` also
        works out the encoding, layout and notation, and which columns are features. The least of
        5 turns each, on one thread. ARFF has 1/{SLOW["ARFF"]} of the rows and Excel
        1/{SLOW["Excel"]}, but 200 at least.""",
    )
    frames = {
        f"{n:,} × {d}": pl.DataFrame(blobs(n, d, 10)[0].round(5), [f"x{j}" for j in range(d)])
        for n, d in SHAPES
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = [(name, *(contest(name, f, folder) for f in frames.values())) for name in FORMATS]
    table(["", *frames], rows)
