"""`--init MODEL`: cluster new rows as a saved model's were, and keep its cluster numbers."""

from pathlib import Path

import attrs
import numpy as np

from swarmkit import ClusterResult
from swarmkit.cli import options
from swarmkit.core.arrays import Floats, Integers
from swarmkit.files import Dataset, Model, Table


@attrs.frozen(eq=False)
class Earlier:
    """A saved model, and its label for each row of the new table: −1 where it gives none."""

    path: Path
    model: Model
    features: list[str]  # the model's columns, as the new table spells them
    labels: Integers

    @classmethod
    def of(cls, path: Path, model: Model, table: Table, decimal: str | None) -> "Earlier":
        data, known = model.predict(table, decimal)
        labels = np.full(len(data.kept), -1, np.int32)
        labels[data.kept] = known
        return cls(path, model, data.features, labels)

    def counts(self, given: range | list[None]) -> range:
        k = len(self.model.numbers)
        if len(given) > 1 or (given[0] or k) < k:
            raise ValueError(f"--init keeps the {k} clusters of {self.path}: -k can only add more")
        return range(given[0] or k, (given[0] or k) + 1)

    def fill_in(self, given: options.Features) -> options.Features:
        """The model's columns, weights, scaling and rule for gaps, unless others were given."""
        return attrs.evolve(
            given,
            columns=given.columns or (None if given.categories else self.features),
            weights=given.weights or self.model.weights,
            scale=given.scale or self.model.scaling.name,
            missing=given.missing or self.model.missing,
        )

    def centers(self, data: Dataset, weights: Floats | None, k: int) -> Floats | None:
        """The mean of the rows that the model puts in each cluster, if a search can use it."""
        labels = self.labels[data.kept]
        masses = (labels >= 0) * (1.0 if weights is None else weights)
        sizes = np.bincount(labels := np.maximum(labels, 0), masses, k)
        if self.model.method is not None or data.has_gaps or not sizes.all():
            return None
        return np.array([np.bincount(labels, masses * x, k) / sizes for x in data.X.T]).T

    def numbers(self, data: Dataset, result: ClusterResult) -> tuple[Integers, float]:
        """The number that each new cluster inherits, and the share of rows that keep theirs."""
        from swarmkit.clustering.matching import match_labels  # SciPy is slow to load

        before = self.labels[data.kept]
        if not (known := before >= 0).any():
            raise ValueError(f"{self.path} can label none of these rows")
        numbers = match_labels(result.labels[known], before[known], result.k, None)
        return numbers, float(np.mean(numbers[result.labels[known]] == before[known]))
