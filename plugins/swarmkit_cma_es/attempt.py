"""One Gaussian from its start to its end, reviewed every few generations."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Floats, Population, Run
from swarmkit_cma_es.gaussian import Frame, Gaussian, adapt
from swarmkit_cma_es.rates import default_population, rates_for

Score = tuple[float, float]  # violation, then value: the order of Deb's rules

_WORST: Score = (math.inf, math.inf)
_FLAT, _TINY, _WIDEST = 1e-12, 1e-14, 0.5
_HOPELESS = 0.01  # a spread of values below this share of the gap to the run's best
_NARROW = 0.05  # deviations within which the search has left most of the box behind
_CLOSING = 0.3  # the share of `usual_generations` that the end of the budget must still afford


class Plan(NamedTuple):
    number: int
    x: Floats
    step: float
    population: int
    failures: int = 0  # attempts in a row that gained nothing


class Note(NamedTuple):
    """What a review saw. Lengths are shares of the box."""

    scale: float  # the geometric mean of the Gaussian's axes
    deviation: float  # their root mean square
    median: float
    spread: float  # from the best value to the median


def usual_generations(n: int) -> int:
    """About how long a large population takes to settle."""
    return 40 + 6 * n


def evaluations_left(run: Run) -> float:
    """Where only the clock limits the run, as many as the pace so far suggests."""
    if (left := run.share().evaluations) is not None:
        return left
    return min(run.spent * (1 / max(run.progress, 1e-9) - 1), 1e15)


def frame_of(run: Run) -> Frame:
    if "frame" not in run.cache:
        run.cache["frame"] = Frame.of(run.space)
    return run.cache["frame"]


@attrs.define
class Attempt:
    plan: Plan
    gaussian: Gaussian
    population: int
    to_beat: Score  # the run's best when it began
    best: Score = _WORST
    best_median: Score = _WORST
    gained_at: int = 0  # the generation of that median
    review_at: int = 0
    notes: list[Note] = attrs.Factory(list)  # the first, then the latest at each scale

    @staticmethod
    def of(run: Run, plan: Plan, diagonal: bool) -> "Attempt":
        gaussian = Gaussian.at(plan.x[frame_of(run).free], plan.step, diagonal)
        return Attempt(plan, gaussian, plan.population, run.best_score)

    @property
    def generation(self) -> int:
        return int(self.gaussian.generation[0])

    def carry_on(self, run: Run) -> str | None:
        """Run up to the next review. Gives "settled" or "stalled" if the attempt is over."""
        gaussian, n = self.gaussian, len(self.gaussian.mean)
        if self.generation == self.review_at:
            self.review_at += math.ceil(2 + 20 * n / self.population)
        rates = rates_for(n, self.population, gaussian.is_diagonal)
        if not adapt(run, gaussian, frame_of(run), rates, self.review_at):
            return "settled"
        return self._review(run) if self.generation == self.review_at else None

    def move_to(self, run: Run, newcomer: Population) -> None:
        """Centre the Gaussian on a solution that beats all of its own."""
        if (score := (float(newcomer.violations[0]), float(newcomer.values[0]))) < self.best:
            self.gaussian.mean[:], self.best = newcomer.x[0, frame_of(run).free], score

    def _review(self, run: Run) -> str | None:
        gaussian, n = self.gaussian, len(self.gaussian.mean)
        best, median = map(tuple, gaussian.outcome.tolist())
        self.best = min(self.best, best)
        if _precedes(run, median, self.best_median):
            self.best_median, self.gained_at = median, self.generation
        measure = 0 if best[0] else 1  # violations, until the best is feasible
        deviations = gaussian.deviations()
        rms = math.sqrt(deviations @ deviations / n)
        note = Note(gaussian.scale(), rms, median[measure], abs(median[measure] - best[measure]))
        drift = abs(self.notes[-1].median - note.median) if self.notes else math.inf
        spread = max(note.spread, drift)

        if spread <= _FLAT * abs(best[measure]) or not note.scale > _TINY:
            return "settled"
        if self.plan.number and deviations.max() < _NARROW and self._is_hopeless(run, spread):
            return "settled"
        self._keep(note)
        if self.generation - self.gained_at > 28 + 70 * n / self.population:
            return "stalled"
        gaussian.sigma[0] *= min(1.0, _WIDEST / deviations.min())
        affordable = int(evaluations_left(run) / (_CLOSING * usual_generations(n)))
        needed = 0 if self._is_in_smooth_basin() else affordable
        self.population = min(self.population, max(needed, default_population(n)))
        return None

    def _keep(self, note: Note) -> None:
        level = round(2 * math.log2(note.scale))
        others = [old for old in self.notes[1:] if round(2 * math.log2(old.scale)) != level]
        self.notes = [*self.notes[:1], *others, note]

    def _is_hopeless(self, run: Run, spread: float) -> bool:
        violation, value = run.best_score
        return self.best[0] == violation == 0 and spread < _HOPELESS * (self.best[1] - value)

    def _is_in_smooth_basin(self) -> bool:
        """Whether the spread has fallen as the square of the scale, while that fell 30-fold."""
        now = self.notes[-1]
        then = next((old for old in reversed(self.notes) if old.scale > 30 * now.scale), None)
        if then is None or then.scale > 0.01:
            return False
        return now.spread < then.spread * (now.scale / then.scale) ** 1.8


def _precedes(run: Run, score: Score, rival: Score) -> bool:
    if score[0] == rival[0] == 0:
        return score < rival
    violations, values = np.array([rival, score]).T
    return bool(run.order(Population(np.empty((2, 0)), values, violations))[0])
