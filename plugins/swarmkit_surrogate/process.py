"""A Gaussian process with a quadratic trend, about one point.

With z the metric's image of a point's offset from the centre, the covariance is

    1 + LINEAR·(z·z') + ISOTROPIC·|z|²|z'|² + quadratic·(z·z')² + matern·(1 + s + s²/3)·exp(−s)

where s = frequency·|z − z'|. A value v is observed as y = warp·asinh(v / warp), which tames large
ones (Snelson, Rasmussen and Ghahramani 2003), with the variance noise + relative·y². Numbers in
brackets are equations of Rasmussen and Williams (2006), Gaussian processes for machine learning.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from swarmkit import Floats
from swarmkit_surrogate.constants import ISOTROPIC, LEAST_WARP, LINEAR, PRIORS
from swarmkit_surrogate.metric import Features, Metric

_JITTERS = (1e-13, 1e-9, 1e-3)  # of the diagonal, for each point, until it can be factored
_STEP_SHARES, _LEAST_GAIN = (1, 0.3, 0.05), 0.1


class Amplitudes(NamedTuple):
    """The parameters of a process are the logarithms of these, and then those of its metric."""

    frequency: float
    quadratic: float
    matern: float
    noise: float
    relative: float
    warp: float


class Priors(NamedTuple):
    """The fields of `Prior`, each for all the parameters."""

    means: Floats
    deviations: Floats
    lower: Floats
    upper: Floats
    steps: Floats

    @staticmethod
    def of(features: Features) -> "Priors":
        return Priors(*np.array([*map(PRIORS.get, Amplitudes._fields), *features.priors()]).T)


def metric_of(features: Features, parameters: Floats) -> Metric:
    return Metric(features, parameters[len(PRIORS) :])


class Process:
    """The posterior, given `values` at `offsets`. Both are 0 at the centre, and of order 1."""

    def __init__(
        self, features: Features, parameters: Floats, offsets: Floats, values: Floats
    ) -> None:
        self._features, self.parameters, self._values = features, parameters, values
        self.amplitudes = w = Amplitudes(*np.exp(parameters[: len(PRIORS)]).tolist())
        self.metric = metric_of(features, parameters)
        z, self._y = self.metric(offsets), self.warped(values)
        self._spread = math.sqrt(np.vdot(z, z) / len(z)) or 1.0
        self._z, self._noises = z / self._spread, w.noise + w.relative * self._y**2
        covariance, *self._terms = self._covariance(self._z, self._z)
        for jitter in _JITTERS:
            diagonal = self._noises + jitter * len(z) * covariance.diagonal()
            root, failed = lapack.dpotrf(covariance + np.diag(diagonal), lower=True)
            if not failed:
                break
        self._inverse_root = lapack.dtrtri(root, lower=True)[0]
        self._alpha = self._inverse_root @ self._y @ self._inverse_root

    def warped(self, values: Floats) -> Floats:
        return self.amplitudes.warp * np.arcsinh(values / self.amplitudes.warp)

    def smoothed(self) -> Floats:
        """The mean at each observed point."""
        return self._y - self._noises * self._alpha

    def predict(self, offsets: Floats, pending: int = 0) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of the warped value: (2.25) and (2.26).

        The deviation is what will be left once the first `pending` rows have been evaluated.
        """
        w, z = self.amplitudes, self.metric(offsets) / self._spread
        cross, norms = self._covariance(z, self._z)[0], (z * z).sum(axis=1)
        white = cross @ self._inverse_root.T
        prior = 1 + w.matern + norms * (LINEAR + (ISOTROPIC + w.quadratic) * norms)
        variance = prior - (white * white).sum(axis=1)
        if pending:
            shared = self._covariance(z[:pending], z)[0] - white[:pending] @ white.T
            among = shared[:, :pending] + np.diag(w.noise + 1e-12 * prior[:pending])
            variance -= (shared * np.linalg.solve(among, shared)).sum(axis=0)
        return cross @ self._alpha, np.sqrt(np.maximum(variance, 1e-16 * prior))

    def derivatives(self) -> tuple[Floats, Floats]:
        """The gradient and the Hessian of the mean at the centre, by the numbers."""
        w, alpha, matrix = self.amplitudes, self._alpha, self.metric.matrix / self._spread
        pulled = self._z[:, len(self._features.choice_of) :] @ matrix.T
        s = w.frequency * np.linalg.norm(self._z, axis=1)
        decay = w.frequency**2 / 3 * w.matern * np.exp(-s)
        slope, bend = (1 + s) * decay, w.frequency**2 * decay
        hessian = (pulled.T * alpha * (2 * w.quadratic + bend)) @ pulled
        hessian += alpha @ (2 * ISOTROPIC * (s / w.frequency) ** 2 - slope) * matrix @ matrix.T
        return alpha * (LINEAR + slope) @ pulled, hessian

    def loss(self) -> float:
        """The negative log likelihood (5.8) of the values before their warp, less a constant."""
        stretch = np.log1p((self._values / self.amplitudes.warp) ** 2).sum()
        return (self._y @ self._alpha + stretch) / 2 - np.log(self._inverse_root.diagonal()).sum()

    def scoring(self) -> tuple[Floats, Floats]:
        """The gradient (5.9) of the loss, and its average information matrix.

        Gilmour, Thompson and Cullis (1995). Both need only K'α and tr(K⁻¹K') for each parameter.
        """
        inverse = self._inverse_root.T @ self._inverse_root
        changes = np.hstack((self._amplitude_changes(inverse), self._metric_changes(inverse)))
        products, traces = changes[:-1], changes[-1]
        white = self._inverse_root @ products
        return (traces - self._alpha @ products) / 2, white.T @ white / 2

    def _covariance(self, a: Floats, b: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """For each pair of rows: the covariance, z·z', s, and matern·exp(−s)/3."""
        w, inner = self.amplitudes, a @ b.T
        norms_a, norms_b = (a * a).sum(axis=1, keepdims=True), (b * b).sum(axis=1)
        s = w.frequency * np.sqrt(abs(norms_a + norms_b - 2 * inner))
        decay = w.matern / 3 * np.exp(-np.minimum(s, 50))
        trend = 1 + inner * (LINEAR + w.quadratic * inner) + ISOTROPIC * norms_a * norms_b
        return trend + (3 + s * (3 + s)) * decay, inner, s, decay

    def _amplitude_changes(self, inverse: Floats) -> Floats:
        """A column for each amplitude: K'α, and below it tr(K⁻¹K')."""
        w, y, alpha, (inner, s, decay) = self.amplitudes, self._y, self._alpha, self._terms
        matrices = -(1 + s) * s * s * decay, w.quadratic * inner**2, (3 + s * (3 + s)) * decay
        columns = [np.append(each @ alpha, np.vdot(each, inverse)) for each in matrices]
        slopes = (1 + (self._values / w.warp) ** 2) ** -0.5
        by_warp = y - self._values * slopes
        for diagonal in (
            np.full(len(y), w.noise),
            w.relative * y * y,
            2 * w.relative * y * by_warp,
        ):
            columns.append(np.append(diagonal * alpha, diagonal @ inverse.diagonal()))
        # The warp also moves y itself, and changes the density by its slope.
        columns[-1] -= 2 * np.append(by_warp, (1 - slopes**2).sum())
        return np.transpose(columns)

    def _metric_changes(self, inverse: Floats) -> Floats:
        """Likewise for each parameter of the metric, by way of z·z' and |z|²."""
        w, z, alpha, (inner, s, decay) = self.amplitudes, self._z, self._alpha, self._terms
        slope = w.frequency**2 * (1 + s) * decay
        by_inner = LINEAR + 2 * w.quadratic * inner + slope
        by_norm = 2 * ISOTROPIC * inner.diagonal() - slope
        a, b = self._features.pairs
        squares, mixed = z[:, a] * z[:, b], by_inner * alpha @ z
        products = z[:, a] * mixed[:, b] + z[:, b] * mixed[:, a]
        products += (by_norm @ alpha)[:, np.newaxis] * squares + (by_norm.T * alpha) @ squares
        traces = (z.T @ (inverse * by_inner) @ z)[a, b] + (inverse * by_norm).sum(axis=1) @ squares
        changes = np.vstack((products, 2 * traces))
        # z is rescaled to a mean square of 1, which takes back a part of each stretch.
        return self.metric.by_parameters(
            changes - np.outer(changes @ (a == b), squares.mean(axis=0))
        )


def fit(
    features: Features, priors: Priors, start: Floats, offsets: Floats, values: Floats, steps: int
) -> Process:
    """The process after a few damped steps of Fisher scoring towards the most probable one."""
    lower, upper, precisions = priors.lower.copy(), priors.upper, priors.deviations**-2
    if len(sizes := np.sort(abs(values[values != 0]))):
        warp = Amplitudes._fields.index("warp")
        lower[warp] = max(lower[warp], math.log(sizes[int(LEAST_WARP * len(sizes))]))

    def process_at(parameters: Floats) -> tuple[Process, float]:
        process = Process(features, parameters.clip(lower, upper), offsets, values)
        surprise = float(precisions @ (process.parameters - priors.means) ** 2)
        return process, process.loss() + surprise / 2

    process, loss = process_at(start)
    for _ in range(steps):
        at, (gradient, information) = process.parameters, process.scoring()
        gradient += precisions * (at - priors.means)
        is_held = np.where(gradient > 0, at <= lower, at >= upper)
        gradient[is_held] = 0
        damping = precisions + abs(gradient) / priors.steps + 1e12 * is_held
        move = -np.linalg.solve(information + np.diag(damping), gradient)
        move /= max(1, (abs(move) / priors.steps).max() / 2)
        before = loss
        for share in _STEP_SHARES:
            if (trial := process_at(at + share * move))[1] < loss:
                process, loss = trial
                break
        if before - loss < _LEAST_GAIN:
            break
    return process
