"""What sets each cluster apart, in the file's own units."""

import attrs
import numpy as np

from swarmkit.cli.fitting import Fit
from swarmkit.clustering.outliers import Limits
from swarmkit.columns import Column, TypedTable
from swarmkit.core.arrays import Floats, Integers
from swarmkit.plots.profiles import Axis, Profiles, Trait, by_level

_MOST_VALUES, _LEAST_ROWS = 1_000_000, 1_000  # in the sample that is described
_TRAITS, _OTHER_TRAITS, _MOST_LEVELS = 3, 2, 100


@attrs.frozen(eq=False)
class Description:
    """The profiles of the features, and of any columns that were left out of the fit."""

    features: Profiles
    others: Profiles | None

    @classmethod
    def of(cls, fit: Fit, labels: Integers, k: int) -> "Description":
        data = fit.data
        rows = fit.counted_rows(max(_LEAST_ROWS, _MOST_VALUES // max(len(data.axes), 10)))
        weights = None if fit.weights is None else fit.weights[rows]

        def profiles(parts: list[tuple[list[Axis], Floats]]) -> Profiles:
            axes = [axis for some, _ in parts for axis in some]
            return Profiles.of(axes, np.hstack([x for _, x in parts]), labels[rows], k, weights)

        features = by_level(data.columns, data.scaling.restore(data.X[rows]))
        others = [
            _without_wild_values(column, values)
            for column, values in data.other_columns(rows)
            if len(column.levels) <= _MOST_LEVELS
        ]
        return cls(profiles([features]), profiles(others) if others else None)

    def traits(self, cluster: int) -> tuple[list[Trait], list[Trait]]:
        """Among the features, and among the other columns."""
        outside = self.others.traits(cluster, _OTHER_TRAITS, tested=True) if self.others else []
        return self.features.traits(cluster, _TRAITS), outside


def _without_wild_values(column: Column, cells: Floats) -> tuple[list[Axis], Floats]:
    axes, values = by_level([column], TypedTable([column], cells[:, None]).one_hot()[0])
    if not column.levels:
        values[Limits.of(values).exceeded_by(values)] = np.nan
    return axes, values
