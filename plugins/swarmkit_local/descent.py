"""One call of a SciPy solver, and whether another should follow."""

import contextlib
import math
import warnings
from typing import Any

import attrs
import numpy as np
from scipy import optimize

from swarmkit import Floats, Run
from swarmkit_local.surface import Score, Stop, Surface

# The first trial step, in widths of the box. BFGS corrects a curvature that it guessed too low far
# sooner than one guessed too high. But a scout should stay in the basin where it was set down, and
# linear models of constraints hold only nearby.
_BOLD_STEP, _WARY_STEP = 1e4, 1.0
_TOLERANCE = 1e-13
_PATIENCE = 5
_HUGE = 1e20  # what the solver sees of an unusable value
_WINDOW, _HOPELESS = 3, 0.1  # give up if so many iterations close less than this share of a gap
_FIRST_MARGIN, _LAST_MARGIN = 1e-12, 1e-6
_WIDEST_MARGIN = 1e-6  # in a constraint's own units, which leaves an equality its band


@attrs.frozen(eq=False)
class Descent:
    """Where the next call starts.

    SLSQP meets a constraint only to within rounding, often from outside. So it aims inside by
    `margin`, a share of the box, and a call that still ends outside is followed by one with more.
    """

    x: Floats
    scouting: bool = False  # whether it is one of the further starts
    best: Score = (math.inf, math.inf)
    margin: float = _FIRST_MARGIN
    polishes: int = 0  # calls with central differences, which follow the first to converge
    over: bool = False


def descend(run: Run, descent: Descent, method: str, iterations: int, polishes: int) -> Descent:
    """Call the solver once, and say how to go on. A scout is polished only if it leads."""
    call, to_beat = _Call(run, descent), run.best_score
    with contextlib.suppress(Stop), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Values in x were outside bounds")
        call.solve(method, iterations)
    found = call.surface.best
    if math.inf in found or (found[0] and not run.problem.constrained):
        # No slope leads out of an unusable value, or to a centre for an empty cluster.
        return Descent(run.sample(1)[0], descent.scouting)
    following = attrs.evolve(descent, x=call.surface.best_x, best=min(found, descent.best))
    if call.hopeless or not call.trail:
        return attrs.evolve(following, over=True)
    if call.ended_just_outside() and descent.margin < _LAST_MARGIN:
        return attrs.evolve(following, x=call.surface.point(call.last), margin=30 * descent.margin)
    gained = _gains(found, descent.best)
    leads = not descent.scouting or _gains(found, to_beat)
    if gained and len(call.trail) >= iterations and leads:
        return following
    over = not (gained and leads and descent.polishes < polishes)
    return attrs.evolve(following, polishes=descent.polishes + 1, over=over)


def _gains(new: Score, old: Score) -> bool:
    """Whether a score is better than another by more than a trifle."""
    if old[0] > 0:
        return new[0] < 0.99 * old[0]
    return new[0] == 0 and old[1] - new[1] > 1e-11 * abs(new[1])


class _Call:
    """The solver's view: the objective and each constraint scaled by its slope at the start."""

    def __init__(self, run: Run, descent: Descent) -> None:
        self._run, self._margin = run, descent.margin
        wary = run.problem.constrained or (descent.scouting and not descent.polishes)
        self._step = _WARY_STEP if wary else _BOLD_STEP
        self.surface = Surface(run, descent.x, central=descent.polishes > 0)
        self.last = np.zeros(self.surface.bounds.shape[1])
        self.trail: list[Floats] = []  # the reading at each iterate
        self._scouting, self.hopeless = descent.scouting, False
        self._idle = 0  # iterations in a row that hardly moved

    def solve(self, method: str, iterations: int) -> None:
        start = self.last.copy()
        self._first = self.surface.reading(start)
        if not len(start):
            return
        steepness = np.hypot.reduce(self.surface.slopes(start), axis=1, initial=0.0)
        self._scales = np.where(steepness > 0, steepness, 1.0)
        self._margins = np.minimum(self._margin * steepness[2:], _WIDEST_MARGIN)
        options: dict[str, Any] = {"maxiter": iterations, "ftol": _TOLERANCE * self._step}
        if method == "L-BFGS-B":
            options |= {"gtol": 0.0, "maxcor": 20}
        rooms = {"type": "ineq", "fun": self._rooms, "jac": self._room_slopes}
        outcome = optimize.minimize(
            self._value,
            start,
            method=method,
            jac=self._gradient if method == "SLSQP" else self._gradient_if_lower,
            bounds=optimize.Bounds(*self.surface.bounds),
            constraints=[rooms] if len(self._margins) else [],
            options=options,
        )
        if len(self._margins) and np.isfinite(self.surface.reading(outcome.x)).all():
            self._arrive(outcome.x)

    def ended_just_outside(self) -> bool:
        """Whether the last iterate would be the best, but for a trace of violation."""
        value, violation, *excesses = self.trail[-1]
        if violation == 0 or not excesses or _gains(self.surface.best, (0.0, value)):
            return False
        near = (np.array(excesses) < 1e-5 * self._scales[2:]).all()
        return bool(near) and _gains((0.0, value), self.surface.best)

    def _value(self, u: Floats) -> float:
        return self._scaled(self.surface.reading(u)[0])

    def _scaled(self, value: float) -> float:
        value = (value - self._first[0]) * self._step / self._scales[0]
        return float(value) if abs(value) < _HUGE else _HUGE

    def _gradient(self, u: Floats) -> Floats:
        self.surface.reading(u)
        self._arrive(u)
        self._last_gradient = self.surface.slopes(u)[0] * (self._step / self._scales[0])
        return self._last_gradient

    def _gradient_if_lower(self, u: Floats) -> Floats:
        """L-BFGS-B asks for the gradient at every point of a line search, but reads only the slope
        along the line at one that it must reject. A parabola gives that for nothing."""
        if not self.trail or self.surface.reading(u)[0] <= self.trail[-1][0]:
            return self._gradient(u)
        move, rise = u - self.last, self._value(u) - self._scaled(self.trail[-1][0])
        bend = 2 * (rise - self._last_gradient @ move) / (move @ move)
        return self._last_gradient + bend * move

    def _rooms(self, u: Floats) -> Floats:
        rooms = -(self.surface.reading(u)[2:] + self._margins) / self._scales[2:]
        return np.fmin(np.fmax(rooms, -_HUGE), _HUGE)

    def _room_slopes(self, u: Floats) -> Floats:
        return -self.surface.slopes(u)[2:] / self._scales[2:, np.newaxis]

    def _arrive(self, u: Floats) -> None:
        """Note an iterate. Stop a descent that stands still, or a scout that cannot catch up."""
        self._idle = 0 if self.surface.resolves(u - self.last) else self._idle + 1
        self.last = u.copy()
        self.trail.append(self.surface.reading(u))
        self.hopeless = self._scouting and self._lags()
        if self.hopeless or self._idle > _PATIENCE:
            raise Stop

    def _lags(self) -> bool:
        violation, record = self._run.best_score
        if violation or len(self.trail) <= _WINDOW or self.surface.best <= (0.0, record):
            return False
        values = [reading[0] for reading in self.trail[-_WINDOW - 1 :]]
        return bool(max(values) - min(values) < _HOPELESS * (min(values) - record))
