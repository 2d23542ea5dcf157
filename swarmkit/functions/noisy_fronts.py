"""Choosing the front of a noisy search by evaluating its best candidates again."""

import math

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.driven import DrivenRun
from swarmkit.core.fronts.archive import ParetoArchive
from swarmkit.core.fronts.sorting import sorted_fronts
from swarmkit.core.fronts.subsets import extent, thin
from swarmkit.core.population import Population
from swarmkit.core.run import Run
from swarmkit.core.team import Mark
from swarmkit.functions.noise import Reevaluation

# Chosen by trial on ZDT1, DTLZ2 and two bowls, with noise of 1% to 20% of the front's extent.
_SEARCH_SHARE = 0.7  # of the budget; the rest goes to the selection and the estimates
_SELECTION_SHARE = 0.4  # of that rest
_SELECTION_DRAWS = 2  # the fewest of each candidate, which tell the noise
_LEAST_DRAWS, _MOST_DRAWS = 16, 2**14


@attrs.define
class Candidates:
    search_ends: Mark
    x: Floats | None = None  # until the search is over
    draws_left: int = 0
    are_selected: bool = False


@attrs.frozen
class FrontReevaluation(Reevaluation):
    """Run a search, select among its best candidates, and estimate their objectives afresh.

    The selection goes by the means of a few draws. It keeps no more points than the draws that are
    left can tell apart. The front is the non-dominated among the means of those further draws.
    """

    def require_objectives(self, count: int) -> None:
        self.search.require_objectives(count)

    def advance(self, run: Run) -> None:
        if run.state is None:
            run.state = Candidates(run.team.mark(_SEARCH_SHARE * (1 - run.progress)))
        state = run.state
        if state.x is None:
            # It is stopped just short of its budget, while a hybrid still has a part to recommend.
            search = run.team.part("search", self.search, 1.02 * _SEARCH_SHARE)
            if run.team.drive(search, state.search_ends):
                due = math.ceil(run.spent * (1 / _SEARCH_SHARE - 1))
                state.draws_left = min(run.remaining, max(due, _LEAST_DRAWS), _MOST_DRAWS)
                state.x = _shortlist(search, state.draws_left)
                run.team.drop("search")
        elif state.are_selected:
            _estimate(run, state.x, math.ceil(state.draws_left / len(state.x)))
            run.finish()
        else:
            _select(run, state.x)


def _shortlist(search: DrivenRun, draws: int) -> Floats:
    """The front of the search's draws, and then what it recommends."""
    assert search.incumbent is not None
    count = max(int(_SELECTION_SHARE * draws / _SELECTION_DRAWS), 1)
    front = _best(search.incumbent.as_population(), count).x
    x = np.vstack((front, search.space.repair(search.optimizer.recommend(search))))
    return x[np.sort(np.unique(x, axis=0, return_index=True)[1])[:count]]


def _select(run: Run[Candidates], x: Floats) -> None:
    """K points are 1 / K apart, and the means of D / K draws err by σ√(K / D): K = ∛(D / σ²)."""
    state, before = run.state, run.spent
    means, deviations = _estimate(run, x, max(int(_SELECTION_SHARE * state.draws_left / len(x)), 1))
    state.draws_left -= run.spent - before
    count = min(run.problem.front_size, state.draws_left // 2)
    if (usable := np.isfinite(means.values).all(axis=1)).any():
        noise = (np.median(deviations[usable], axis=0) / extent(means.values[usable])[1]).max()
        count = min(count, math.ceil(np.cbrt(state.draws_left / max(noise, 1e-9) ** 2)))
    state.x, state.are_selected = _best(means, max(count, 1)).x, True


def _estimate(run: Run[Candidates], x: Floats, repeats: int) -> tuple[Population, Floats]:
    """Make the run's front that of the candidates' means. Gives those, and their deviations."""
    batch = run.evaluate(np.tile(x, (repeats, 1)))
    outcomes = np.column_stack((batch.values, batch.violations)).reshape(repeats, len(x), -1)
    is_usable = np.isfinite(outcomes).all(axis=2, keepdims=True)
    outcomes = np.ma.masked_array(outcomes, np.broadcast_to(~is_usable, outcomes.shape))
    table = outcomes.mean(axis=0).filled(np.inf)
    means = Population(x, table[:, :-1], table[:, -1])
    if is_usable.any():
        assert isinstance(run, DrivenRun)
        assert isinstance(run.archive, ParetoArchive)
        run.archive.keep_only(means)
    return means, outcomes[:, :, :-1].std(axis=0, ddof=1).filled(0.0)


def _best(pool: Population, count: int) -> Population:
    """Whole fronts, and of the last one a well-spread subset."""
    if len(pool) <= count:
        return pool
    ranks = sorted_fronts(pool).ranks
    last = np.sort(ranks)[count - 1]
    earlier, tied = np.flatnonzero(ranks < last), np.flatnonzero(ranks == last)
    chosen = thin(np.minimum(pool.values[tied], 1e300), count - len(earlier))
    return pool[np.append(earlier, tied[chosen])]
