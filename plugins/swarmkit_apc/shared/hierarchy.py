"""What `peaks` and `apc` learn: nested clusterings for every k, and the evidence for each."""

import enum
import math
import numbers
from typing import Any, NamedTuple

import attrs
import numpy as np

from swarmkit import Candidate
from swarmkit.kernels import Array, Floats, Integers
from swarmkit.kernels.linkage import components
from swarmkit_apc.shared.anchors import Anchors
from swarmkit_apc.shared.arrays import totals

_CLOSE = 1.5  # standard errors


class Basis(enum.IntEnum):
    """What a split rests on. Saved models hold these numbers; only those of 0.1.0 have GAP."""

    DIP, VALLEY, HALVES, REPEATS, LINKAGE, SPACING, GAP = range(7)


_DESCRIPTIONS = {
    Basis.DIP: "a dip in density",
    Basis.VALLEY: "a valley between modes",
    Basis.HALVES: "k-means halves",
    Basis.REPEATS: "repeated rows",
    Basis.LINKAGE: "average linkage",
    Basis.SPACING: "the longest step",
    Basis.GAP: "a wide gap",
}


class Splits(NamedTuple):
    """The edges of a spanning tree over the anchors. Cutting one splits a cluster in two."""

    edges: Integers
    evidence: Floats
    bases: Integers

    @classmethod
    def of(cls, edges: Integers, evidence: Floats, basis: Basis) -> "Splits":
        return cls(edges, evidence, np.full(len(edges), basis, np.int8))

    @classmethod
    def unfounded(cls, edges: Integers) -> "Splits":
        """Splits with no evidence, which only serve to reach a larger k."""
        return cls.of(edges, np.full(len(edges), -math.inf), Basis.SPACING)

    @classmethod
    def joined(cls, *layers: "Splits") -> "Splits":
        return cls(*map(np.concatenate, zip(*layers, strict=True)))

    def strongest_first(self) -> "Splits":
        """By falling evidence. If children were listed first, a tie puts the parent first."""
        order = np.argsort(self.evidence, kind="stable")[::-1]
        return Splits(self.edges[order], self.evidence[order], self.bases[order])

    @property
    def found(self) -> int:
        """The number of clusters that the evidence favours."""
        return 1 + int(np.count_nonzero(self.evidence > 0))

    def cut(self, k: int) -> Integers:
        return components(len(self.edges) + 1, self.edges[k - 1 :])


@attrs.frozen(eq=False)
class Hierarchy:
    """`k` is the cut in use, `found` the one that the evidence favours, `finest` the last one."""

    k: int
    found: int
    finest: int
    delta: float | None
    """The spread that `apc` used."""
    splits: Splits = attrs.field(repr=False)
    anchors: Anchors = attrs.field(repr=False)
    shares: Floats = attrs.field(repr=False)
    homes: Integers = attrs.field(repr=False)
    """The anchor of each row that was clustered."""

    @property
    def sizes(self) -> Floats:
        """Each cluster's share of the rows, estimated from the sample if there was one."""
        return totals(self.splits.cut(self.k), self.shares)

    def at(self, k: int | None) -> "Hierarchy":
        """The same hierarchy, with another cut in use."""
        k = self.k if k is None else k
        if isinstance(k, bool) or not isinstance(k, numbers.Integral):
            raise TypeError(f"k must be a whole number, not {k!r}")
        if not 1 <= k <= self.finest:
            raise ValueError(f"this hierarchy has cuts for k from 1 to {self.finest}, not {k}")
        return attrs.evolve(self, k=int(k))

    def cut(self, k: int | None = None) -> Array:
        """The labels of the rows that were clustered, for k clusters."""
        return self.splits.cut(self.at(k).k)[self.homes]

    def predict(self, rows: Any, k: int | None = None, threads: int = 1) -> Array:
        """Label new rows as the clustered rows nearest to them, whatever the clusters' shapes."""
        rows = np.asarray(rows)
        rows = rows[:, None] if rows.ndim == 1 else rows
        if rows.shape[1:] != (self.anchors.features,) or not rows.size:
            raise ValueError(f"expected rows of {self.anchors.features} features, not {rows.shape}")
        if rows.dtype.kind not in "biuf" or not np.isfinite([rows.min(), rows.max()]).all():
            raise ValueError("rows must hold finite numbers")
        return self.splits.cut(self.at(k).k)[self.anchors.locate(rows, threads)]

    def without_rows(self) -> "Hierarchy":
        """Enough for `predict`, at a size that does not grow with the data."""
        return attrs.evolve(self, homes=self.homes[:0])

    def candidates(self, around: int = 3) -> list[Candidate]:
        """Why this k: a row for each k within `around` of the one found or the one in use."""
        wanted = {k + step for k in (self.found, self.k) for step in range(-around, around + 1)}
        return [self._candidate(k) for k in sorted(wanted) if 1 <= k <= self.finest]

    def _candidate(self, k: int) -> Candidate:
        if k == 1:
            return Candidate(k, math.nan, "", (1.0, 0.0), self._verdict(k))
        labels = self.splits.cut(k)
        small, large = sorted(totals(labels, self.shares)[labels[self.splits.edges[k - 2]]])
        evidence, basis = self.splits.evidence[k - 2], _DESCRIPTIONS[self.splits.bases[k - 2]]
        return Candidate(k, float(evidence), basis, (float(large), float(small)), self._verdict(k))

    def _verdict(self, k: int) -> str:
        if k in (self.found, self.k):
            return "found" if k == self.found else "given"
        # Evidence falls as k grows, so of the splits to undo or to make, the farthest decides.
        farthest = self.splits.evidence[k - 1 if k < self.found else k - 2]
        return "close" if abs(farthest) < _CLOSE else ""
