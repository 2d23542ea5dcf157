"""One call of a gradient solver, and whether another should follow."""

import contextlib
import math
import warnings
from typing import Any

import attrs
import numpy as np
from scipy import optimize

from swarmkit import Floats, Run, Score
from swarmkit_local.differences import Differences
from swarmkit_local.outcomes import Outcome, Stop
from swarmkit_local.spectral import spectral_sqp

_SOLVERS = {"slsqp": "SLSQP", "lbfgsb": "L-BFGS-B", "spectral": spectral_sqp}
_HUGE = 1e20  # what the solver sees of an unusable value

# Fitted on BBOB in 5 to 30 variables and on CEC 2006.
# The first trial step, in widths of the box. BFGS corrects a curvature that it guessed too low far
# sooner than one guessed too high. But a restart should stay in the basin where it began, and
# linear models of constraints hold only nearby.
_LONG_STEP, _SHORT_STEP = 1e4, 1.0
_TOLERANCE, _LEAST_GAIN = 1e-13, 1e-11
_PATIENCE = 5  # iterations in a row that hardly move
_WINDOW, _HOPELESS = 3, 0.1  # give up if so many iterations close less than this share of a gap
_FIRST_MARGIN, _MARGIN_GROWTH, _LAST_MARGIN = 1e-12, 30, 1e-6
_WIDEST_MARGIN = 1e-6  # in a constraint's own units, which leaves an equality its band
_JUST_OUTSIDE = 1e-5  # in widths of the box
_MOST_NOISE = 1e-3  # beyond it, differences say nothing


@attrs.frozen(eq=False)
class Descent:
    """Where the next call starts.

    SLSQP meets a constraint only to within rounding, often from outside. So it aims inside by
    `margin`, a share of the box, and a call that still ends outside is followed by one with more.
    """

    x: Floats
    is_restart: bool = False
    is_exact: bool = False  # whether the function has been seen to have no noise
    best: Score = attrs.Factory(Score)
    margin: float = _FIRST_MARGIN
    polishes: int = 0  # calls with central differences, which follow the first to converge
    is_flat: bool = False  # whether it began on a plateau
    is_over: bool = False


def descend(run: Run, descent: Descent, method: str, iterations: int, polishes: int) -> Descent:
    """Call the solver once, and say how to go on. A restart is polished only if it leads."""
    call, to_beat = _Call(run, descent), run.best_score
    with contextlib.suppress(Stop), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Values in x were outside bounds")
        call.solve(method, iterations)
    function = call.function
    found = function.best
    if math.inf in found or (found.violation and not run.problem.constrained):
        # No slope leads out of an unusable value, or to a centre for an empty cluster.
        return Descent(run.sample(1)[0], descent.is_restart, descent.is_exact)
    following = attrs.evolve(
        descent, x=function.best_x, best=min(found, descent.best), is_exact=not function.noise
    )
    if call.is_hopeless or not call.iterates:
        return attrs.evolve(following, is_over=True, is_flat=call.is_flat and not descent.polishes)
    if call.ended_just_outside() and descent.margin < _LAST_MARGIN:
        x = function.point(call.last)
        return attrs.evolve(following, x=x, margin=_MARGIN_GROWTH * descent.margin)
    gained = _gains(found, descent.best)
    leads = not descent.is_restart or _gains(found, to_beat)
    if gained and len(call.iterates) >= iterations and leads:
        return following
    # Noise often falls with the value, so a polish with shorter differences is always due.
    is_over = not (gained and leads and descent.polishes < max(polishes, function.noise > 0))
    return attrs.evolve(following, polishes=descent.polishes + 1, is_over=is_over)


def _gains(new: Score, old: Score) -> bool:
    """Whether a score is better than another by more than rounding."""
    if old.violation > 0:
        return new.violation < 0.99 * old.violation
    return new.violation == 0 and old.value - new.value > _LEAST_GAIN * abs(new.value)


