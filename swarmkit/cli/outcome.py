"""What `swarmkit cluster` found, ready to be printed, drawn or saved."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from swarmkit import ClusterResult, plots
from swarmkit.cli import diagnostics, scores
from swarmkit.cli.description import Description
from swarmkit.cli.fitting import Fit
from swarmkit.cli.refit import Refit
from swarmkit.cli.request import Request
from swarmkit.cli.terminal import finite
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.files import Dataset, Model
from swarmkit.plots import choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen(eq=False, slots=False)
class Outcome:
    request: Request
    fit: Fit
    result: ClusterResult  # the best of the fit, with its clusters numbered as the user sees them
    outliers: Array
    model: Model
    metrics: dict[str, float]
    comparison: list[dict[str, Any]]  # a row for each k, if a range was given
    stability: Floats | None  # of each cluster
    mixture_fits_better: bool
    unchanged: float | None  # with --init, the share of rows that the earlier model labels alike

    @classmethod
    def of(
        cls,
        request: Request,
        fit: Fit,
        indices: list[str],
        resamples: int | None,
        refit: Refit | None,
    ) -> "Outcome":
        data, criterion = fit.data, request.criterion
        metrics = [
            {n: scores.score(n, request, fit, each) for n in indices} for each in fit.results
        ]
        best = int(np.nan_to_num([m.get(scores.CHOOSES_K, 0) for m in metrics], nan=-2).argmax())
        comparison = [
            {"k": each.k, "value": each.value, "smallest": int(_sizes(each).min()), **own}
            for each, own in zip(fit.results, metrics, strict=True)
        ]
        found = fit.results[best]
        numbers = _numbers(request, data, found, refit)
        result = _renumbered(found, numbers)
        model = Model.of(
            data,
            found,
            criterion.objective_name,
            numbers,
            _recipe(request, found),
            request.features.missing,
            criterion.metric,
        )
        can_refit = not (fit.interrupted or request.constraints.are_given or resamples == 0)
        return cls(
            request,
            fit,
            result,
            found.outliers | data.wild if fit.sets_rows_aside else found.outliers,
            model,
            metrics[best],
            comparison if len(comparison) > 1 else [],
            diagnostics.stability(request, fit, result, resamples) if can_refit else None,
            can_refit and diagnostics.mixture_fits_better(request, fit, result),
            refit.unchanged(data, result.labels) if refit else None,
        )

    @property
    def data(self) -> Dataset:
        return self.fit.data

    @functools.cached_property
    def sizes(self) -> Integers:
        return _sizes(self.result)

    @functools.cached_property
    def description(self) -> Description:
        return Description.of(self.fit, self.result.labels, self.result.k)

    @property
    def centers(self) -> Floats:
        """Scaled. A medoid is its row of X, also where that is a row of distances."""
        medoids = self.result.medoids
        return self.result.centers if medoids is None else self.data.X[medoids]

    @property
    def loads(self) -> Floats | None:
        """The total of the weights in each cluster, if rows have any."""
        if self.data.weights is None:
            return None
        return np.bincount(self.result.labels, self.data.weights, self.result.k).astype(float)

    @property
    def distances(self) -> tuple[Floats, Floats] | None:
        """Under a metric, each cluster's weighted mean and greatest distance to its centre."""
        result, weights = self.result, self.data.weights
        if not result.metric:
            return None
        costs = result.metric.costs(self.data.X, result.labels, result.centers)
        np.maximum.at(greatest := np.zeros(result.k), result.labels, costs)
        totals = np.bincount(result.labels, costs if weights is None else costs * weights, result.k)
        masses = np.bincount(result.labels, weights, result.k)
        return totals / np.where(masses > 0, masses, np.nan), greatest

    @property
    def best_is_at_end(self) -> bool:
        """Whether a k just beyond the range that was compared might be better still."""
        counts = [row["k"] for row in self.comparison]
        return bool(counts) and (self.result.k == counts[-1] or self.result.k == counts[0] > 2)

    @property
    def sampled(self) -> dict[str, int]:
        """The indices that were taken on a sample, and its size."""
        sizes = {name: scores.sample_size(name, len(self.data.X)) for name in self.metrics}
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
                {key: cell if np.isfinite(cell) else None for key, cell in row.items()}
                for row in self.comparison
            ],
            "best_is_at_end": self.best_is_at_end,
            "mixture_fits_better": self.mixture_fits_better,
            "unchanged": self.unchanged,
            "candidates": list(map(choice.record, choice.candidates(result))),
            "sizes": self.sizes.tolist(),
            "centers": [list(map(finite, row)) for row in data.scaling.restore(self.centers)],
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
                for features, others in map(self.description.traits, range(result.k))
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


def _sizes(result: ClusterResult) -> Integers:
    return np.bincount(result.labels, minlength=result.k)


def _numbers(
    request: Request, data: Dataset, result: ClusterResult, refit: Refit | None
) -> Integers:
    """What each cluster is called: by default its rank by size."""
    if request.constraints.fix_the_numbering:
        return np.arange(result.k, dtype=np.int32)
    if refit:
        return refit.numbers(data, result)
    # Ties go by the centres, so that a partition has one numbering.
    return np.lexsort([*result.centers.T[::-1], -_sizes(result)]).argsort().astype(np.int32)


def _renumbered(result: ClusterResult, numbers: Integers) -> ClusterResult:
    order, labels = numbers.argsort(), numbers.take(result.labels)
    medoids = None if result.medoids is None else result.medoids[order]
    return attrs.evolve(result, labels=labels, centers=result.centers[order], medoids=medoids)


def _recipe(request: Request, result: ClusterResult) -> str:
    """The one that refits these clusters to other rows."""
    if result.model is None:
        return str(request.optimizer)
    # Only a recipe that chose between methods knows the columns that it handed to one.
    has_own_columns = isinstance(result.model, choice.Chosen) and result.model.columns is not None
    return result.optimizer if has_own_columns else choice.method_of(result)
