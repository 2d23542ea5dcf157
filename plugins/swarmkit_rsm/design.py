"""The Gaussian from which a round is drawn, and how a fitted bowl changes it."""

import math

import attrs
import numpy as np

from swarmkit import Floats
from swarmkit_rsm import constants
from swarmkit_rsm.bowl import Bowl


@attrs.define
class Design:
    """Points are center + root·z in the unit cube, for standard normal z.

    `variance` is that of the centre as an estimate of the trend's minimum, in units of z.
    """

    center: Floats
    root: Floats
    variance: float = 1.0

    @property
    def deviation(self) -> float:
        """The root mean square over the variables."""
        return float(np.linalg.norm(self.root)) / math.sqrt(len(self.center))

    def draw(self, rng: np.random.Generator, pairs: int) -> tuple[Floats, Floats]:
        """Mirrored points, clipped to the cube, and their z."""
        z = rng.standard_normal((pairs, len(self.center)))
        z = np.vstack((z, -z))
        drawn = self.center + z @ self.root.T
        points = drawn.clip(0, 1)
        if (moved := (points != drawn).any(axis=1)).any():
            clipped = np.linalg.solve(self.root, (points[moved] - self.center).T).T
            # Across a narrow axis, clipping may land so far out that one point decides the fit.
            allowed = 1.2 * np.linalg.norm(z[moved], axis=1)
            excess = np.maximum(np.linalg.norm(clipped, axis=1) / allowed, 1)
            z[moved] = clipped / excess[:, np.newaxis]
        return points, z

    def follow(self, bowl: Bowl, samples: int, precision: float) -> None:
        """Move, reshape and resize. It narrows once the centre's error is under `precision`."""
        self._move(bowl, samples)
        factor = self._resizing(bowl, precision * math.sqrt(len(self.center) / samples))
        strengths, axes = np.linalg.eigh(bowl.distortion)
        stretches = np.clip(
            -constants.SHAPE_RATE * strengths, -constants.MOST_STRETCH, constants.MOST_STRETCH
        )
        self.root = factor * self.root @ (axes * np.exp(stretches)) @ axes.T
        self.variance = min(self.variance / factor**2, 1.0)

    def _move(self, bowl: Bowl, samples: int) -> None:
        """A Kalman update, for which Newton's step is the innovation."""
        n = len(self.center)
        least = constants.LEAST_CONTRAST * bowl.residual / math.sqrt(2 * n)
        hessian = 2 * max(bowl.curvature, least)
        step, noise = -bowl.slope / hessian, (bowl.odd_residual / hessian) ** 2 / samples
        square = float(step @ step) / n
        if square > (self.variance + noise) * (1 + constants.SURPRISE * math.sqrt(2 / n)):
            self.variance = square - noise  # the minimum has moved
        gain = self.variance / (self.variance + noise)
        self.variance = gain * noise
        step *= gain / max(gain * math.sqrt(square), 1.0)  # the fit holds only within the design
        self.center = (self.center + self.root @ step).clip(0, 1)

    def _resizing(self, bowl: Bowl, precision: float) -> float:
        factor = (constants.CONTRAST / max(bowl.contrast, 1e-9)) ** constants.STEERING
        factor = min(factor, constants.MOST_GROWTH if self.deviation < constants.WIDEST else 1.0)
        if (error := math.sqrt(self.variance)) < precision:
            factor = min(
                factor, max(error / precision, constants.MOST_SHRINKAGE) / constants.NARROWING
            )
        return factor
