"""What `cluster` returns."""

from typing import Any

import attrs

from swarmkit.clustering.inputs import as_rows, require_finite
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.result import Result
from swarmkit.core.threads import available_threads


@attrs.frozen(eq=False, kw_only=True)
class ClusterResult(Result):
    """`value` is the objective of `labels` about `centers`. `model` is what else was learnt."""

    x: Floats = attrs.field(repr=False)
    labels: Array
    centers: Floats
    objective: ClusterObjective
    model: Any = attrs.field(repr=False)

    @property
    def k(self) -> int:
        return len(self.centers)

    def predict(self, data: Any, threads: int | None = None) -> Array:
        """Label new rows: by the method's own model if it has one, else by the nearest centre."""
        rows = as_rows(data)
        require_finite(rows)
        if rows.shape[1] != self.centers.shape[1]:
            raise ValueError(
                f"X has {rows.shape[1]} features, but the clusters have {self.centers.shape[1]}"
            )
        if hasattr(self.model, "predict"):
            return self.model.predict(rows)
        return self.objective.assign(rows, self.centers, threads or available_threads())
