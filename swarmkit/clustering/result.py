"""What `cluster` returns."""

import functools
from typing import Any, NamedTuple

import attrs
import numpy as np

from swarmkit.clustering.inputs import as_rows_like, is_partitioned, require_finite
from swarmkit.clustering.models import Predictor
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.core import display
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.result import Result
from swarmkit.core.threads import available_threads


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
    """`value` is the objective of `labels` about `centers`. `model` is what else was learnt."""

    x: Floats = attrs.field(repr=False)
    labels: Array
    centers: Floats
    objective: ClusterObjective
    model: Any = attrs.field(repr=False)
    feature_names: list[str] | None = attrs.field(default=None, repr=False)
    sample: Sample | None = attrs.field(default=None, repr=False)

    @property
    def k(self) -> int:
        return len(self.centers)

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
        rows = as_rows_like(data, self.feature_names)
        require_finite(rows)
        if rows.shape[1] != self.centers.shape[1]:
            raise ValueError(
                f"X has {rows.shape[1]} features, but the clusters have {self.centers.shape[1]}"
            )
        if isinstance(self.model, Predictor):
            return self.model.predict(rows)
        return self.objective.assign(rows, self.centers, threads or available_threads())
