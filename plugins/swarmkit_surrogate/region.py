"""The trust region, and the search within it for the point to evaluate next."""

import math

import numpy as np
from scipy import linalg

from swarmkit import Floats, Run
from swarmkit_surrogate import constants
from swarmkit_surrogate.models import Models

_DAMPINGS = np.append(0, np.geomspace(1e-3, 30, 15))[:, np.newaxis]


class Region:
    """An ellipsoid about `centre` in the numbers, shaped by the objective's metric.

    Choices are free. With a `radius` of 1 it holds about all of the box.
    """

    def __init__(self, run: Run, models: Models, centre: Floats, radius: float) -> None:
        self._space, self._rng, self._models = run.space, run.rng, models
        self._centre, self._radius = centre, radius
        self._numbers, self._widths = models.features.numbers, models.features.widths
        self._root_count = math.sqrt(len(self._numbers) or 1)
        metric = models.objective.metric
        self._to_ball = metric.power(constants.ANISOTROPY)
        self._from_ball = metric.power(-constants.ANISOTROPY)

    def distance(self, x: Floats) -> Floats:
        """From the centre to a candidate, or to each row, in the terms of the radius."""
        offsets = (x - self._centre)[..., self._numbers] / self._widths
        return np.linalg.norm(offsets @ self._to_ball, axis=-1) / self._root_count

    def most_promising(self, pending: Floats, known: set[bytes]) -> Floats | None:
        """The candidate of greatest acquisition that is not `known`, by samples ever nearer it."""
        samples = [self._around(self._centre, 2 * self._radius), self._newton_steps()]
        if self._radius >= 1 or not len(self._numbers):
            samples.append(self._space.sample(self._rng, 3 * constants.CANDIDATES))
        x, best, greatest = np.vstack(samples), None, -np.inf
        for number in range(constants.REFINEMENTS + 1):
            x = self._space.repair(x) + 0.0  # which makes −0.0 equal 0.0
            scores = self._models.acquisition(x, pending)
            better = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > greatest)]
            if (row := next((i for i in better if x[i].tobytes() not in known), None)) is not None:
                best, greatest = x[row], scores[row]
            if best is None:
                x = self._space.sample(self._rng, constants.CANDIDATES)
            elif number < constants.REFINEMENTS:
                reach = float(self.distance(best)) or self._radius
                x = self._around(best, reach * constants.REFINEMENT_SHRINK**number)
        return best

    def _around(self, base: Floats, reach: float) -> Floats:
        """Gaussian steps of many lengths. A few integers move by 1, and a few choices change."""
        space, rng, count = self._space, self._rng, constants.CANDIDATES
        lengths = reach * 10 ** rng.uniform(-1.5, 0, (count, 1))
        x = self._moved(
            base, lengths * rng.normal(size=(count, len(self._numbers))) @ self._from_ball
        )
        if not space.has_integers:
            return x
        others = np.where(
            space.unordered, space.sample(rng, count), x + rng.choice([-1, 1], x.shape)
        )
        changes = rng.random(x.shape) * self._models.features.count < constants.DISCRETE_CHANGES
        return np.where(changes & space.integral, others, x)

    def _newton_steps(self) -> Floats:
        """Points on the Levenberg-Marquardt path of the mean, less the variables at a bound."""
        models, space, numbers = self._models, self._space, self._numbers
        gradient, hessian = models.objective.derivatives()
        downhill_bound = np.where(gradient > 0, space.lower[numbers], space.upper[numbers])
        if not len(free := np.flatnonzero(models.centre[numbers] != downhill_bound)):
            return np.empty((0, space.size))
        block = np.ix_(free, free)
        curvatures, axes = linalg.eigh(hessian[block], (self._to_ball @ self._to_ball)[block])
        slopes, steps = gradient[free] @ axes, np.zeros((len(_DAMPINGS), len(numbers)))
        damping = (
            _DAMPINGS * np.linalg.norm(slopes) * models.scale / self._radius / self._root_count
        )
        steps[:, free] = -slopes / (curvatures - min(curvatures[0], 0) + damping + 1e-12) @ axes.T
        return self._moved(models.centre, steps * models.scale)

    def _moved(self, base: Floats, steps: Floats) -> Floats:
        """A candidate for each step from `base`, clipped to the box and drawn into the region."""
        x, numbers = np.tile(base, (len(steps), 1)), self._numbers
        x[:, numbers] += steps * self._widths
        x = x.clip(self._space.lower, self._space.upper)
        excess = 1 - self._radius / np.maximum(self.distance(x), self._radius)
        x[:, numbers] -= excess[:, np.newaxis] * (x - self._centre)[:, numbers]
        return x
