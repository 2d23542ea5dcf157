"""The steps of `kmedoids`: rounds of search on a matrix, which is of a sample if rows are many."""

import math

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats, Integers, Run
from swarmkit_medoids.assignment import Assignment
from swarmkit_medoids.descent import Workspace
from swarmkit_medoids.perturbation import Search, Tuning, begin, iterate, polish

# Chosen so that a search takes about as long as one run of FasterPAM: see benchmarks/medoids.py.
_EFFORT_PER_PAIR, _LEAST_EFFORT, _EFFORT_PER_STEP = 2.5, 1_500_000, 2**24
_EFFORT_PER_ROW = 10_000  # which bounds the least effort on a few rows
_SAMPLE_PER_MEDOID, _LEAST_SAMPLE = 40, 2_000
_SETTLED = 1e-4  # a pass over all rows that gains less than this share is the last
# Rounds that a budget allows after the first are hotter and less greedy, as suits a long search.
_LATER_TUNING = Tuning(guided_share=0.1, temperature=0.08, patience=16.0)


@attrs.define
class Round:
    """One search of a matrix, over which the temperature falls to 0, and a last descent."""

    number: int
    rows: Integers | None  # those of the sample, or None for all
    weights: Floats
    search: Search
    end: int  # in effort
    refined: Integers | None = None  # after a sample's search: the medoids, and their value on all
    refined_value: float = math.inf