class _Call:
    """The solver's view: the objective and each constraint scaled by its slope at the start."""

    def __init__(self, run: Run, descent: Descent) -> None:
        self._run, self._descent = run, descent
        stays_near = run.problem.constrained or (descent.is_restart and not descent.polishes)
        self._step = _SHORT_STEP if stays_near else _LONG_STEP
        self.function = Differences(run, descent.x, central=descent.polishes > 0)
        self.last = np.zeros(self.function.bounds.shape[1])
        self.iterates: list[Outcome] = []
        self.is_hopeless = self.is_flat = False
        self._idle = 0  # iterations in a row that hardly moved

    def solve(self, method: str, iterations: int) -> None:
        function, start = self.function, self.last.copy()
        self._first = function.outcome(start)
        if not self._descent.is_exact:
            function.estimate_noise()
        if function.noise > _MOST_NOISE:
            return
        steepness = np.hypot.reduce(function.jacobian(start), axis=1, initial=0.0)
        self.is_flat = not steepness.any()
        if self.is_flat:
            return
        self._scales = np.where(steepness > 0, steepness, 1.0)
        self._margins = np.minimum(self._descent.margin * steepness[1:], _WIDEST_MARGIN)
        options: dict[str, Any] = {"maxiter": iterations, "ftol": _TOLERANCE * self._step}
        if method == "lbfgsb":
            options |= {"gtol": 0.0, "maxcor": 20}
        slacks = {"type": "ineq", "fun": self._slacks, "jac": self._slack_gradients}
        found = optimize.minimize(
            self._value,
            start,
            method=_SOLVERS[method],
            jac=self._gradient_if_lower if method == "lbfgsb" else self._gradient,
            bounds=optimize.Bounds(*function.bounds),
            constraints=[slacks] if len(self._margins) else [],
            options=options,
        )
        if len(self._margins) and function.outcome(found.x).is_usable:
            self._add_iterate(found.x)

    def ended_just_outside(self) -> bool:
        """Whether the last iterate would be the best, but for a trace of violation."""
        last, best = self.iterates[-1], self.function.best
        excesses, if_feasible = last.numbers[1:], Score(0.0, last.value)
        if last.violation == 0 or not len(excesses) or _gains(best, if_feasible):
            return False
        is_near = (excesses < _JUST_OUTSIDE * self._scales[1:]).all()
        return bool(is_near) and _gains(if_feasible, best)

    def _value(self, u: Floats) -> float:
        return self._scaled(self.function.outcome(u).value)

    def _scaled(self, value: float) -> float:
        value = (value - self._first.value) * self._step / self._scales[0]
        return float(value) if abs(value) < _HUGE else _HUGE

    def _gradient(self, u: Floats) -> Floats:
        self.function.outcome(u)
        self._add_iterate(u)
        self._last_gradient = self.function.jacobian(u)[0] * (self._step / self._scales[0])
        return self._last_gradient

    def _gradient_if_lower(self, u: Floats) -> Floats:
        """L-BFGS-B asks for the gradient at every point of a line search, but reads only the slope
        along the line at one that it must reject. A parabola gives that for nothing."""
        if not self.iterates or self.function.outcome(u).value <= self.iterates[-1].value:
            return self._gradient(u)
        move, rise = u - self.last, self._value(u) - self._scaled(self.iterates[-1].value)
        bend = 2 * (rise - self._last_gradient @ move) / (move @ move)
        return self._last_gradient + bend * move

    def _slacks(self, u: Floats) -> Floats:
        slacks = -(self.function.outcome(u).numbers[1:] + self._margins) / self._scales[1:]
        return np.fmin(np.fmax(slacks, -_HUGE), _HUGE)

    def _slack_gradients(self, u: Floats) -> Floats:
        return -self.function.jacobian(u)[1:] / self._scales[1:, np.newaxis]

    def _add_iterate(self, u: Floats) -> None:
        """Stop a descent that stands still, or a restart that cannot catch up."""
        self._idle = 0 if self.function.resolves(u - self.last) else self._idle + 1
        self.last = u.copy()
        self.iterates.append(self.function.outcome(u))
        self.is_hopeless = self._descent.is_restart and self._lags()
        if self.is_hopeless or self._idle > _PATIENCE:
            raise Stop

    def _lags(self) -> bool:
        best = self._run.best_score
        if best.violation or len(self.iterates) <= _WINDOW or self.function.best <= best:
            return False
        values = [each.value for each in self.iterates[-_WINDOW - 1 :]]
        return max(values) - min(values) < _HOPELESS * (min(values) - best.value)
