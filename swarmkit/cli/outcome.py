"""What `swarmkit cluster` found, ready to be printed, drawn or saved."""

import functools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

import swarmkit
from swarmkit import ClusterResult, plots
from swarmkit.cli import diagnostics
from swarmkit.cli.fitting import Fit, Request, counted_rows
from swarmkit.cli.refit import Earlier
from swarmkit.cli.terminal import finite
from swarmkit.clustering.outliers import Limits
from swarmkit.clustering.tables import TableRows
from swarmkit.columns import TypedTable
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.files import Dataset, Model
from swarmkit.metrics.sampling import PAIRWISE_ROWS
from swarmkit.plots import choice
from swarmkit.plots.profiles import Axis, Profiles, Trait, by_level

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INTERNAL, EXTERNAL = ["beta", "s_dbw"], ["adjusted_rand", "rand", "jaccard"]
CHOOSER = "silhouette"  # of the best in a range of k
# Past the first number of rows, an internal index is taken on a sample of the second.
SAMPLING, PAIRWISE_SAMPLING = (100_000, 10_000), (PAIRWISE_ROWS, PAIRWISE_ROWS)
_PROFILE_VALUES, _LEAST_PROFILE_ROWS = 1_000_000, 1_000  # in the sample that is described
_TRAITS, _OTHER_TRAITS, _MOST_LEVELS = 3, 2, 100


