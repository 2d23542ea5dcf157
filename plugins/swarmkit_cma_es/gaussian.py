"""Generations of CMA-ES. Numbers in brackets are equations of Hansen's tutorial."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Run, Score, Space
from swarmkit.kernels import Evaluator, Floats, Integers, as_record, going, inlined, leaf, normal
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.selection import Pool, Ranking, price, rank
from swarmkit.kernels.variation import clip
from swarmkit_cma_es.rates import Rates

_MARGIN = 0.05  # the share of a range, on either side of a bound, over which the fold is rounded
_LEAST_WHOLE_STEP = 0.2  # the deviation that keeps an integer from freezing


@attrs.define
class Scalars:
    """σ, the number of generations, and the best and the median of the last."""

    sigma: float
    generation: int = 0
    best_violation: float = math.inf
    best_value: float = math.inf
    median_violation: float = math.inf
    median_value: float = math.inf


class Gaussian(NamedTuple):
    """N(mean, σ²·W·C·W) over the free variables, where W holds their widths.

    `covariance` is the lower triangle of C, and `root` its Cholesky factor, transposed.
    For a diagonal C each is one row.
    """

    mean: Floats
    covariance: Floats
    root: Floats
    sigma_path: Floats
    path: Floats
    scalars: Scalars

    @staticmethod
    def at(mean: Floats, sigma: float, diagonal: bool) -> "Gaussian":
        n = len(mean)
        identity = np.ones((1, n)) if diagonal else np.eye(n)
        matrices, paths = (identity, identity.copy()), (np.zeros(n), np.zeros(n))
        return Gaussian(mean, *matrices, *paths, as_record(Scalars(sigma)))

    def scores(self) -> tuple[Score, Score]:
        """The last generation's best and median."""
        last = self.scalars
        best = Score(float(last.best_violation), float(last.best_value))
        return best, Score(float(last.median_violation), float(last.median_value))

    @property
    def is_diagonal(self) -> bool:
        return len(self.root) < len(self.mean)

    def deviations(self) -> Floats:
        """Along each free variable, as a share of its width."""
        return self.scalars.sigma * np.sqrt(abs(self._diagonal_of(self.covariance)))

    def scale(self) -> float:
        """The geometric mean of the principal axes."""
        return float(self.scalars.sigma * np.exp(np.log(self._diagonal_of(self.root)).mean()))

    def _diagonal_of(self, matrix: Floats) -> Floats:
        return matrix[0] if self.is_diagonal else matrix.diagonal()


class FreeVariables(NamedTuple):
    """The variables that are not fixed."""

    indices: Integers
    lower: Floats
    upper: Floats
    width: Floats
    least_step: Floats

    @staticmethod
    def of(space: Space) -> "FreeVariables":
        free = space.free_indices
        lower, upper = space.lower[free], space.upper[free]
        return FreeVariables(
            free, lower, upper, upper - lower, _LEAST_WHOLE_STEP * space.integral[free]
        )


class Sample(NamedTuple):
    """Scratch space for one generation."""

    z: Floats  # standard normal
    y: Floats  # distributed as N(0, C)
    step_scales: Floats  # turns y into a step
    point: Floats
    pool: Pool
    ranking: Ranking

    @staticmethod
    def empty(count: int, n: int, space: Space) -> "Sample":
        pool = Pool(np.tile(space.lower, (count, 1)), np.empty(count), np.empty(count))
        draws = np.empty((count, n)), np.empty((count, n)), np.empty(n), np.empty(n)
        return Sample(*draws, pool, Ranking.empty(count))


def adapt(run: Run, gaussian: Gaussian, free: FreeVariables, rates: Rates, until: int) -> bool:
    """Run up to generation `until`, or until the run must pause. False if C has lost its rank."""
    count, sample = len(rates.weights), run.cache.get("sample")
    if sample is None or len(sample.z) != count:
        sample = run.cache["sample"] = Sample.empty(count, len(free.indices), run.space)
    return bool(run.call(_generations, gaussian, free, rates, sample, until))


