"""Models of the objective and the constraints near the best point, and what they expect."""

import math

import numpy as np
from scipy import special

from swarmkit import Floats, Population
from swarmkit_surrogate import constants
from swarmkit_surrogate.metric import Features
from swarmkit_surrogate.process import Priors, Process, fit

_LARGEST = 1e100  # of a value, so that its square is finite
_OUTLIER = 10  # times the median, beyond which a mean is ruled by a few values


class Models:
    """Fitted to `points`, of which the first is the centre. A failed point counts as the worst.

    `parameters` has a row for the objective and for each column of `excesses`, and is updated.
    """

    def __init__(
        self,
        features: Features,
        priors: Priors,
        points: Population,
        excesses: Floats,
        parameters: Floats,
    ) -> None:
        self.features, self.centre = features, points.x[0]
        distances = (points.x - self.centre)[:, features.numbers] / features.widths
        self.scale = 2 * math.sqrt((distances**2).sum(axis=1).mean()) or 1.0
        offsets = self._offsets(points.x)

        def model(row: int, observed: Floats) -> tuple[Process, float, float]:
            """The process, the unit of its values, and where 0 lies among them."""
            worst = observed[np.isfinite(observed)].max(initial=-_LARGEST)
            observed = np.where(observed < np.inf, observed, worst).clip(-_LARGEST, _LARGEST)
            sizes = abs(observed - observed[0])
            unit = min(sizes.mean(), _OUTLIER * np.median(sizes[sizes > 0])) if sizes.any() else 1.0
            is_new = np.array_equal(parameters[row], priors.means)
            steps = constants.FIRST_STEPS if is_new else constants.STEPS
            values = (observed - observed[0]) / unit
            process = fit(features, priors, parameters[row], offsets, values, steps)
            parameters[row] = process.parameters
            return process, unit, float(process.warped(-observed[0] / unit))

        self.objective, unit, _ = model(0, points.values)
        self.noise = unit * math.sqrt(self.objective.amplitudes.noise)
        is_binding = ((excesses > 0) & (excesses < np.inf)).any(axis=0)
        self._constraints = [
            model(1 + i, excesses[:, i]) for i in np.flatnonzero(is_binding).tolist()
        ]
        smoothed = np.where(points.violations == 0, self.objective.smoothed(), np.inf)
        self.best, self._least = int(smoothed.argmin()), smoothed.min()

    def acquisition(self, x: Floats, pending: Floats) -> Floats:
        """The logarithm of the expected improvement times the probability of being feasible.

        Jones, Schonlau and Welch (1998); Gardner et al. (2014). `pending` points are taken to have
        their predicted values (Ginsbourger, Le Riche and Carraro 2010).
        """
        offsets, count = self._offsets(np.vstack((pending, x))), len(pending)
        total = np.zeros(len(offsets))
        if self._least < np.inf:
            mean, deviation = self.objective.predict(offsets, count)
            deviation *= constants.EXPLORATION
            to_beat = mean[:count].min(initial=self._least)
            total += np.log(deviation) + log_improvement((to_beat - mean) / deviation)
        for process, _, limit in self._constraints:
            mean, deviation = process.predict(offsets, count)
            total += special.log_ndtr((limit - mean) / deviation)
        return total[count:]

    def _offsets(self, x: Floats) -> Floats:
        return self.features.offsets(x, self.centre, self.scale)


def log_improvement(z: Floats) -> Floats:
    """log(φ(z) + z·Φ(z)), without underflow (Ament et al. 2023)."""
    low = z.clip(-1e4, 8)
    ratio = 1 / math.sqrt(2 * math.pi) + low / 2 * special.erfcx(-low / math.sqrt(2))
    return np.where(z > 8, np.log(np.maximum(z, 8)), np.log(ratio) - z**2 / 2)
