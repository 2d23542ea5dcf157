"""One Gaussian from its start to its end, reviewed every few generations."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Floats, Population, Run, Score
from swarmkit_cma_es import constants
from swarmkit_cma_es.gaussian import FreeVariables, Gaussian, adapt
from swarmkit_cma_es.rates import default_population, rates_for


class Plan(NamedTuple):
    number: int
    x: Floats
    step: float
    population: int
    failures: int = 0  # attempts in a row that gained nothing


class Review(NamedTuple):
    """A generation's statistics. Lengths are shares of the box."""

    scale: float  # the geometric mean of the Gaussian's axes
    deviation: float  # their root mean square
    median: float
    spread: float  # from the best value to the median


def evaluations_left(run: Run) -> float:
    """Where only the clock limits the run, as many as the pace so far suggests."""
    if (left := run.share().evaluations) is not None:
        return left
    return min(run.spent * (1 / max(run.progress, 1e-9) - 1), 1e15)


def free_variables(run: Run) -> FreeVariables:
    return run.cached("free", lambda: FreeVariables.of(run.space))


@attrs.define
class Attempt:
    plan: Plan
    gaussian: Gaussian
    population: int
    to_beat: Score  # the run's best when it began
    best: Score = attrs.Factory(Score)
    best_median: Score = attrs.Factory(Score)
    gained_at: int = 0  # the generation of that median
    review_at: int = 0
    reviews: list[Review] = attrs.Factory(list)  # the first, then the latest at each scale

    @staticmethod
    def of(run: Run, plan: Plan, diagonal: bool) -> "Attempt":
        gaussian = Gaussian.at(plan.x[free_variables(run).indices], plan.step, diagonal)
        return Attempt(plan, gaussian, plan.population, run.best_score)

    @property
    def generation(self) -> int:
        return int(self.gaussian.scalars.generation)

    def advance(self, run: Run) -> str | None:
        """Run up to the next review. Gives "converged" or "stalled" if the attempt is over."""
        gaussian, n = self.gaussian, len(self.gaussian.mean)
        if self.generation == self.review_at:
            self.review_at += math.ceil(constants.review_period(n, self.population))
        rates = rates_for(n, self.population, gaussian.is_diagonal)
        if not adapt(run, gaussian, free_variables(run), rates, self.review_at):
            return "converged"
        return self._review(run) if self.generation == self.review_at else None

    def move_to(self, run: Run, newcomer: Population) -> None:
        """Centre the Gaussian on a solution that beats all of its own."""
        if (score := newcomer.member(0, run.space.kind).score) < self.best:
            self.gaussian.mean[:], self.best = newcomer.x[0, free_variables(run).indices], score

    def _review(self, run: Run) -> str | None:
        gaussian, n = self.gaussian, len(self.gaussian.mean)
        best, median = gaussian.scores()
        self.best = min(self.best, best)
        if _precedes(run, median, self.best_median):
            self.best_median, self.gained_at = median, self.generation
        # Violations are measured until the best is feasible.
        least, middle = (
            each.violation if best.violation else each.value for each in (best, median)
        )
        deviations = gaussian.deviations()
        rms = math.sqrt(deviations @ deviations / n)
        review = Review(gaussian.scale(), rms, middle, abs(middle - least))
        drift = abs(self.reviews[-1].median - review.median) if self.reviews else math.inf
        spread = max(review.spread, drift)

        if spread <= constants.FLAT * abs(least) or not review.scale > constants.TINY:
            return "converged"
        if (
            self.plan.number
            and deviations.max() < constants.NARROW
            and self._is_hopeless(run, spread)
        ):
            return "converged"
        self._keep(review)
        if self.generation - self.gained_at > constants.patience(n, self.population):
            return "stalled"
        gaussian.scalars.sigma *= min(1.0, constants.WIDEST / deviations.min())
        affordable = int(
            evaluations_left(run) / (constants.CLOSING * constants.usual_generations(n))
        )
        needed = 0 if self._is_in_smooth_basin() else affordable
        self.population = min(self.population, max(needed, default_population(n)))
        return None

    def _keep(self, review: Review) -> None:
        level = round(2 * math.log2(review.scale))
        others = [old for old in self.reviews[1:] if round(2 * math.log2(old.scale)) != level]
        self.reviews = [*self.reviews[:1], *others, review]

    def _is_hopeless(self, run: Run, spread: float) -> bool:
        violation, value = run.best_score
        return self.best.violation == violation == 0 and spread < constants.HOPELESS * (
            self.best.value - value
        )

    def _is_in_smooth_basin(self) -> bool:
        """Whether the spread has fallen about as the square of the scale."""
        now = self.reviews[-1]
        then = next(
            (
                old
                for old in reversed(self.reviews)
                if old.scale > constants.SMOOTH_FACTOR * now.scale
            ),
            None,
        )
        if then is None or then.scale > constants.SMOOTH_SCALE:
            return False
        return now.spread < then.spread * (now.scale / then.scale) ** constants.SMOOTH_POWER


def _precedes(run: Run, score: Score, rival: Score) -> bool:
    if score.violation == rival.violation == 0:
        return score < rival
    violations, values = np.array([rival, score]).T
    return bool(run.order(Population(np.empty((2, 0)), values, violations))[0])
