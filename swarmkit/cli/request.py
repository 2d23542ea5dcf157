"""What `swarmkit cluster` is asked to do with a table, and the rows that the method is given."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit.cli import options
from swarmkit.cli.constraints import Constraints
from swarmkit.cli.criterion import Criterion, is_suitable
from swarmkit.clustering.outliers import wild_rows
from swarmkit.core.arrays import Floats, Integers
from swarmkit.files import Dataset, Table

_FEW_GAPS = 0.1  # a share of the rows
_TRIAL_ROWS = 1_000


@attrs.frozen(eq=False)
class Request:
    """None leaves a choice to the command."""

    counts: range | list[None]  # each k to try
    recipe: str | None
    criterion: Criterion
    features: options.Features
    constraints: Constraints
    fit_outliers: bool | None
    limits: dict[str, Any]  # the seed, the budget and the threads
    checkpoint: Path | None

    @property
    def optimizer(self) -> swarmkit.Optimizer:
        return swarmkit.optimizer(self.recipe or "auto")

    def settings(self) -> dict[str, Any]:
        """The keywords of `swarmkit.cluster` that do not depend on the rows."""
        return {"optimizer": self.optimizer, **self.criterion.settings(), **self.limits}

    def read(self, table: Table, decimal: str | None) -> tuple["Request", Dataset]:
        """The request as the table completes it; the features, unscaled and with their gaps.

        Nothing but a latitude and a longitude means haversine, unless another option forbids it.
        """
        criterion = self.criterion
        data = criterion.select(self.features, table, decimal)
        criterion.require_features(data)
        are_places = len(data.axes) == 2 and data.coordinates
        is_unscaled = self.features.scale in (None, "none")
        if are_places and is_unscaled and criterion.takes_places(self.optimizer):
            criterion, data = attrs.evolve(criterion, metric="haversine"), data.places()
        features = criterion.fill_in(self.features)
        return attrs.evolve(self, criterion=criterion, features=features), data

    def prepare(self, selected: Dataset) -> Dataset:
        """Scale the features, and keep their gaps if the method takes them."""
        missing = self.features.missing
        if missing is None and selected.has_gaps and self._keeps_gaps(selected):
            missing = "keep"
        data = selected.prepared(missing, self.features.scale or "standard")
        if data.wild is None and not self._fits_outliers:
            return attrs.evolve(data, wild=wild_rows(data.X, data.weights))
        return data

    def rows(self, data: Dataset, which: Integers | None = None) -> Any:
        """All the rows or some, as the metric reads them."""
        if self.criterion.is_precomputed:
            return data.X if which is None else data.X[np.ix_(which, which)]
        return data.rows() if which is None else data.rows(which)

    def weights(self, data: Dataset) -> Floats | None:
        """The sample weights, with 0 for the wild rows unless they are wanted or k needs them."""
        if self._fits_outliers or data.wild is None or not data.wild.any():
            return data.weights
        if (self.counts[-1] or 0) > np.count_nonzero(~data.wild):
            return data.weights
        return ~data.wild * (1.0 if data.weights is None else data.weights)

    def leaves_the_method_open(self, data: Dataset) -> bool:
        """Whether `auto` will choose between `peaks` and `mixture`."""
        is_auto = str(self.optimizer) == "auto" and not self.criterion.goes_by_pairs
        return is_auto and self.counts == [None] and not data.categories

    @property
    def _fits_outliers(self) -> bool:
        if self.constraints.capacity:  # a row that is set aside would still take up room
            return True
        return self.features.scale == "none" if self.fit_outliers is None else self.fit_outliers

    def _keeps_gaps(self, data: Dataset) -> bool:
        if self.criterion.goes_by_pairs or self.constraints.are_given:
            return False
        has_gap = np.isnan(data.X).any(axis=1)
        if self.leaves_the_method_open(data) and has_gap.mean() <= _FEW_GAPS:
            return False  # or `peaks`, which needs complete rows, could not compete
        # Some rows, among them one with a gap, are enough for a method to refuse.
        some = data.rows(np.union1d(np.arange(min(len(data.X), _TRIAL_ROWS)), has_gap.argmax()))
        k, objective = self.counts[-1] and 1, self.criterion.settings()["objective"]
        return is_suitable(swarmkit.ClusteringProblem(some, k, objective), self.optimizer)
