"""What is minimised, and how that bears on reading a table."""

from typing import TYPE_CHECKING, Annotated, Any

import attrs
import numpy as np
from typer import Option

import swarmkit
from swarmkit.cli import options

if TYPE_CHECKING:
    from swarmkit.files import Dataset, Table

# Under these, as under the Euclidean one, a column counts by its unit.
_STANDARDISED = ("euclidean", "cityblock", "chebyshev", "minkowski", "sqeuclidean")
_UNSCALED = ("haversine", "precomputed")


@attrs.frozen
class Criterion(options.Group):
    objective: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What to minimise: sse, distance, or another from `list` "
            "[default: sse; distance with a metric or medoids].",
        ),
    ] = None
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="cosine, haversine, gower, precomputed, or another of SciPy's or from `list` "
            "[default: euclidean].",
        ),
    ] = None
    medoids: Annotated[bool, Option("--medoids", help="Take rows for the centres.")] = False

    @property
    def metric_name(self) -> str:
        """In its usual spelling."""
        return str(swarmkit.metric(self.metric) or "euclidean")

    @property
    def is_precomputed(self) -> bool:
        return self.metric_name == "precomputed"

    @property
    def goes_by_pairs(self) -> bool:
        """Whether rows are compared with one another, and not taken as points."""
        return self.medoids or self.metric_name != "euclidean"

    @property
    def objective_name(self) -> str:
        return self.objective or ("distance" if self.goes_by_pairs else "sse")

    @property
    def has_medoids(self) -> bool:
        """Whether centres are rows: on request, or since the metric has no other best ones."""
        metric = swarmkit.metric(self.metric)
        is_implied = metric and not (metric.has_centers and self.objective_name == "distance")
        return self.medoids or bool(is_implied)

    def settings(self) -> dict[str, Any]:
        """The keywords of `cluster` and `compare`."""
        objective, metric = swarmkit.objective(self.objective_name), swarmkit.metric(self.metric)
        return {"objective": objective, "metric": metric, "medoids": self.medoids}

    def fill_in(self, given: options.Features) -> options.Features:
        """The kinds of column, scaling and rule for gaps that suit the metric."""
        name = self.metric_name
        if name in _UNSCALED and given.scale not in (None, "none"):
            raise ValueError(f"--metric {name} takes the values as they are, and no --scale")
        if name == "gower":
            given = attrs.evolve(given, categories=True, missing=given.missing or "keep")
        if self.is_precomputed:
            given = attrs.evolve(given, missing="keep")  # so that the metric names any gap
        return given if name in _STANDARDISED else attrs.evolve(given, scale=given.scale or "none")

    def select(self, given: options.Features, table: "Table", decimal: str | None) -> "Dataset":
        """The columns that the metric reads, unscaled and with their gaps."""
        if self.is_precomputed and not given.columns:
            given = attrs.evolve(given, columns=_matrix_columns(given, table, decimal))
        data = self.fill_in(given).select(table, decimal)
        return data.places() if self.metric_name == "haversine" else data

    def takes_places(self, optimizer: swarmkit.Optimizer) -> bool:
        """Whether no metric is given, and the objective and the optimizer work under haversine."""
        if self.metric or self.objective not in (None, "distance"):
            return False
        metric = swarmkit.metric("haversine")
        problem = swarmkit.ClusteringProblem(np.eye(2), 2, metric=metric, medoids=self.medoids)
        return is_suitable(problem, optimizer)

    def require_features(self, data: "Dataset") -> None:
        """Without a metric, refuse a square table with 0 along the diagonal, as of distances."""
        X = data.X
        is_hollow = X.shape[0] == X.shape[1] > 2 and not X.diagonal().any()
        if not self.metric and is_hollow and (X > 0).sum() > 0.9 * (X.size - len(X)):
            raise ValueError(
                f"{data.table.source} looks like a matrix of distances. If it is, add --metric "
                "precomputed; to take its columns as features, --metric euclidean"
            )


def is_suitable(problem: swarmkit.Problem, optimizer: swarmkit.Optimizer) -> bool:
    try:
        swarmkit.start(problem, optimizer)
    except swarmkit.Unsuitable:
        return False
    return True


def _matrix_columns(given: options.Features, table: "Table", decimal: str | None) -> list[str]:
    """As many of the last columns as there are rows, since any before them name the rows."""
    others = table.find([*(given.ignore or ()), *filter(None, [given.truth, given.weights])])
    names = [name for name in table.names if name not in others]
    count = len(table.read(table.names, decimal))
    if not count <= len(names) <= count + 2:
        raise ValueError(
            f"{table.source} has {count:,} rows and {len(names):,} columns, but a precomputed "
            "matrix must be square"
        )
    return names[-count:]
