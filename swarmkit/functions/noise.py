"""Choosing the answer of a noisy search by evaluating its best candidates again."""

import math

import attrs
import numpy as np

from swarmkit.core.archive import IncumbentArchive
from swarmkit.core.arrays import Floats
from swarmkit.core.budget import Budget
from swarmkit.core.driven import DrivenRun
from swarmkit.core.optimizer import Optimizer, settle
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Problem
from swarmkit.core.run import Run
from swarmkit.core.space import Space
from swarmkit.core.team import Mark

_SEARCH_SHARE = 0.85  # of the budget; the rest goes to the selection and the estimate
_ESTIMATE_SHARE = 0.4  # of that rest
_VISITS = 20  # times that the search is asked for its best candidates
_MOST_CANDIDATES, _MOST_DRAWS = 32, 4096


@attrs.define
class Selection:
    """Candidates, one per row and the likeliest first, and the sums of their usable draws."""

    x: Floats
    next_visit: Mark
    draws_left: int | None = None  # until the search is over
    sums: Floats | None = None  # for each candidate: draws, values, violations
    estimate: Solution | None = None


@attrs.frozen
class Reevaluation(Optimizer):
    """Run a search, select among its best candidates, and estimate the winner's value afresh.

    The selection is successive halving (Karnin, Koren and Somekh 2013). The estimate is the mean
    of further draws, which took no part in it and so carry no bias. `target` ends the search.
    """

    search: Optimizer
    target: float | None = None

    @property
    def name(self) -> str:
        return self.search.name

    @property
    def parts(self) -> tuple[Optimizer]:
        return (self.search,)

    def __str__(self) -> str:
        return str(self.search)

    def resolve(self, problem: Problem, budget: Budget) -> Optimizer:
        search = self.search.resolve(problem, budget)
        return self if search is self.search else attrs.evolve(self, search=search)

    def choose_space(self, problem: Problem) -> Space:
        return self.search.choose_space(problem)

    def default_evaluations(self, problem: Problem, space: Space) -> int:
        usual = settle(self.search, problem, Budget())[0].default_evaluations(problem, space)
        return usual or problem.default_evaluations(space)

    def members(self, run: Run[Selection]) -> None:
        return None

    def advance(self, run: Run[Selection]) -> None:
        if run.state is None:
            run.state = Selection(np.empty((0, run.space.size)), self._next_visit(run))
        if run.state.draws_left is None:
            self._search(run)
        else:
            self._draw(run)

    def _next_visit(self, run: Run[Selection]) -> Mark:
        return run.team.mark(_SEARCH_SHARE / _VISITS)

    def _search(self, run: Run[Selection]) -> None:
        state, part = run.state, run.team.part("search", self.search, _SEARCH_SHARE)
        part.counters.plan(attrs.evolve(part.budget, target=self.target), part.counters.planned)
        if not run.team.drive(part, state.next_visit):
            return
        assert part.incumbent is not None
        best = run.problem.recode(part.incumbent.x, part.incumbent.kind, run.space.kind)
        latest = np.vstack((part.optimizer.recommend(part), best))
        x = np.vstack((run.space.repair(latest), state.x))
        first = np.sort(np.unique(x, axis=0, return_index=True)[1])
        state.x, state.next_visit = x[first[:_MOST_CANDIDATES]], self._next_visit(run)
        if part.stop_reason:
            due = math.ceil(run.spent * (1 / _SEARCH_SHARE - 1))
            state.draws_left = min(run.remaining, max(due, 16), _MOST_DRAWS)
            state.x = state.x[: max(1, state.draws_left // 4)]
            state.sums = np.zeros((len(state.x), 3))

    def _draw(self, run: Run[Selection]) -> None:
        """One round of the selection or, once one candidate is left, of the estimate."""
        state, count = run.state, len(run.state.x)
        assert state.draws_left is not None
        assert state.sums is not None
        share = (1 - _ESTIMATE_SHARE) / max(math.ceil(math.log2(count)), 2) if count > 1 else 1
        repeats = max(1, int(share * state.draws_left / count))
        before, draws = run.spent, run.evaluate(np.tile(state.x, (repeats, 1)))
        state.draws_left -= run.spent - before
        table = np.column_stack((np.ones(len(draws)), draws.values, draws.violations))
        table[~np.isfinite(table).all(axis=1)] = 0
        state.sums += table.reshape(repeats, count, 3).sum(axis=0)
        with np.errstate(invalid="ignore"):
            means = np.nan_to_num(state.sums[:, 1:] / state.sums[:, :1], nan=np.inf).T
        order = np.lexsort(means)[: (count + 1) // 2]
        if state.sums[order[0], 0]:
            state.estimate = Population(state.x, *means).member(order[0], run.space.kind)
        state.x, state.sums = state.x[order], state.sums[order] * (len(order) > 1)
        assert isinstance(run, DrivenRun)
        assert isinstance(run.archive, IncumbentArchive)
        run.archive.incumbent = state.estimate or run.incumbent
        if count == 1 or state.draws_left <= 0:
            run.counters.plan(attrs.evolve(run.budget, target=self.target), run.counters.planned)
            run.finish()
