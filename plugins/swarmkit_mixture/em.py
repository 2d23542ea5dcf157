"""Expectation-maximisation for several mixtures at once.

A component's log density is linear in the *terms* of a row: 1, its numbers, its indicators and the
products of its numbers. So the E step is one matrix product, and so are the sums for the M step.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, compiler
from swarmkit_mixture import constants
from swarmkit_mixture.encoding import Encoded, Encoding
from swarmkit_mixture.forms import Form, Gaussians, Moments, Prior
from swarmkit_mixture.gaps import Gaps

_LEAST_SHARE = 1e-12


class Mixtures(NamedTuple):
    """Arrays of mixtures × components × whatever else."""

    coefficients: Floats  # of the terms, in log(share × density)
    gaussians: Gaussians

    def take(self, which: np.ndarray | slice) -> "Mixtures":
        return Mixtures(self.coefficients[which], Gaussians(*(a[which] for a in self.gaussians)))

    def reordered(self, components: np.ndarray) -> "Mixtures":
        gaussians = (a.take(components, axis=1) if a.shape[1] > 1 else a for a in self.gaussians)
        return Mixtures(self.coefficients[:, components], Gaussians(*gaussians))


class Terms:
    """The terms of some rows under one form, as a matrix with a column for each row."""

    def __init__(self, rows: Encoded, form: Form) -> None:
        (features, count), levels = rows.numbers.shape, len(rows.indicators)
        first, second = form.pairs(features)
        self.form, self.matrix = form, np.empty((1 + features + levels + len(first), count))
        self.numbers = slice(1, 1 + features)
        self.levels = slice(self.numbers.stop, self.numbers.stop + levels)
        self.products = slice(self.levels.stop, None)
        matrix = self.matrix
        matrix[0], matrix[self.numbers], matrix[self.levels] = 1, rows.numbers, rows.indicators
        self.gaps = Gaps.cut_from(numbers := matrix[self.numbers])
        np.multiply(numbers[first], numbers[second], out=matrix[self.products])

    def log_joint(self, mixtures: Mixtures) -> Floats:
        """log(share × density) of each mixture, component and row, less what components share."""
        count, k, terms = mixtures.coefficients.shape
        joint = (mixtures.coefficients.reshape(-1, terms) @ self.matrix).reshape(count, k, -1)
        if self.gaps:
            self.form.integrate_gaps(self.gaps, mixtures.gaussians, joint)
        return joint


class EM:
    """Both steps on weighted rows. Responsibilities include the weights, which add up to 1."""

    def __init__(
        self, rows: Encoded, weights: Floats, encoding: Encoding, form: Form, prior_row: float
    ) -> None:
        self.terms, self.form, self.weights = Terms(rows, form), form, weights / weights.sum()
        self.prior, self.variables = Prior(prior_row, encoding.floors), encoding.variables
        self._membership = 1.0 * (self.variables[:, None] == np.unique(self.variables))
        numbers = self.terms.matrix[self.terms.numbers]
        if len(form.pairs(len(numbers))[0]):
            numbers = numbers[:0]
        self._total = (numbers * self.weights) @ numbers.T

    def maximize(self, responsibilities: Floats, previous: Mixtures | None) -> Mixtures:
        """The M step. Gaps take their expected values under `previous`, or else the means."""
        terms, (count, k, rows) = self.terms, responsibilities.shape
        sums = (responsibilities.reshape(-1, rows) @ terms.matrix.T).reshape(count, k, -1)
        shares = sums[..., 0] + _LEAST_SHARE
        moments = Moments(shares, sums[..., terms.numbers], sums[..., terms.products], self._total)
        if terms.gaps and previous:
            moments = self.form.fill_gaps(terms.gaps, previous.gaussians, responsibilities, moments)
        gaussians = self.form.maximize(moments, self.prior)
        sums[..., 0] = np.log(shares) + gaussians.constants
        sums[..., terms.numbers], sums[..., terms.products] = gaussians.linear, gaussians.quadratic
        if len(self.variables):
            counts = sums[..., terms.levels] + constants.LEVEL_PRIOR * self.prior.row + _LEAST_SHARE
            totals = counts @ self._membership @ self._membership.T
            sums[..., terms.levels] = np.log(counts / totals)
        return Mixtures(sums, gaussians)

    def expect(self, mixtures: Mixtures) -> tuple[Floats, Floats]:
        """The E step: responsibilities, and each mixture's mean log-likelihood."""
        joint = self.terms.log_joint(mixtures)
        log_likelihoods = softmax(joint, self.weights) @ self.weights
        return joint, log_likelihoods + self.form.shared_term(mixtures.gaussians, self._total)

    def parameters(self, k: int) -> tuple[int, int]:
        """The free parameters of k components: shares and Gaussians, and multinomials."""
        features, (levels, variables) = len(self.prior.floors), self._membership.shape
        return k * (1 + features) - 1 + self.form.parameters(k, features), k * (levels - variables)


def softmax(joint: Floats, weights: Floats) -> Floats:
    """Turn log joint densities into weighted responsibilities, in place. Returns log Σ exp."""
    greatest, totals = np.empty((2, len(joint), joint.shape[2]))
    _softmax(joint, weights, greatest, totals)
    return np.log(totals, out=totals) + greatest


@compiler(_nrt=False, fastmath={"contract", "nnan", "nsz"})
def _softmax(joint: Floats, weights: Floats, greatest: Floats, totals: Floats) -> None:
    count, k, rows = joint.shape
    for mixture in range(count):
        top, total = greatest[mixture], totals[mixture]
        for row in range(rows):
            top[row], total[row] = -1e300, 0.0
        for component in range(k):
            for row in range(rows):
                top[row] = max(top[row], joint[mixture, component, row])
        for component in range(k):
            values = joint[mixture, component]
            for row in range(rows):
                values[row] = _exp(values[row] - top[row])
                total[row] += values[row]
        for component in range(k):
            values = joint[mixture, component]
            for row in range(rows):
                values[row] *= weights[row] / total[row]


_SERIES = tuple(1 / math.factorial(n) for n in range(8))


@compiler(_nrt=False, forceinline=True, fastmath={"contract", "nnan", "nsz"})
def _exp(x: float) -> float:
    """exp(max(x, −40)) for x ≤ 0, as the 128th power of a Taylor series, which LLVM vectorises."""
    x, c = max(x, -40.0) / 128, _SERIES
    value = c[4] + x * (c[5] + x * (c[6] + x * c[7]))
    value = c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * value)))
    for _ in range(7):
        value *= value
    return value
