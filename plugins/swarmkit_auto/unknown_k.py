"""Without k: the choice between `peaks` and `mixture`."""

from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats

_EQUAL_ENTROPY = 0.05  # nats, within which two partitions count as equally fine
_PROBE_ROWS, _LEAST_POINTS = 2_000, 20
_MOST_GAPS = 0.5  # the share of a column, or of the rows, with which `peaks` can still work


@attrs.frozen
class PeaksOrMixture(swarmkit.Partitioner):
    """The finer of the partitions of `peaks` and `mixture`, if its boundaries lie in valleys.

    Those of `peaks` do by construction. A mixture also cuts a ring or a bar into pieces, with no
    valley between them, so such a mixture is taken only if `peaks` finds a single cluster. The
    mixture reads the whole table, and `peaks` the columns of numbers in the rows without gaps. The
    result's `model` has the `method` that was chosen, and the `reason`.
    """

    finds_k: ClassVar[bool] = True
    needs_coordinates: ClassVar[bool] = False

    def partition(self, run: swarmkit.Run) -> Array:
        problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
        rows, k, width = problem.rows, problem.k, len(problem.lower)
        options: dict[str, Any] = {"seed": int(run.rng.integers(2**31)), "threads": run.threads}
        mixture = swarmkit.cluster(rows, k, "mixture", sample_weight=problem.weights, **options)
        columns, weights = _measurements(problem), problem.inlier_weights()
        points = rows.values if len(columns) == width else rows.values[:, columns]
        imputer, has_gap = None, np.zeros(len(rows), bool)
        if not rows.have_coordinates:
            has_gap = np.isnan(points).any(axis=1)
            imputer = Imputer(mixture.model.without_rows(), mixture.centers)
        if not len(columns) or np.average(has_gap, weights=weights) > _MOST_GAPS:
            reason = "peaks needs columns of numbers, and few gaps in them"
            run.model = Choice("mixture", reason, mixture.model, width)
            return mixture.labels
        if imputer:
            points = imputer.completed(rows.values)[:, columns]
            weights = ~has_gap * (1.0 if weights is None else weights)
        peaks = swarmkit.cluster(points, k, "peaks", sample_weight=weights, **options)
        method, reason = _choose(peaks, mixture, weights)
        if method == "mixture":
            run.model = Choice(method, reason, mixture.model, width)
            return mixture.labels
        used = None if len(columns) == width else columns
        run.model = Choice(method, reason, peaks.model, width, used, imputer)
        return peaks.labels


def _choose(
    peaks: swarmkit.ClusterResult, mixture: swarmkit.ClusterResult, weights: Floats | None
) -> tuple[str, str]:
    """The method, and why."""
    if peaks.k == mixture.k == 1:
        return "mixture", "neither it nor peaks finds more than one group"
    if peaks.k == 1:
        return "mixture", f"it finds {mixture.k} groups, where peaks finds only one"
    if _entropy(peaks.labels, weights) > _entropy(mixture.labels, weights) + _EQUAL_ENTROPY:
        return "peaks", f"its {peaks.k} groups divide the rows more finely than a mixture does"
    if mixture.model.cuts_dense_regions:
        return "peaks", "a mixture would cut through dense regions"
    return "mixture", f"it finds {mixture.k} well separated groups, and peaks finds {peaks.k}"


def _entropy(labels: Array, weights: Floats | None) -> float:
    shares = np.bincount(labels, weights)
    shares = shares[shares > 0] / shares.sum()
    return float(-shares @ np.log(shares))


def _measurements(problem: swarmkit.ClusteringProblem) -> Array:
    """The columns of more than two values and few gaps. Each set of flags would be a peak."""
    some = problem.rows.values[:: len(problem.rows) // _PROBE_ROWS + 1]
    between = ((some > problem.lower) & (some < problem.upper)).any(axis=0)
    flags = ~between & (problem.upper > problem.lower)
    if flags.any() and len(np.unique(some[:, between], axis=0)) < _LEAST_POINTS:
        # Too little is left for a density. But two kinds of row are two groups, which a mixture
        # of flags cannot tell from one.
        return np.arange(len(flags) if len(np.unique(some, axis=0)) <= 2 else 0)
    return np.flatnonzero(~flags & (np.isnan(some).mean(axis=0) <= _MOST_GAPS))


class Imputer(NamedTuple):
    """Fills each gap with the mean of the row's component in a mixture."""

    mixture: Any
    means: Floats

    def completed(self, rows: Array) -> Array:
        gaps = np.isnan(rows)
        return np.where(gaps, self.means[self.mixture.predict(rows)], rows) if gaps.any() else rows


@attrs.frozen(eq=False)
class Choice:
    """The `model` of the chosen `method`, which reads these `columns` of the rows, or all."""

    method: str
    reason: str
    model: Any = attrs.field(repr=False)
    width: int = attrs.field(repr=False)
    columns: Array | None = attrs.field(default=None, repr=False)
    imputer: Imputer | None = attrs.field(default=None, repr=False)
    delta: ClassVar[None] = None  # which only `apc` has

    @property
    def k(self) -> int:
        return self.model.k

    @property
    def found(self) -> int:
        return self.model.found

    @property
    def finest(self) -> int:
        return self.model.finest

    @property
    def sizes(self) -> Floats:
        return self.model.sizes

    def at(self, k: int | None) -> "Choice":
        return attrs.evolve(self, model=self.model.at(k))

    def cut(self, k: int | None = None) -> Array:
        return self.model.cut(k)

    def candidates(self, around: int = 3) -> list[swarmkit.Candidate]:
        return self.model.candidates(around)

    def without_rows(self) -> "Choice":
        return attrs.evolve(self, model=self.model.without_rows())

    def predict(self, rows: Any, k: int | None = None, threads: int = 1) -> Array:
        rows = self.imputer.completed(np.asarray(rows)) if self.imputer else np.asarray(rows)
        if self.columns is not None:
            if rows.shape[1:] != (self.width,):
                raise ValueError(f"expected rows of {self.width} features, not {rows.shape}")
            rows = rows[:, self.columns]
        return self.model.predict(rows, k, threads)

    def probabilities(self, rows: Any = None, threads: int = 1) -> Floats | None:
        return self.model.probabilities(rows, threads) if self.method == "mixture" else None