def sample_size(problem: swarmkit.ClusteringProblem) -> int:
    """The rows of the matrix that is searched.

    Beyond the most that a matrix holds, the sample shrinks as the passes over all rows grow.
    """
    k, count, most = problem.k or 1, len(problem.rows), problem.pairs.metric.matrix_rows
    least = max(min(max(_SAMPLE_PER_MEDOID * k, _LEAST_SAMPLE), most), 2 * k)
    return min(max(most**2 // count, least), count)


def advance(run: Run[Round], effort: float) -> None:
    problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
    if run.space.size in (1, len(problem.rows)):
        _report_only_choice(run, problem)
    elif run.state is None or run.starts:
        _begin_round(run, problem, effort, 0)
    elif run.state.search.counters.tried_rows < len(run.state.weights):
        _search_matrix(run, problem, run.state)
    elif run.state.rows is None or not _refine(run, problem, run.state):
        if run.budget.limited:
            _begin_round(run, problem, effort, run.state.number + 1)
        else:
            run.finish()


def _report_only_choice(run: Run[Round], problem: swarmkit.ClusteringProblem) -> None:
    """One medoid, or every row its own: there is nothing to search."""
    if run.space.size == 1:
        medoids = problem.decode(np.zeros(len(problem.rows)), "labels").centers
    else:
        medoids = run.space.initial(run.rng, 1)[0]
    _report(run, problem, medoids)
    run.finish()


def _begin_round(
    run: Run[Round], problem: swarmkit.ClusteringProblem, effort: float, number: int
) -> None:
    """Start from a solution that was handed in, or else the best so far. Rounds grow longer."""
    k, best = run.space.size, run.incumbent
    start = run.starts[-1] if run.starts else best.x if best and best.kind == "medoids" else ()
    given = np.array(list(dict.fromkeys([*problem.fixed, *start])), np.int64)[:k]
    rows, weights = None, np.ones(len(problem.rows)) if problem.weights is None else problem.weights
    if (size := sample_size(problem)) < len(problem.rows):
        pilot = given if len(given) == k else run.space.initial(run.rng, 1)[0].astype(np.int64)
        rows, weights = _draw_sample(run, problem, size, pilot)
        given = rows.searchsorted(given)
        run.cache.pop("workspace", None)
    usual = _EFFORT_PER_PAIR * size**2 + min(_LEAST_EFFORT, _EFFORT_PER_ROW * size)
    end = 1 + int(effort * usual * 4 ** min(number, 3))
    work, _ = _workspace(run, problem, rows, weights)
    search = Search.empty(work.matrix, k, int(run.rng.integers(2**62)))
    run.state, run.starts = Round(number, rows, weights, search, end), []
    begin(work, search, given, Tuning())
    if rows is None:
        _report_best(run, problem, search, 1)


def _workspace(
    run: Run[Round], problem: swarmkit.ClusteringProblem, rows: Integers | None, weights: Floats
) -> tuple[Workspace, Assignment]:
    def build() -> tuple[Workspace, Assignment]:
        matrix, k = problem.pairs.compact_matrix(rows), run.space.size
        return Workspace.of(matrix, weights, k, len(problem.fixed)), Assignment.empty(matrix, k)

    return run.cached("workspace", build)


def _search_matrix(run: Run[Round], problem: swarmkit.ClusteringProblem, state: Round) -> None:
    work, trial = _workspace(run, problem, state.rows, state.weights)
    counters = state.search.counters
    tuning = _LATER_TUNING if state.number else Tuning()
    pause, before, trials = int(counters.effort) + _EFFORT_PER_STEP, counters.best_value, 1
    if counters.effort < state.end:
        limits = run.remaining, min(pause, state.end), state.end
        trials = iterate(work, state.search, trial, tuning, limits)
    else:
        polish(work, state.search, tuning, pause)
    is_last = trials == run.remaining or run.seconds_left <= 0
    if state.rows is None and counters.best_value < before:
        _report_best(run, problem, state.search, trials)
    elif state.rows is not None and is_last:
        _report(run, problem, state.rows[state.search.best], trials)
    else:
        run.charge(trials)


def _report_best(
    run: Run[Round], problem: swarmkit.ClusteringProblem, search: Search, evaluations: int
) -> None:
    """The search's own labels spare a pass, while it is at its best."""
    is_current = np.array_equal(search.current.medoids, search.best)
    labels = search.current.nearest_slots[: len(problem.rows)].copy() if is_current else None
    if labels is not None:
        labels[search.best] = np.arange(len(search.best))
    _report(run, problem, search.best, evaluations, labels)


def _report(
    run: Run[Round],
    problem: swarmkit.ClusteringProblem,
    medoids: Array,
    evaluations: int = 1,
    labels: Array | None = None,
) -> Array:
    """Evaluate medoids on all rows and offer them. Gives the labels."""
    medoids = medoids.astype(np.int64)
    labels = problem.assign(medoids, run.threads) if labels is None else labels
    value, violation = problem.judge(labels, medoids)
    run.charge(evaluations)
    run.report(medoids, run.sign * value, violation)
    return labels


def _costs(problem: swarmkit.ClusteringProblem, labels: Array, medoids: Integers) -> Floats:
    rows = problem.rows
    costs = problem.pairs.metric.costs(rows.values, labels, rows.as_centers(medoids))
    return costs if problem.weights is None else costs * problem.weights


def _draw_sample(
    run: Run[Round], problem: swarmkit.ClusteringProblem, size: int, pilot: Integers
) -> tuple[Integers, Floats]:
    """About `size` rows with the pilot's among them, and weights that stand for all rows.

    Half are drawn by weight and half by their cost under the pilot, so that a small far group is
    not missed: a lightweight coreset (Bachem, Lucic and Krause 2018).
    """
    weights = 1.0 if problem.weights is None else problem.weights / problem.weights.mean()
    chances = _costs(problem, _report(run, problem, pilot), pilot)
    chances /= chances.mean() or 1.0
    chances += weights
    chances *= (size - len(pilot)) / chances.sum()
    chances[pilot] = 1
    rows = np.flatnonzero(run.rng.random(len(chances), np.float32) < chances)
    spare = np.setdiff1d(np.arange(len(pilot) + 1), pilot)[:1]  # so that there is a swap to try
    rows = np.union1d(rows, spare)
    shares = np.broadcast_to(weights, chances.shape)[rows]
    return rows, shares / np.clip(chances[rows], 1e-300, 1)


def _refine(run: Run[Round], problem: swarmkit.ClusteringProblem, state: Round) -> bool:
    """One pass of Voronoi iteration on all rows. True if it gained enough for another."""
    assert state.rows is not None
    run.cache.pop("workspace", None)
    medoids = state.rows[state.search.best] if state.refined is None else state.refined
    labels = _report(run, problem, medoids)
    value = float(_costs(problem, labels, medoids).sum())
    if value >= state.refined_value * (1 - _SETTLED):
        return False
    state.refined, state.refined_value = problem.decode(labels, "labels").centers, value
    return not np.array_equal(state.refined, medoids)
