"""The experiments' figures beside the published ones, as plain rows."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.atomic import replacing
from swarmkit.metrics import rand
from swarmkit.studies.cases import Case
from swarmkit.studies.ranking import ROUNDING_OF_SUMS, Costs, usable_mean
from swarmkit.studies.reproduction.experiments import METHODS, Ghosh
from swarmkit.studies.reproduction.sources import published
from swarmkit.studies.study import Study

Rows = list[dict[str, Any]]

MEASURES = {
    "rand": "Rand",
    "jaccard": "Jaccard",
    "s_dbw": "S_Dbw",
    "beta": "Beta",
    "seconds": "Seconds",
}
_HIGHER_IS_BETTER = ("rand", "jaccard", "beta")


def table_2(ghosh: Ghosh) -> Rows:
    """A row for each data set, measure and method."""
    rows, measured = [], {measure: ghosh.values(measure) for measure in MEASURES}
    for place, dataset in enumerate(ghosh.apc.problems):
        for measure, values in measured.items():
            name = "time" if measure == "seconds" else measure
            theirs = np.array([published(dataset, method, name) for method in METHODS])
            ours, sign = values[place], -1 if measure in _HIGHER_IS_BETTER else 1
            columns = {
                "runs": (~np.isnan(ours)).sum(axis=1),
                "mean": usable_mean(ours),
                "sd": _deviation(ours),
                "rank": _rank(sign * usable_mean(ours)),
                "published_mean": theirs[:, 0],
                "published_sd": theirs[:, 1],
                "published_rank": _rank(sign * theirs[:, 0]),
            }
            for at, method in enumerate(METHODS):
                key = {"dataset": dataset, "method": method, "measure": measure}
                rows.append(key | {name: column[at] for name, column in columns.items()})
    return rows


def table_3(ghosh: Ghosh, cases: dict[str, Case]) -> Rows:
    """APC's δ, and the number of clusters that ATTA-C finds."""
    counts = ghosh.values("k")[:, METHODS.index("atta-c")]
    return [
        {
            "dataset": dataset,
            "delta": result.model.delta,
            "rand_at_delta": rand(cases[dataset].truth, result.labels),
            "published_delta": published(dataset, "apc", "delta")[0],
            "classes": result.k,
            "clusters": usable_mean(found),
            "clusters_sd": _deviation(found),
            "published_clusters": published(dataset, "atta-c", "n_clusters")[0],
            "published_clusters_sd": published(dataset, "atta-c", "n_clusters")[1],
        }
        for (dataset, result), found in zip(ghosh.default_delta.items(), counts, strict=True)
    ]


def zhang_table(study: Study) -> Rows:
    """Each method's SSE over its feasible runs, and its mean cost."""
    values = study.usable()
    columns = {
        "best": np.fmin.reduce(values, axis=2),
        "mean": usable_mean(values),
        "worst": np.fmax.reduce(values, axis=2),
        "evaluations": usable_mean(study.values("evaluations")),
        "seconds": usable_mean(study.values("seconds")),
    }
    return [
        {"dataset": dataset, "method": method} | {name: of[i, j] for name, of in columns.items()}
        for i, dataset in enumerate(study.problems)
        for j, method in enumerate(study.optimizers)
    ]


def write(rows: Rows, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _rank(means: Floats) -> Floats:
    return Costs(means, ROUNDING_OF_SUMS * np.nan_to_num(abs(means)), np.isnan(means)).ranks()


def _deviation(values: Floats) -> Floats:
    return np.sqrt(usable_mean((values - usable_mean(values)[..., np.newaxis]) ** 2))
