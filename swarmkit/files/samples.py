"""scikit-learn's bundled sets."""

import polars as pl

SAMPLE_TRUTH = "class"
SAMPLES = ("sample:wine", "sample:iris", "sample:digits")


def read_sample(name: str) -> pl.DataFrame:
    if name not in SAMPLES:
        raise ValueError(f"there is no such sample. Try {', '.join(SAMPLES)}")
    from sklearn import datasets

    sample = getattr(datasets, "load_" + name.removeprefix("sample:"))()
    frame = pl.DataFrame(sample.data, list(sample.feature_names), orient="row")
    return frame.with_columns(pl.Series(SAMPLE_TRUTH, sample.target_names[sample.target]))
