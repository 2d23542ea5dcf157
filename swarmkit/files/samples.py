"""scikit-learn's bundled sets, from its folder: importing `sklearn.datasets` takes a second."""

import importlib.metadata
from pathlib import Path

import polars as pl

SAMPLE_TRUTH = "class"
WINE = """alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids
nonflavanoid_phenols proanthocyanins color_intensity hue od280/od315_of_diluted_wines proline"""
IRIS = [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")]
SAMPLES = {
    "sample:wine": ("wine_data.csv", WINE.split()),
    "sample:iris": ("iris.csv", IRIS),
    "sample:digits": ("digits.csv.gz", [f"pixel_{n // 8}_{n % 8}" for n in range(64)]),
}


def read_sample(name: str) -> pl.DataFrame:
    if name not in SAMPLES:
        raise ValueError(f"there is no such sample. Try {', '.join(SAMPLES)}")
    file, features = SAMPLES[name]
    folder = importlib.metadata.distribution("scikit-learn").locate_file("sklearn/datasets/data")
    data, has_names = Path(str(folder), file).read_bytes(), file.endswith(".csv")
    schema = dict.fromkeys(features, pl.Float64) | {SAMPLE_TRUTH: pl.Int64}
    frame = pl.read_csv(data, has_header=False, skip_lines=has_names, schema=schema)
    if has_names:  # the first line has two counts, then the classes
        classes = pl.Series(SAMPLE_TRUTH, data.decode().split()[0].split(",")[2:])
        return frame.with_columns(classes.gather(frame[SAMPLE_TRUTH]))
    return frame
