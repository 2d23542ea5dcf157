"""One design from its start to its end."""

import math

import attrs
import numpy as np

from swarmkit import Floats, Population, Run, Score, Space
from swarmkit_rsm import constants
from swarmkit_rsm.bowl import Bowl
from swarmkit_rsm.design import Design

_MOST_CELLS = 4_000_000  # in one round, which bounds memory


@attrs.define
class Attempt:
    design: Design
    pairs: int
    at_start: Score  # the run's, before its first attempt
    number: int = 0
    best: Score = attrs.Factory(Score)
    best_median: Score = attrs.Factory(Score)
    idle_rounds: int = 0  # since that median

    @staticmethod
    def first(run: Run, samples: int | None, step: float) -> "Attempt":
        design = _design_at_best(run, step)
        n = len(design.center)
        least, affordable = 6 * n + 16, (run.share().evaluations or 0) // constants.USUAL_ROUNDS
        samples = samples or min(max(least, affordable), 3 * least)
        pairs = max(samples // 2, n + 2)  # fewer could not be fitted
        return Attempt(design, pairs, run.best_score)

    def following(self, run: Run, step: float) -> "Attempt":
        pairs = max(self.pairs, min(2 * self.pairs, _MOST_CELLS // (2 * run.space.size)))
        return Attempt(_design_at_best(run, step), pairs, self.at_start, self.number + 1)

    def center(self, run: Run) -> Floats:
        return _in_box(run.space, self.design.center[np.newaxis])

    def move_to(self, run: Run, newcomer: Population) -> None:
        """Centre the design on a solution that beats all of its own."""
        if (score := newcomer.member(0, run.space.kind).score) < self.best:
            self.design.center, self.best = _in_cube(run.space, newcomer.x[0]), score

    def take_round(self, run: Run) -> bool:
        """Sample, fit and follow. False if the attempt is over."""
        points, z = self.design.draw(run.rng, self.pairs)
        batch = run.evaluate(_in_box(run.space, points))
        order = run.order(batch)
        self.design.follow(Bowl.fitted(z, order), len(z), self._precision(run))
        best, median = (batch.member(order[i], run.space.kind).score for i in (0, self.pairs))
        self.best = min(self.best, best)
        self.idle_rounds = 0 if median < self.best_median else self.idle_rounds + 1
        self.best_median = min(self.best_median, median)
        return not self._is_over(run, best, median)

    def _precision(self, run: Run) -> float:
        """Looser towards the end of the budget, so that the design reaches the bottom in time."""
        if run.problem.noisy:  # no smooth basin lies further down
            return 0.0
        left = run.share().evaluations
        rounds = math.inf if left is None else left / (2 * self.pairs) + 1
        return constants.PRECISION * max(1.0, math.sqrt(constants.CLOSING_ROUNDS / rounds))

    def _is_over(self, run: Run, best: Score, median: Score) -> bool:
        if self.design.deviation < constants.TINY or best == median:
            return True
        if run.problem.noisy:
            return False
        if self.idle_rounds > constants.PATIENCE:
            return True
        gap = self.best.value - run.best_score.value
        enough = max(constants.FLAT * abs(best.value), constants.HOPELESS * gap)
        return not median.violation and median.value - best.value < enough


def _design_at_best(run: Run, step: float) -> Design:
    assert run.incumbent is not None
    center = _in_cube(run.space, run.incumbent.x)
    return Design(center, step * np.eye(len(center)))


def _in_cube(space: Space, x: Floats) -> Floats:
    free = space.free_indices
    return (x - space.lower)[free] / (space.upper - space.lower)[free]


def _in_box(space: Space, points: Floats) -> Floats:
    x, free = np.tile(space.lower, (len(points), 1)), space.free_indices
    x[:, free] += points * (space.upper - space.lower)[free]
    return x
