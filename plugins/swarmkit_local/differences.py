"""Values and gradients by finite differences, with steps that suit the function's noise."""

import math
from typing import Any

import numpy as np

from swarmkit import Floats, Run, Score
from swarmkit_local.outcomes import Outcome, Stop, measure

# For an exact function, relative to a variable's size. The first is the root of float64's epsilon.
_FORWARD_STEP, _CENTRAL_STEP, _LEAST_MOVE = 1.5e-8, 1e-6, 1e-9
_NOISY_STEP = 0.3  # of a range, for a noise of 1; fitted on Rosenbrock's function and bowls
_MOST_FORWARD_NOISE = 1e-7  # about that of float32; with more, a first descent needs both sides
_MOST_ROWS, _MOST_VALUES = 512, 2**21  # in one batch of differences, which bounds memory
_CACHED_VALUES = 2**14  # in one, where larger batches gain nothing and would leave the CPU's cache

# Uneven places along a line, so that rounding errors do not repeat, and the lengths to try for it.
_LINE = np.sqrt([0, 2, 3, 7, 13, 23, 37]) / 6
_LINE_LENGTHS = (5e-6, 1e-3, 0.1)
_SHORTEST_LINE, _PERSISTING = 5e-9, 0.02  # noise keeps at least this share of its scatter there
_RESIDUALS = np.linalg.svd(np.vander(_LINE, 3))[0][:, 3:].T  # what a parabola cannot explain
_FAR = 0.1  # of each range
_ROUNDING = 1e-14  # of a float64 that took many operations


