"""`--metric` and `--medoids`, and the metric that a table's columns imply."""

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
class Metric(options.Group):
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="cosine, haversine, gower, precomputed, or another of SciPy's or from `list` "
            "[default: euclidean; haversine for latitude and longitude].",
        ),
    ] = None
    medoids: Annotated[bool, Option("--medoids", help="Take rows for the centres.")] = False

    @property
    def name(self) -> str:
        """In its usual spelling."""
        return str(swarmkit.metric(self.metric) or "euclidean")

    def fill_in(
        self, given: options.Features, table: "Table", decimal: str | None
    ) -> options.Features:
        """The columns, scaling and gaps that suit the metric, unless others were asked for."""
        name = self.name
        if name in _UNSCALED and given.scale not in (None, "none"):
            raise ValueError(f"--metric {name} takes the values as they are, and no --scale")
        if name == "gower":
            missing = given.missing or "keep"
            given = attrs.evolve(given, categories=True, missing=missing)
        if name == "precomputed":
            columns = given.columns or _matrix_columns(given, table, decimal)
            given = attrs.evolve(given, columns=columns, missing="keep")
        return given if name in _STANDARDISED else attrs.evolve(given, scale=given.scale or "none")

    def implied_by(self, data: "Dataset", scale: str | None, settings: dict[str, Any]) -> "Metric":
        """Haversine for nothing but places, unless that goes against another option."""
        if self.metric is None and _looks_like_distances(data.X):
            raise ValueError(
                f"{data.table.source} looks like a matrix of distances. If it is, add --metric "
                "precomputed; to take its columns as features, --metric euclidean"
            )
        is_open = self.metric is None and scale in (None, "none")
        if is_open and data.coordinates and len(data.axes) == 2 and _takes_places(settings):
            return attrs.evolve(self, metric="haversine")
        return self

    def arranged(self, data: "Dataset") -> "Dataset":
        """Under haversine, the latitude and the longitude alone, in that order."""
        if self.name != "haversine" or not data.coordinates:
            return data
        names = [data.axes[at] for at in data.coordinates]
        others = {name: "not a coordinate" for name in data.features if name not in names}
        columns = {column.name: column for column in data.columns}
        return attrs.evolve(
            data,
            columns=[columns[name] for name in names],
            X=data.X.take(data.coordinates, axis=1),
            axes=names,
            left_out=data.left_out | others,
        )

    def settings(self, objective: str) -> dict[str, Any]:
        """The keywords of `cluster`. The default objective follows the metric."""
        metric = swarmkit.metric(self.metric)
        is_default = objective == options.Search().objective and (metric or self.medoids)
        own = swarmkit.objective("distance" if is_default else objective)
        return {"metric": metric, "medoids": self.medoids, "objective": own}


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


def _looks_like_distances(X: swarmkit.Floats) -> bool:
    """Square, 0 along the diagonal, and positive nearly everywhere else."""
    is_square = X.shape[0] == X.shape[1] > 2
    return is_square and not X.diagonal().any() and (X > 0).sum() > 0.9 * (X.size - len(X))


def _takes_places(settings: dict[str, Any]) -> bool:
    """Whether the objective and the optimizer that were asked for work under haversine."""
    if str(settings["objective"]) not in ("sse", "distance"):
        return False
    places, metric = np.eye(2), swarmkit.metric("haversine")
    problem = swarmkit.ClusteringProblem(places, 2, metric=metric, medoids=settings["medoids"])
    try:
        swarmkit.start(problem, settings["optimizer"])
    except swarmkit.Unsuitable:
        return False
    return True
