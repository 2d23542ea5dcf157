"""What `cluster` returns."""

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.inputs import (
    as_rows_like,
    column_names,
    is_partitioned,
    is_sparse,
    require_finite,
)
from swarmkit.clustering.medoids.objective import AboutMedoids
from swarmkit.clustering.models import Predictor, Probabilistic
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.clustering.outliers import OutlierRule, Outliers
from swarmkit.clustering.projection import Projection
from swarmkit.clustering.tables import read_like
from swarmkit.core import display
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.population import Solution
from swarmkit.core.result import Result
from swarmkit.core.threads import available_threads

if TYPE_CHECKING:
    from swarmkit.clustering.problem import ClusteringProblem
    from swarmkit.columns import Column


class Sample(NamedTuple):
    """Every `step`th row, kept so that a result can draw itself without holding all the data."""

    rows: Array
    step: int

    @classmethod
    def of(cls, data: Array) -> "Sample":
        step = 1 + (len(data) - 1) // max(500, min(5_000, 50_000 // data.shape[1]))
        return cls(data[::step].copy(), step)


@attrs.frozen(eq=False, kw_only=True)
class ClusterResult(Result):
    """`value` is the objective of `labels` about `centers`. `model` is what else was learnt.

    `medoids` are the row numbers of the centres, or None where centres are not rows. `metric` is
    None for dense rows under the Euclidean one.
    """

    x: Floats = attrs.field(repr=False)
    labels: Array
    centers: Floats
    objective: ClusterObjective
    medoids: Integers | None = None
    metric: Dissimilarity | None = attrs.field(default=None, repr=False)
    model: Any = attrs.field(repr=False)
    feature_names: list[str] | None = attrs.field(default=None, repr=False)
    sample: Sample | None = attrs.field(default=None, repr=False)
    columns: "list[Column] | None" = attrs.field(default=None, repr=False)
    screening: Outliers | None = attrs.field(default=None, repr=False)

    @property
    def k(self) -> int:
        return len(self.centers)

    @functools.cached_property
    def probabilities(self) -> Floats | None:
        """Rows × k, where the method has them; else None."""
        return self.model.probabilities() if isinstance(self.model, Probabilistic) else None

    @property
    def outliers(self) -> Array:
        """Whether each row lies far beyond the others. It has a label all the same."""
        return self.screening.find()[1] if self.screening else np.zeros(len(self.labels), bool)

    @property
    def outlier_rule(self) -> OutlierRule | None:
        """The limits by which `outliers` were flagged, as plain data; None under a `metric`."""
        rule = self.screening.find()[0] if self.screening else None
        return rule if isinstance(rule, OutlierRule) else None

    def plot(self, data: Any = None, **options: Any) -> Any:
        """A Figure of the clusters, what sets each apart, and the search: see `plots.overview`."""
        return display.load_renderer().overview(self, data, **options)

    def predict(self, data: Any, threads: int | None = None) -> Array:
        """Label new rows: by the method's own model if it has one, else by the nearest centre.

        A data frame may have its columns in any order.
        """
        if is_partitioned(data):
            from swarmkit.clustering.partitions import Partitions

            light = attrs.evolve(self, labels=np.empty(0, np.int32), sample=None)
            return Partitions(data).labelled(functools.partial(light.predict, threads=1))
        threads = threads or available_threads()
        if metric := self.metric_for(data):
            rows = metric.read_new(data, self.values_of, self.centers)
            if isinstance(self.model, Projection):
                return self.model.label(rows, metric)
            return metric.assign(rows, self.centers, threads)
        rows = self.values_of(data)
        if isinstance(self.model, Predictor):
            return self.model.predict(rows)
        require_finite(rows)
        return self.objective.assign(rows, self.centers, threads)

    def metric_for(self, data: Any) -> Dissimilarity | None:
        """`metric`; or if new rows are sparse, the objective in a form that reads them."""
        if is_sparse(data) and not isinstance(self.model, Predictor):
            return (self.metric or self.objective).for_sparse_rows()
        return self.metric

    def predict_probabilities(self, data: Any) -> Floats | None:
        """`probabilities` for new rows."""
        model = self.model
        return (
            model.probabilities(self.values_of(data)) if isinstance(model, Probabilistic) else None
        )

    def predict_outliers(self, data: Any, threads: int | None = None) -> Array:
        """`outliers` for new rows, by the limits of the rows that were clustered."""
        labels = self.predict(data, threads)
        if not self.screening:
            return np.zeros(len(labels), bool)
        if isinstance(rule := self.screening.find()[0], OutlierRule):
            return rule.flag(self.values_of(data), labels)
        return rule.flag(rule.metric.read_new(data, self.values_of, self.centers), labels)

    def values_of(self, data: Any) -> Array:
        """New rows in the columns of `centers`: a category has an indicator for each level."""
        if self.columns and column_names(data):
            return read_like(self.columns, data)
        rows = as_rows_like(data, self.feature_names)
        if rows.shape[1] != self.centers.shape[1]:
            raise ValueError(
                f"X has {rows.shape[1]} features, but the clusters have {self.centers.shape[1]}"
            )
        return rows


def result_fields(
    problem: "ClusteringProblem", best: Solution, model: object, threads: int
) -> dict[str, Any]:
    """What a ClusterResult has beyond the record of its run."""
    rows, criterion, weights = problem.rows, problem.criterion, problem.weights
    labels, centers = problem.decode(best.x, best.kind, threads)
    value, violation = problem.judge(labels, centers)
    x, medoids = centers.ravel().astype(np.float64, copy=False), None
    if isinstance(criterion, AboutMedoids):
        medoids, centers, criterion = centers, rows.as_centers(centers), criterion.objective
    return {
        "x": x,
        "value": value,
        "violation": np.inf if np.isnan(value) else violation,
        "labels": labels,
        "centers": centers,
        "medoids": medoids,
        "objective": criterion,
        "metric": problem.metric,
        "model": model,
        "feature_names": rows.feature_names,
        "columns": rows.columns,
        "sample": Sample.of(rows.completed(labels, weights)) if rows.have_columns else None,
        "screening": Outliers(rows.values, labels, centers, weights, problem.metric),
    }
