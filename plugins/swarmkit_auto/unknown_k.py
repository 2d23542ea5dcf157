"""Without k: the choice between `peaks` and `mixture`."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats

_AS_FINE = 0.05  # nats, within which two partitions say as much
_PROBE_ROWS, _LEAST_POINTS = 2_000, 20


@attrs.frozen
class PeaksOrMixture(swarmkit.Partitioner):
    """The finer of the partitions of `peaks` and `mixture`, if its boundaries lie in valleys.

    Those of `peaks` do by construction. A mixture also cuts a ring or a bar into pieces, with no
    valley between them, so such a mixture is taken only if `peaks` finds a single cluster. The
    result's `model` has the `method` that was chosen, and the `reason`.
    """

    finds_k: ClassVar[bool] = True

    def partition(self, run: swarmkit.Run) -> Array:
        problem = swarmkit.ClusteringProblem.require(run.problem)
        columns = _measurements(problem)
        rows = problem.rows if len(columns) == len(problem.lower) else problem.data[:, columns]
        options: dict[str, Any] = {"seed": int(run.rng.integers(2**31)), "threads": run.threads}
        weights = problem.inlier_weights()
        mixture = swarmkit.cluster(
            problem.rows, problem.k, "mixture", sample_weight=problem.weights, **options
        )
        method, reason, chosen = "mixture", "the columns are flags, which have no density", mixture
        if len(columns):
            peaks = swarmkit.cluster(rows, problem.k, "peaks", sample_weight=weights, **options)
            method, reason = _choose(peaks, mixture, weights)
            chosen = peaks if method == "peaks" else mixture
        used = columns if method == "peaks" and rows is not problem.rows else None
        run.model = Choice(method, reason, chosen.model, len(problem.lower), used)
        return chosen.labels


def _choose(
    peaks: swarmkit.ClusterResult, mixture: swarmkit.ClusterResult, weights: Floats | None
) -> tuple[str, str]:
    """The method, and why."""
    if peaks.k == mixture.k == 1:
        return "mixture", "neither the density nor a mixture shows more than one group"
    if peaks.k == 1:
        return "mixture", f"the density has one peak, but {mixture.k} components fit best"
    if _entropy(peaks.labels, weights) > _entropy(mixture.labels, weights) + _AS_FINE:
        return "peaks", f"its {peaks.k} peaks say more than the {mixture.k} of the best mixture"
    if mixture.model.cuts_dense_regions:
        return "peaks", "the mixture that fits best cuts where the density has no valley"
    return "mixture", (
        f"valleys part its {mixture.k} components, which say at least as much as {peaks.k} peaks"
    )


def _entropy(labels: Array, weights: Floats | None) -> float:
    shares = np.bincount(labels, weights)
    shares = shares[shares > 0] / shares.sum()
    return float(-shares @ np.log(shares))


def _measurements(problem: swarmkit.ClusteringProblem) -> Array:
    """The columns of more than two values. Each combination of flags would be a peak of its own."""
    some = problem.data[:: len(problem.data) // _PROBE_ROWS + 1]
    between = ((some > problem.lower) & (some < problem.upper)).any(axis=0)
    flags = ~between & (problem.upper > problem.lower)
    if flags.any() and len(np.unique(some[:, between], axis=0)) < _LEAST_POINTS:
        # Too little is left for a density. But two kinds of row are two groups, which a mixture
        # of flags cannot tell from one.
        return np.arange(len(flags) if len(np.unique(some, axis=0)) <= 2 else 0)
    return np.flatnonzero(~flags)


@attrs.frozen(eq=False)
class Choice:
    """The `model` of the chosen `method`, which reads these `columns` of the rows, or all."""

    method: str
    reason: str
    model: Any = attrs.field(repr=False)
    width: int = attrs.field(repr=False)
    columns: Array | None = attrs.field(repr=False)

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
        if self.columns is not None:
            if (rows := np.asarray(rows)).shape[1:] != (self.width,):
                raise ValueError(f"expected rows of {self.width} features, not {rows.shape}")
            rows = rows[:, self.columns]
        return self.model.predict(rows, k, threads)

    def probabilities(self, rows: Any = None, threads: int = 1) -> Floats | None:
        return self.model.probabilities(rows, threads) if self.method == "mixture" else None
