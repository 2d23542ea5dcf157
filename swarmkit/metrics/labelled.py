"""Labels of any type as the numbers 0 to k − 1, and rows grouped by them."""

from typing import Any, NamedTuple

import numpy as np

from swarmkit.clustering.inputs import as_rows, require_finite
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.kernels.groups import group_means, group_order, renumbered


class Clusters(NamedTuple):
    rows: Array
    codes: Array
    means: Floats
    sizes: Floats

    @classmethod
    def of(cls, X: Any, labels: Any, noise: Any) -> "Clusters":
        rows, labels = as_rows(X), as_labels(labels)
        if len(rows) != len(labels):
            raise ValueError(f"X has {len(rows)} rows, but there are {len(labels)} labels")
        kept = slice(None) if noise is None else labels != noise
        codes, scored = as_codes(labels[kept]), rows[kept]
        with np.errstate(invalid="ignore"):
            means, sizes = group_means(scored, codes, codes.max() + 1, None)
        if not np.isfinite(means).all():
            require_finite(rows)
        return cls(as_rows(scored), codes, means, sizes)

    @property
    def k(self) -> int:
        return len(self.sizes)

    def offsets(self) -> Floats:
        """From the mean of all rows to the mean of each cluster."""
        gaps = self.means - self.means[0]  # exactly zero where the means are equal
        return gaps - np.average(gaps, axis=0, weights=self.sizes)

    def in_order(self) -> tuple[Integers, Integers]:
        """The rows' numbers, cluster by cluster, and the k + 1 edges between the clusters."""
        return group_order(self.codes), np.append(0, self.sizes.cumsum()).astype(np.intp)


def as_labels(labels: Any) -> Array:
    array = np.asarray(labels)
    if array.ndim != 1 or not len(array):
        raise ValueError(
            f"labels must be a sequence with one entry a row, not of shape {array.shape}"
        )
    return array


def as_codes(labels: Array) -> Array:
    if not len(labels):
        raise ValueError("every row is noise, so there is nothing to score")
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() <= 2 * len(labels):
        return renumbered(labels)
    if labels.dtype.hasobject:
        names: dict[Any, int] = {}
        return np.array([names.setdefault(label, len(names)) for label in labels], np.int32)
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)
