"""What `mixture` learns: a mixture for each k that it tried, and the evidence for each."""

import math
from typing import Any, NamedTuple

import attrs
import numpy as np

import swarmkit
from swarmkit.kernels import Array, Floats
from swarmkit_mixture import constants
from swarmkit_mixture.fitting import Fitted, Sample, distinct
from swarmkit_mixture.overlap import mean_overlap

_CLOSE = 1.5  # standard errors


class Step(NamedTuple):
    """One k that was tried. `parts` are the shares of the two halves that made it."""

    gain: float  # in ICL over one component
    overlap: float  # measured only where it could change the choice
    parts: tuple[float, float]
    fitted: Fitted

    @property
    def score(self) -> float:
        return self.gain * float(np.interp(self.overlap, constants.DISCOUNTED_OVERLAPS, [1, 0]))


@attrs.frozen(eq=False)
class MixtureModel:
    """`fitted` is the mixture in use. `path` has one for k = 1, 2, … if k was not given."""

    fitted: Fitted = attrs.field(repr=False)
    found: int
    path: list[Step] = attrs.field(repr=False)
    sample: Sample = attrs.field(repr=False)
    rows: Array = attrs.field(repr=False)
    """The rows that were clustered: the caller's own array, not a copy."""

    @property
    def k(self) -> int:
        return self.fitted.k

    @property
    def covariance(self) -> str:
        """The form of the covariances: "diagonal", "shared" or "full"."""
        return self.fitted.form

    @property
    def finest(self) -> int:
        """The largest k that `at` can give."""
        return len(distinct(self.sample.rows))

    @property
    def sizes(self) -> Floats:
        """Each cluster's share of the rows, estimated from the sample if there was one."""
        labels = self.predict(self.sample.rows)
        return np.bincount(labels, self.sample.weights, self.k) / self.sample.weights.sum()

    def at(self, k: int | None) -> "MixtureModel":
        """The same model with k components. A k that was not tried is fitted to the sample."""
        if k is None or _whole(k) == self.k:
            return self
        if 1 <= k <= len(self.path):
            return attrs.evolve(self, fitted=self.path[k - 1].fitted)
        if not 1 <= k <= self.finest:
            raise ValueError(f"this mixture has cuts for k from 1 to {self.finest}, not {k}")
        return attrs.evolve(self, fitted=self.sample.fitted(self.sample.best_fit(int(k))))

    def cut(self, k: int | None = None) -> Array:
        """The labels of the rows that were clustered, for k clusters."""
        return self.predict(self.rows, k)

    def predict(self, rows: Any, k: int | None = None, threads: int = 1) -> Array:
        """The most probable component of each row. NaN is a gap."""
        return self.at(k).fitted.labels(self.sample.encoding, self._checked(rows), threads)

    def probabilities(self, rows: Any = None, threads: int = 1) -> Floats:
        """Rows × components, by default for the rows that were clustered."""
        rows = self.rows if rows is None else self._checked(rows)
        return self.fitted.probabilities(self.sample.encoding, rows, threads)

    @property
    def cuts_dense_regions(self) -> bool:
        """Whether the mixture that fits best has its boundaries where the rows have no valleys."""
        if self.path:
            return max(self.path, key=lambda step: step.gain).overlap >= constants.VALLEY
        rows, weights = self.sample.rows, self.sample.weights
        points = np.nan_to_num(np.concatenate(self.sample.encoding.apply(rows)))
        shares = self.probabilities(rows).T * (weights / weights.sum())
        return mean_overlap(points, shares) >= constants.VALLEY

    def without_rows(self) -> "MixtureModel":
        """Enough for `predict` and `at`, at a size that does not grow with the data."""
        return attrs.evolve(self, rows=self.rows[:0].copy())

    def candidates(self, around: int = 3) -> list[swarmkit.Candidate]:
        """Why this k: a row for each k within `around` of the one found or the one in use."""
        tried = range(1, len(self.path) + 1)
        return [
            self._candidate(k) for k in tried if min(abs(k - self.found), abs(k - self.k)) <= around
        ]

    def _candidate(self, k: int) -> swarmkit.Candidate:
        scores, step = [step.score for step in self.path], self.path[k - 1]
        verdict = "close" if _as_z(max(scores) - step.score) < _CLOSE else ""
        if k in (self.found, self.k):
            verdict = "found" if k == self.found else "given"
        if k == 1:
            return swarmkit.Candidate(k, math.nan, "", step.parts, verdict)
        evidence = _as_z(max(scores[k - 1 :]) - max(scores[: k - 1]))
        basis = f"a mixture, {step.fitted.form} covariance"
        return swarmkit.Candidate(k, evidence, basis, step.parts, verdict)

    def _checked(self, rows: Any) -> Array:
        rows, width = np.asarray(rows), self.sample.encoding.width
        rows = rows[:, None] if rows.ndim == 1 else rows
        if rows.shape[1:] != (width,) or not rows.size:
            raise ValueError(f"expected rows of {width} features, not {rows.shape}")
        if rows.dtype.kind not in "biuf" or (rows is not self.rows and np.isinf(rows).any()):
            raise ValueError("rows must hold finite numbers, or NaN for a gap")
        return rows


def _as_z(log_ratio: float) -> float:
    """The signed root of twice a log-likelihood ratio, which is in standard errors."""
    return math.copysign(math.sqrt(2 * abs(log_ratio)), log_ratio)


def _whole(k: object) -> int:
    if isinstance(k, bool) or not isinstance(k, int | np.integer):
        raise TypeError(f"k must be a whole number, not {k!r}")
    return int(k)
