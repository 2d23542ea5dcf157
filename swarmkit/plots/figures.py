"""Whole figures, put together from panels."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit.clustering.inputs import as_rows, as_rows_like
from swarmkit.clustering.outliers import OutlierRule
from swarmkit.clustering.result import ClusterResult
from swarmkit.clustering.tables import TableRows
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.atomic import replacing
from swarmkit.core.result import Result
from swarmkit.core.wording import counted, printable
from swarmkit.plots import choice
from swarmkit.plots.profiles import Axis, Profiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg")
MOST_POINTS, LEAST_POINTS = 10_000, 20  # in all, and of each cluster


def overview(
    result: ClusterResult,
    data: ArrayLike | None = None,
    *,
    features: Sequence[str] | None = None,
    title: str | None = None,
    restore: Callable[[Floats], Floats] | None = None,
    comparison: Sequence[dict[str, Any]] = (),
    outliers: Array | None = None,
) -> "Figure":
    """The clusters, what sets each apart, and the search's progress or why k was chosen.

    Without `data`, it draws the sample of rows that the result keeps. `restore` takes scaled rows
    back to the units for the axes. `comparison` has the value and silhouette at each k.
    `outliers` flags rows of `data`, and by default is found from the rows that are drawn.
    """
    from swarmkit.plots import canvas, panels

    if data is not None and result.medoids is not None and result.sample is None:
        # The rows of a matrix of dissimilarities are drawn as if they were features.
        result = attrs.evolve(result, centers=as_rows(data).take(result.medoids, 0, mode="clip"))
    rows, labels = _rows(result, data)
    shown = _rows_to_draw(labels, outliers)
    # Gaps are filled in the centres too, since a medoid may have some.
    both = TableRows(np.vstack([rows[shown], result.centers]))
    filled = both.completed(np.append(labels[shown], np.arange(result.k)), None)
    drawn, centers = np.split(filled, [len(shown)])
    flags = outliers_among(result, drawn, labels[shown]) if outliers is None else outliers[shown]
    names = [printable(name, 28) for name in feature_names(result, features)]
    sizes = np.bincount(result.labels, minlength=result.k)
    ordinary = shown if flags.all() else shown[~flags]
    profiles = Profiles.of(list(map(Axis, names)), rows[ordinary], labels[ordinary], result.k)
    layout = [["clusters", "contrast"], ["clusters", "search"]]
    top = min(2.6, 1.2 + 0.15 * len(names))
    heights = [top, 3.6 - top]
    if comparison:
        layout, heights = [["values", "silhouettes"], *layout], [1.5, *heights]
    with canvas.drawing(12, 1.75 * sum(heights)) as figure:
        axes = figure.subplot_mosaic(layout, height_ratios=heights, width_ratios=[1.25, 1])  # type: ignore[arg-type]
        counts = f"{len(result.labels):,} rows in {counted(result.k, 'cluster')}"
        heading = f"{printable(title, 70)}: {counts}" if title else counts
        figure.suptitle(heading, x=0.01, ha="left", fontsize=14, fontweight="bold")
        points = panels.Points(drawn, labels[shown], flags, centers)
        if str(result.metric) == "haversine":
            panels.places(axes["clusters"], points, names)
        else:
            panels.clusters(axes["clusters"], points, names, restore)
        panels.contrast(axes["contrast"], profiles, sizes)
        if choice.candidates(result):
            choice.draw(axes["search"], result)
        else:
            panels.search(axes["search"], result, objective_name(result))
        if comparison:
            panels.by_count(axes["values"], comparison, "value", objective_name(result), result.k)
            panels.by_count(axes["silhouettes"], comparison, "silhouette", "silhouette", result.k)
    return figure


def convergence(result: Result) -> "Figure":
    """The best value against the evaluations spent."""
    from swarmkit.plots import canvas, panels

    with canvas.drawing(7, 4) as figure:
        panels.search(figure.subplots(), result, "value")
    return figure


def save(figure: "Figure", path: str | os.PathLike[str]) -> None:
    with replacing(Path(path)) as scratch:
        figure.savefig(scratch, dpi=130, format=scratch.suffix[1:] or "png")


def feature_names(result: ClusterResult, given: Sequence[str] | None = None) -> list[str]:
    count = result.centers.shape[1]
    names = result.feature_names if given is None else given
    if names is not None and len(names) != count:
        raise ValueError(f"there are {count} features, but {len(names)} names")
    return [f"feature {at}" for at in range(count)] if names is None else list(map(str, names))


def outliers_among(result: ClusterResult, rows: Array, labels: Array) -> Array:
    """The outliers of a sample. Those of the result itself would take a pass over all rows."""
    if result.metric:  # the rule is a Euclidean one
        return np.zeros(len(labels), bool)
    return OutlierRule.fit(rows, labels, result.k, None)[1]


def objective_name(result: ClusterResult) -> str:
    name = str(result.objective)
    return name if len(name) <= 30 else "objective"


def _rows(result: ClusterResult, data: ArrayLike | None) -> tuple[Array, Integers]:
    if data is None:
        if result.sample is None:
            raise ValueError("this result keeps no rows to draw: pass the data")
        return result.sample.rows, result.labels[:: result.sample.step]
    rows = result.values_of(data) if result.columns else as_rows_like(data, result.feature_names)
    shape = len(result.labels), result.centers.shape[1]
    if rows.shape != shape:
        raise ValueError(f"the data has shape {rows.shape}, but what was clustered had {shape}")
    return rows, result.labels


def _rows_to_draw(labels: Integers, outliers: Array | None) -> Integers:
    """In random order: a sample, with some of each cluster and of the outliers."""
    groups = labels if outliers is None else np.where(outliers, labels.max() + 1, labels)
    rng, sizes = np.random.default_rng(0), np.bincount(groups)
    chance = np.maximum(MOST_POINTS / len(labels), LEAST_POINTS / np.maximum(sizes, 1))
    return rng.permutation(np.flatnonzero(rng.random(len(labels)) < chance[groups]))