class Differences:
    """A solver's coordinates are the free real variables, from the origin, in widths of the box.

    `noise` is the error of a value as a share of its variation across the box.
    """

    def __init__(self, run: Run, origin: Floats, central: bool) -> None:
        space = run.space
        self._run, self._origin, self._central, self.noise = run, origin, central, 0.0
        self._free = np.flatnonzero((space.lower < space.upper) & ~space.integral)
        self._lower, self._upper = space.lower[self._free], space.upper[self._free]
        self._width = self._upper - self._lower
        self.bounds = (np.array([self._lower, self._upper]) - origin[self._free]) / self._width
        self.best_x, self.best = origin, Score()
        self._user_errors: Any = np.geterr()  # the solver's arithmetic is silenced, not the user's
        self._place: bytes | None = None
        self._jacobian: Floats | None = None

    def point(self, u: Floats) -> Floats:
        x = self._origin.copy()
        x[self._free] += u * self._width
        return self._run.space.repair(x)

    def outcome(self, u: Floats) -> Outcome:
        if u.tobytes() != self._place:
            if not np.isfinite(u).all():
                raise Stop
            self._place, self._jacobian, self._x = u.tobytes(), None, self.point(u)
            numbers, violations = self._measure(self._x[np.newaxis])
            self._outcome = Outcome(numbers[0], float(violations[0]))
        return self._outcome

    def jacobian(self, u: Floats) -> Floats:
        """The gradient of each of the outcome's numbers, one per row."""
        if not self.outcome(u).is_usable:
            raise Stop
        if self._jacobian is None:
            own = self._x[self._free]
            # These roots balance the error from noise against that from the next derivative.
            if is_central := self._central or self.noise > _MOST_FORWARD_NOISE:
                step = self._steps(_CENTRAL_STEP, _NOISY_STEP * np.cbrt(self.noise))
            else:
                step = self._steps(_FORWARD_STEP, _NOISY_STEP * np.sqrt(self.noise))
            step = np.where(own + 2 * step <= self._upper, step, -step)
            slopes, near = self._quotients(step)
            if is_central:  # the parabola through three points, on one side near a bound
                inside = (own - step >= self._lower) & (own - step <= self._upper)
                others, far = self._quotients(np.where(inside, -step, 2 * step))
                slopes = (far * slopes - near * others) / (far - near)
            slopes *= self._width
            self._jacobian = np.ascontiguousarray(np.where(np.isfinite(slopes), slopes, 0.0))
        return self._jacobian

    def estimate_noise(self) -> None:
        """Set `noise` from the scatter about a parabola along a short line from the last outcome.

        After Moré and Wild (2011), Estimating computational noise. A line on which the values
        repeat is too short for the function's precision, and a longer one is tried. Scatter that
        vanishes on a far shorter line is no noise, but a kink or a ripple.
        """
        if not self._outcome.is_usable:
            raise Stop
        inward = np.where(2 * self._x[self._free] < self._lower + self._upper, 1.0, -1.0)
        for length in _LINE_LENGTHS:
            scatter, is_resolved = self._scatter(inward * self._steps(length))
            if is_resolved:
                break
        is_noisy = scatter > _ROUNDING * (1 + abs(self._outcome.numbers))
        if is_noisy.any() and length == _LINE_LENGTHS[0]:
            closer, is_resolved = self._scatter(inward * self._steps(_SHORTEST_LINE))
            is_noisy &= (closer > _PERSISTING * scatter) | (not is_resolved)
        if is_noisy.any():
            far = abs(self._rises((_FAR * inward * self._width)[np.newaxis])[0])
            variation = np.fmax(far, scatter) / (_FAR**2 * len(inward))
            noise = float((scatter[is_noisy] / variation[is_noisy]).max())
            self.noise = noise if noise > _ROUNDING else 0.0

    def _scatter(self, line: Floats) -> tuple[Floats, bool]:
        """That of each of the outcome's numbers, and whether most values along the line differ."""
        rises = self._rises(np.outer(_LINE[1:], line))
        distinct = max(len(set(column)) for column in rises.T.tolist())
        return np.sqrt(((_RESIDUALS[:, 1:] @ rises) ** 2).mean(axis=0)), distinct > len(_LINE) // 2

    def resolves(self, move: Floats) -> bool:
        """Whether a move is long enough for the gradients to mean something."""
        least = self._steps(_LEAST_MOVE, 0.1 * math.sqrt(self.noise))
        return bool((abs(move) * self._width > least).any())

    def _steps(self, of_size: float, of_width: float = 0.0) -> Floats:
        size = np.maximum(abs(self._x[self._free]), np.minimum(self._width, 1.0))
        return np.minimum(np.maximum(of_size * size, of_width * self._width), self._width / 4)

    def _rises(self, moves: Floats) -> Floats:
        x = self._x[np.newaxis].repeat(len(moves), axis=0)
        x[:, self._free] += moves
        return self._measure(x)[0] - self._outcome.numbers

    def _quotients(self, steps: Floats) -> tuple[Floats, Floats]:
        """Difference quotients along each variable, and the steps as they were rounded."""
        own, numbers = self._x[self._free], []
        moved = np.minimum(np.maximum(own + steps, self._lower), self._upper)
        in_batches = getattr(self._run.problem, "prefers_batches", True)
        rows = min(_MOST_ROWS, (_MOST_VALUES if in_batches else _CACHED_VALUES) // len(self._x) + 1)
        for start in range(0, len(own), rows):
            columns = self._free[start : start + rows]
            x = self._x[np.newaxis].repeat(len(columns), axis=0)
            x[np.arange(len(columns)), columns] = moved[start : start + rows]
            numbers.append(self._measure(x)[0])
        return (np.concatenate(numbers) - self._outcome.numbers).T / (moved - own), moved - own

    def _measure(self, x: Floats) -> tuple[Floats, Floats]:
        with np.errstate(**self._user_errors):
            numbers, violations = measure(self._run, x)
        scores = list(zip(violations.tolist(), numbers[:, 0].tolist(), strict=True))
        if (least := min(scores)) < self.best:
            self.best_x, self.best = x[scores.index(least)], Score(*least)
        return numbers, violations
