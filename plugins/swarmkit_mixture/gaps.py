"""Missing numbers under correlated Gaussians: exact EM (Ghahramani and Jordan 1994).

A component has the log density c + h·x − ½·xᵀPx. Given a row's observed part o, its missing part m
is Gaussian, with covariance C = P[m, m]⁻¹ and mean C·g, where g = h[m] − P[m, o]·x[o].
"""

from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, kernel
from swarmkit.kernels.moments import dot, whiten

_NEGLIGIBLE = 1e-9  # of the weight of all rows


class Gaps(NamedTuple):
    """The rows that have gaps, sorted so that those with the same gaps follow one another."""

    missing: Floats  # features × all rows: 1 in a gap
    rows: Integers
    values: Floats  # of those rows, with 0 in a gap
    starts: Integers  # of each pattern among `rows`, and the end
    features: Integers  # those that each pattern misses come first in its row
    counts: Integers

    @classmethod
    def cut_from(cls, numbers: Floats) -> "Gaps | None":
        """Note the gaps, if there are any, and set them to 0."""
        missing = np.isnan(numbers)
        if not missing.any():
            return None
        numbers[missing] = 0
        rows = np.flatnonzero(missing.any(axis=0))
        rows = rows[np.lexsort(missing[:, rows])]
        masks = missing.T[rows]
        starts = np.flatnonzero(np.r_[True, (masks[1:] != masks[:-1]).any(axis=1), True])
        patterns = masks[starts[:-1]]
        features = np.ascontiguousarray(np.argsort(~patterns, axis=1, kind="stable"))
        values = np.ascontiguousarray(numbers.T[rows])
        return cls(missing * 1.0, rows, values, starts, features, patterns.sum(axis=1))

    def integrate(self, linear: Floats, precisions: Floats, log_densities: Floats) -> None:
        """Add log ∫ exp(g·x[m] − ½·x[m]ᵀP[m, m]x[m]) = ½·gᵀCg + ½·log det C to each row."""
        _integrate(self, np.ascontiguousarray(linear), precisions, log_densities)

    def expected(
        self, linear: Floats, precisions: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """What the gaps add to each component's sums of x and of x·xᵀ."""
        sums, squares = np.zeros(linear.shape), np.zeros((*linear.shape, linear.shape[-1]))
        _add_expected(
            self, np.ascontiguousarray(linear), precisions, responsibilities, sums, squares
        )
        return sums, squares + squares.mT


@kernel
def _condition(gaps: Gaps, pattern: int, linear: Floats, precision: Floats) -> tuple[Floats, float]:
    """With P[m, m] = LLᵀ: L⁻¹g for each row of the pattern and then L⁻¹, as columns; log det L."""
    first, rows = gaps.starts[pattern], gaps.starts[pattern + 1] - gaps.starts[pattern]
    count, features = gaps.counts[pattern], gaps.features[pattern]
    block, solved = np.empty((count, count)), np.empty((count, rows + count))
    for a in range(count):
        for row in range(rows):
            solved[a, row] = linear[features[a]] - dot(
                precision[features[a]], gaps.values[first + row]
            )
        for b in range(count):
            block[a, b], solved[a, rows + b] = precision[features[a], features[b]], a == b
    return solved, whiten(solved, block, 0.0)


@kernel
def _integrate(gaps: Gaps, linear: Floats, precisions: Floats, log_densities: Floats) -> None:
    for mixture, component in np.ndindex(linear.shape[0], linear.shape[1]):
        precision = precisions[mixture, component % precisions.shape[1]]
        for pattern in range(len(gaps.counts)):
            solved, log_det = _condition(gaps, pattern, linear[mixture, component], precision)
            for place in range(gaps.starts[pattern], gaps.starts[pattern + 1]):
                term = -log_det
                for a in range(len(solved)):
                    term += 0.5 * solved[a, place - gaps.starts[pattern]] ** 2
                log_densities[mixture, component, gaps.rows[place]] += term


@kernel
def _add_expected(
    gaps: Gaps,
    linear: Floats,
    precisions: Floats,
    responsibilities: Floats,
    sums: Floats,
    halves: Floats,
) -> None:
    """`halves` gets matrices H such that H + Hᵀ is what the gaps add to Σ x·xᵀ."""
    means = np.empty(linear.shape[2])
    for mixture, component in np.ndindex(linear.shape[0], linear.shape[1]):
        precision = precisions[mixture, component % precisions.shape[1]]
        half = halves[mixture, component]
        for pattern in range(len(gaps.counts)):
            solved, _ = _condition(gaps, pattern, linear[mixture, component], precision)
            first, count, features = gaps.starts[pattern], len(solved), gaps.features[pattern]
            rows = solved.shape[1] - count
            for row in range(rows):
                weight = responsibilities[mixture, component, gaps.rows[first + row]]
                for a in range(count if weight > _NEGLIGIBLE else 0):
                    means[a] = _column_product(solved, rows + a, row)
                    sums[mixture, component, features[a]] += weight * means[a]
                    for other in range(len(means)):
                        half[features[a], other] += (
                            weight * means[a] * gaps.values[first + row, other]
                        )
                    for b in range(a + 1):
                        second = means[a] * means[b] + _column_product(solved, rows + a, rows + b)
                        half[features[a], features[b]] += weight * second / (1 + (a == b))


@kernel
def _column_product(matrix: Floats, a: int, b: int) -> float:
    result = 0.0
    for row in range(len(matrix)):
        result += matrix[row, a] * matrix[row, b]
    return result
