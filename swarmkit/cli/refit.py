"""`--init MODEL`: cluster new rows as a saved model's were, and keep its cluster numbers."""

from pathlib import Path

import attrs
import numpy as np

from swarmkit import ClusterResult
from swarmkit.cli.criterion import Criterion
from swarmkit.cli.request import Request
from swarmkit.core.arrays import Floats, Integers
from swarmkit.files import Dataset, Model, Table


@attrs.frozen(eq=False)
class Refit:
    """A saved model, and its label for each row of the new table: −1 where it gives none."""

    path: Path
    model: Model
    features: list[str]  # the model's columns, as the new table spells them
    labels: Integers

    @classmethod
    def of(cls, path: Path, table: Table, decimal: str | None) -> "Refit":
        model = Model.load(path)
        data, known = model.predict(table, decimal)
        labels = np.full(len(data.kept), -1, np.int32)
        labels[data.kept] = known
        return cls(path, model, data.features, labels)

    def fill_in(self, request: Request) -> Request:
        """With the model's choices wherever the options make none."""
        model, given, k = self.model, request.features, request.counts[0] or len(self.model.numbers)
        if len(request.counts) > 1 or k < len(model.numbers):
            raise ValueError(
                f"--init keeps the {len(model.numbers)} clusters of {self.path}: "
                "-k can only add more"
            )
        features = attrs.evolve(
            given,
            columns=given.columns or (None if given.categories else self.features),
            weights=given.weights or model.weights,
            scale=given.scale or model.scaling.name,
            missing=given.missing or model.missing,
        )
        return attrs.evolve(
            request,
            counts=range(k, k + 1),
            recipe=request.recipe or model.optimizer,
            criterion=self._criterion(request.criterion),
            features=features,
        )

    def _criterion(self, given: Criterion) -> Criterion:
        """An objective that was only the default follows any new metric."""
        model = self.model
        was_default = model.objective == Criterion(None, model.metric, model.medoids).objective_name
        return Criterion(
            given.objective or (None if was_default else model.objective),
            given.metric or model.metric or "euclidean",
            given.medoids or model.medoids,
        )

    def centers(self, request: Request, data: Dataset) -> Floats | None:
        """The mean of the rows that the model puts in each cluster; None if any is undefined."""
        labels, weights, k = self.labels[data.kept], request.weights(data), request.counts[0] or 0
        masses = (labels >= 0) * (1.0 if weights is None else weights)
        sizes = np.bincount(labels := np.maximum(labels, 0), masses, k)
        if data.has_gaps or not sizes.all():
            return None
        return np.array([np.bincount(labels, masses * x, k) / sizes for x in data.X.T]).T

    def numbers(self, data: Dataset, result: ClusterResult) -> Integers:
        """The number that each new cluster inherits."""
        from swarmkit.clustering.matching import match_labels  # SciPy is slow to load

        before = self.labels[data.kept]
        if not (known := before >= 0).any():
            raise ValueError(f"{self.path} can label none of these rows")
        return match_labels(result.labels[known], before[known], result.k, None)

    def unchanged(self, data: Dataset, labels: Integers) -> float:
        """The share that keep their cluster, of the rows that the model labels."""
        before = self.labels[data.kept]
        return float(np.mean((labels == before)[before >= 0]))
