"""The papers' data sets, and Ghosh's Tables 2 and 3 as printed."""

import csv
import functools
import importlib.resources
import math
from pathlib import Path

from swarmkit import files
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.studies.cases import Case

GHOSH = (
    *("wine", "wbc", "sonar", "thyroid", "glass", "zoo", "lymphography", "balance-scale"),
    *("ionosphere", "image", "vowel"),
)
ZHANG = ("iris", "thyroid", "wine")
NAMES = tuple(dict.fromkeys(GHOSH + ZHANG))
BUNDLED = ("wine", "iris")


def load_cases(folder: Path | None) -> dict[str, Case]:
    """Each set that the folder has as NAME.csv, with raw features and k from its `class` column."""
    sources = {name: f"sample:{name}" for name in BUNDLED}
    if folder is not None:
        sources = {name: str(path) for name in NAMES if (path := folder / f"{name}.csv").is_file()}
        if not sources:
            raise ValueError(f"{folder} has none of {', '.join(f'{name}.csv' for name in NAMES)}")
    cases = {}
    for name, source in sources.items():
        data = files.load(source, truth="class")
        problem = ClusteringProblem(data.X, len(data.classes))
        cases[name] = Case(problem, data.truth, notes=data.notes)
    return cases


def published(dataset: str, method: str, measure: str) -> tuple[float, float]:
    """A mean and its standard deviation; NaN where the paper has none."""
    return _figures()[dataset, method, measure]


@functools.cache
def _figures() -> dict[tuple[str, str, str], tuple[float, float]]:
    text = (importlib.resources.files(__package__) / "published.csv").read_text("utf-8")
    return {
        (row["dataset"], row["method"], row["measure"]): (_number(row["mean"]), _number(row["sd"]))
        for row in csv.DictReader(text.splitlines())
    }


def _number(text: str) -> float:
    return math.nan if text in ("", "NA") else float(text)