@leaf
def _generations(
    evaluator: Evaluator,
    gaussian: Gaussian,
    free: FreeVariables,
    rates: Rates,
    sample: Sample,
    until: int,
) -> bool:
    pool, order = sample.pool, sample.ranking.order
    while going(evaluator) and gaussian.scalars.generation < until:
        _draw(evaluator, gaussian, free, sample)
        price(evaluator, pool)
        rank(evaluator, pool.values, pool.violations, sample.ranking)
        best, median, last = order[0], order[len(order) // 2], gaussian.scalars
        last.best_violation, last.best_value = pool.violations[best], pool.values[best]
        last.median_violation, last.median_value = pool.violations[median], pool.values[median]
        update(gaussian, rates, sample)
        if gaussian.scalars.generation % rates.factor_period == 0 and not _factorize(gaussian):
            return False
    return True


@inlined
def _draw(evaluator: Evaluator, gaussian: Gaussian, free: FreeVariables, sample: Sample) -> None:
    """(38) to (40), then each point is folded into the box."""
    n, root, full = len(gaussian.mean), gaussian.root, len(gaussian.root) > 1
    for i in range(n):
        deviation = math.sqrt(gaussian.covariance[i * full, i])
        sample.step_scales[i] = max(
            gaussian.scalars.sigma * free.width[i], free.least_step[i] / deviation
        )
    for member in range(len(sample.z)):
        z, y, x = sample.z[member], sample.y[member], sample.pool.x[member]
        for i in range(n):
            z[i] = normal(evaluator.rng)
            y[i] = 0.0 if full else root[0, i] * z[i]
        for i in range(n * full):
            _add(z[i], root[i, i:], y[i:])
        for i in range(n):
            point = gaussian.mean[i] + sample.step_scales[i] * y[i]
            sample.point[i] = _fold(point, free.lower[i], free.upper[i])
        for i in range(n):  # a loop of its own, so that the one above runs on vectors
            x[natural(free.indices[i])] = sample.point[i]


@inlined
def _add(factor: float, source: Floats, target: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@inlined
def _fold(point: float, lower: float, upper: float) -> float:
    """Mirror the line into a range, smoothly, so that an optimum on a bound is a round one."""
    share, span = (point - lower) / (upper - lower), 1 + 2 * _MARGIN
    along = abs(share + _MARGIN - 2 * span * np.rint((share + _MARGIN) * (0.5 / span)))
    low_bend, high_bend = max(2 * _MARGIN - along, 0.0), max(along - 1, 0.0)
    folded = along - _MARGIN + (low_bend**2 - high_bend**2) * (0.25 / _MARGIN)
    held = clip(lower + (upper - lower) * folded, lower, upper)
    return point if abs(share - 0.5) <= 0.5 - _MARGIN else held


@leaf
def update(gaussian: Gaussian, rates: Rates, sample: Sample) -> None:
    """Move the mean, the paths, C and σ after a ranked sample: (41) to (47)."""
    n, order, weights = len(gaussian.mean), sample.ranking.order, rates.weights
    c_sigma, c_c, parents = rates.c_sigma, rates.c_c, len(weights) // 2
    gaussian.scalars.generation += 1

    _scale(1 - c_sigma, gaussian.sigma_path)
    rate = math.sqrt(c_sigma * (2 - c_sigma) * rates.mu_eff)
    for place in range(parents):
        _add(rate * weights[place], sample.z[order[place]], gaussian.sigma_path)
    length = math.sqrt(_squared_norm(gaussian.sigma_path)) / rates.expected_norm
    warmed_up = math.sqrt(1 - math.exp(2 * gaussian.scalars.generation * math.log1p(-c_sigma)))
    steady = length / warmed_up < 1.4 + 2 / (n + 1)  # h_σ

    _scale(1 - c_c, gaussian.path)
    rate = steady * math.sqrt(c_c * (2 - c_c) * rates.mu_eff)
    for place in range(parents):
        y = sample.y[order[place]]
        _add(rate * weights[place], y, gaussian.path)
        for i in range(n):
            gaussian.mean[i] += weights[place] * sample.step_scales[i] * y[i]

    _update_covariance(gaussian, rates, sample, 0.0 if steady else c_c * (2 - c_c))
    gaussian.scalars.sigma *= math.exp(min(1.0, c_sigma / rates.d_sigma * (length - 1)))


@inlined
def _update_covariance(gaussian: Gaussian, rates: Rates, sample: Sample, missed: float) -> None:
    n, covariance, total = len(gaussian.mean), gaussian.covariance, 0.0
    for weight in rates.weights:
        total += weight
    for row in range(len(covariance)):
        _scale(1 + rates.c_1 * (missed - 1) - rates.c_mu * total, covariance[row])
    _add_outer(rates.c_1, gaussian.path, covariance)
    for place in range(len(rates.weights)):
        weight, member = rates.weights[place], sample.ranking.order[place]
        if weight < 0:
            weight *= n / _squared_norm(sample.z[member])  # (46)
        _add_outer(rates.c_mu * weight, sample.y[member], covariance)


@leaf
def _add_outer(factor: float, y: Floats, covariance: Floats) -> None:
    for i in range(len(y)):
        if len(covariance) == 1:
            covariance[0, i] += factor * y[i] * y[i]
        else:
            _add(factor * y[i], y, covariance[i, : i + 1])


@inlined
def _scale(factor: float, vector: Floats) -> None:
    for i in range(len(vector)):
        vector[i] *= factor


@inlined
def _squared_norm(vector: Floats) -> float:
    total = 0.0
    for entry in vector:
        total += entry * entry
    return total


@inlined
def _factorize(gaussian: Gaussian) -> bool:
    """Cholesky's method, row by row. False unless C is positive definite."""
    covariance, root, n = gaussian.covariance, gaussian.root, len(gaussian.mean)
    full = len(root) > 1
    for i in range(n):
        row = root[i, i:] if full else root[0, i : i + 1]
        for j in range(len(row)):
            row[j] = covariance[(i + j) * full, i]
        for above in range(i * full):
            _add(-root[above, i], root[above, i:], row)
        if not 1e-300 < row[0] < 1e300:
            return False
        _scale(1 / math.sqrt(row[0]), row)
    return True