@attrs.frozen(eq=False, slots=False)
class Outcome:
    data: Dataset
    weights: Floats | None  # with 0 for a row that did not count in the fit
    result: ClusterResult  # with its clusters numbered as the user sees them
    sizes: Integers
    outliers: Array
    model: Model
    asked: str  # the recipe that was asked for, which may have chosen another
    k_given: bool
    metrics: dict[str, float]
    comparison: list[dict[str, Any]]  # a row for each k, if a range was given
    stability: Floats | None  # of each cluster
    mixture_fits_better: bool
    unchanged: float | None  # with --init, the share of rows that the earlier model labels alike

    @staticmethod
    def check(data: Dataset, indices: list[str], metric: swarmkit.Dissimilarity | None) -> None:
        for name in indices:
            if metric:
                swarmkit.index(name).require_any_metric(metric)
            if swarmkit.index(name).needs_truth and data.truth is None:
                raise ValueError(f"the index {name} needs known classes: give --truth")

    @classmethod
    def of(
        cls,
        request: Request,
        fit: Fit,
        objective: str,
        metric: str | None,
        indices: list[str],
        resamples: int | None,
        earlier: Earlier | None,
    ) -> "Outcome":
        data, weights, results = fit.data, fit.weights, fit.results
        is_range, asked = len(results) > 1, str(request.settings["optimizer"])
        internal = [CHOOSER] if results[0].metric else INTERNAL + [CHOOSER] * is_range
        names = internal + EXTERNAL * bool(data.classes) + indices
        scores = [{name: _score(name, request, fit, each) for name in names} for each in results]
        best, comparison = 0, []
        if is_range:
            best = int(np.nan_to_num([score[CHOOSER] for score in scores], nan=-2).argmax())
            comparison = [
                {"k": each.k, "value": each.value, "smallest": int(_sizes(each).min()), **score}
                for each, score in zip(results, scores, strict=True)
            ]
        found = results[best]
        sizes = _sizes(found)
        numbers, unchanged = (
            earlier.numbers(data, found) if earlier else (_largest_first(found, sizes), None)
        )
        if request.rules.number_clusters:
            numbers = np.arange(found.k, dtype=np.int32)
        order = numbers.argsort()
        medoids = None if found.medoids is None else found.medoids[order]
        centers = found.centers[order] if medoids is None else data.X[medoids]
        result = attrs.evolve(
            found, labels=numbers.take(found.labels), centers=centers, medoids=medoids
        )
        recipe = asked if found.model is None else choice.method_of(found)
        if isinstance(found.model, choice.Chosen) and found.model.columns is not None:
            recipe = found.optimizer  # which alone knows the columns to hand to its method
        is_checked = not (fit.interrupted or request.rules.are_given or resamples == 0)
        is_checked &= not request.is_precomputed
        is_sse_by_default = asked == "auto" and objective == "sse" and found.model is None
        return cls(
            data,
            weights,
            result,
            sizes[order],
            found.outliers if weights is data.weights else found.outliers | data.wild,
            Model.of(data, found, objective, numbers, recipe, request.missing, metric),
            asked,
            request.counts != [None],
            scores[best],
            comparison,
            diagnostics.stability(data, result, weights, resamples, request.settings)
            if is_checked
            else None,
            is_checked
            and is_sse_by_default
            and diagnostics.mixture_fits_better(data, result, weights),
            unchanged,
        )

    @property
    def loads(self) -> Floats | None:
        """The total of the weights in each cluster, if rows have any."""
        weights, result = self.data.weights, self.result
        return (
            None if weights is None else np.bincount(result.labels, weights, result.k).astype(float)
        )

    @property
    def best_is_at_end(self) -> bool:
        """Whether a k just beyond the range that was compared might be better still."""
        counts = [row["k"] for row in self.comparison]
        return bool(counts) and (self.result.k == counts[-1] or self.result.k == counts[0] > 2)

    @functools.cached_property
    def profiles(self) -> Profiles:
        """Of the features, in the file's units."""
        data, rows = self.data, self._described_rows
        axes, values = by_level(data.columns, data.scaling.restore(data.X[rows]))
        return self._profiles(axes, values)

    @functools.cached_property
    def other_profiles(self) -> Profiles | None:
        """Of the columns that were left out of the fit, without their own wild values."""
        axes, blocks = [], []
        for column, cells in self.data.other_columns(self._described_rows):
            if len(column.levels) <= _MOST_LEVELS:
                values = TypedTable([column], cells[:, None]).one_hot()[0]
                levels, values = by_level([column], values)
                if not column.levels:
                    values[Limits.of(values).exceeded_by(values)] = np.nan
                axes += levels
                blocks.append(values)
        return self._profiles(axes, np.hstack(blocks)) if axes else None

    def traits(self, cluster: int) -> tuple[list[Trait], list[Trait]]:
        """What sets a cluster apart: among the features, and among the other columns."""
        others = self.other_profiles
        outside = others.traits(cluster, _OTHER_TRAITS, tested=True) if others else []
        return self.profiles.traits(cluster, _TRAITS), outside

    @functools.cached_property
    def _described_rows(self) -> Integers:
        """Those that counted in the fit, or a sample of them."""
        size = max(_LEAST_PROFILE_ROWS, _PROFILE_VALUES // max(len(self.data.axes), 10))
        return counted_rows(len(self.data.X), self.weights, size)

    def _profiles(self, axes: list[Axis], values: Floats) -> Profiles:
        rows = self._described_rows
        weights = None if self.weights is None else self.weights[rows]
        return Profiles.of(axes, values, self.result.labels[rows], self.result.k, weights)

    @property
    def sampled(self) -> dict[str, int]:
        """The indices that were taken on a sample, and its size."""
        sizes = {name: _sample_size(name, len(self.data.X)) for name in self.metrics}
        return {name: size for name, size in sizes.items() if size < len(self.data.X)}

    def report(self) -> dict[str, Any]:
        data, result = self.data, self.result
        return {
            "rows": len(data.kept),
            "rows_used": len(data.X),
            "features": data.features,
            "left_out": data.left_out,
            "kinds": data.kinds,
            "axes": data.axes,
            "scale": data.scaling.name,
            "k": result.k,
            "optimizer": choice.method_of(result),
            "reason": choice.reason_for(result),
            "objective": self.model.objective,
            "metric": str(result.metric or "euclidean"),
            "value": finite(result.value),
            "feasible": bool(result.feasible),
            "evaluations": result.evaluations,
            "seconds": result.seconds,
            "stop_reason": result.stop_reason,
            "seed": result.seed,
            "metrics": {name: finite(value) for name, value in self.metrics.items()},
            "sampled_metrics": self.sampled,
            "comparison": [
                {key: cell if math.isfinite(cell) else None for key, cell in row.items()}
                for row in self.comparison
            ],
            "best_is_at_end": self.best_is_at_end,
            "mixture_fits_better": self.mixture_fits_better,
            "unchanged": self.unchanged,
            "candidates": list(map(choice.record, choice.candidates(result))),
            "sizes": self.sizes.tolist(),
            "centers": [list(map(finite, row)) for row in data.scaling.restore(result.centers)],
            "medoids": None
            if result.medoids is None
            else data.row_numbers[result.medoids].tolist(),
            "weights": None if self.loads is None else self.loads.tolist(),
            "stability": None if self.stability is None else list(map(finite, self.stability)),
            "traits": [
                [
                    {**trait.axis._asdict(), "value": trait.value, "overall": trait.overall}
                    | {"is_feature": trait in features, "text": str(trait)}
                    for trait in features + others
                ]
                for features, others in map(self.traits, range(result.k))
            ],
            "labels": data.label_column(result.labels).to_list(),
            "outliers": data.label_column(self.outliers).to_list(),
        }

    def figure(self) -> "Figure":
        data = self.data
        return plots.overview(
            self.result,
            data.X,
            features=data.axes,
            title=Path(data.table.source).name,
            restore=data.scaling.restore,
            comparison=self.comparison,
            outliers=self.outliers,
        )


def _score(name: str, request: Request, fit: Fit, result: ClusterResult) -> float:
    index, data, labels = swarmkit.index(name), fit.data, result.labels
    if index.needs_truth:
        assert data.truth is not None
        known = data.truth >= 0
        return index(data.truth[known], labels[known])
    rows = counted_rows(len(labels), fit.weights, _sample_size(name, len(labels)))
    values = request.rows(data, rows) if result.metric else data.X[rows]
    if data.has_gaps and not result.metric:
        values = TableRows(values).completed(labels[rows], None)
    try:
        return index(values, labels[rows], result.metric)
    except ValueError:  # scikit-learn's answer to one cluster, or to as many as there are rows
        return math.nan


def _sample_size(name: str, count: int) -> int:
    index = swarmkit.index(name)
    limit, size = PAIRWISE_SAMPLING if index.pairwise else SAMPLING
    return count if count <= limit or index.needs_truth else size


def _sizes(result: ClusterResult) -> Integers:
    return np.bincount(result.labels, minlength=result.k)


def _largest_first(result: ClusterResult, sizes: Integers) -> Integers:
    """Each cluster's rank by size. Ties go by the centres, so a partition has one numbering."""
    return np.lexsort([*result.centers.T[::-1], -sizes]).argsort().astype(np.int32)
