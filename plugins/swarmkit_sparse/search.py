"""The steps of `sparse_kmeans`: breaths from the best labels so far, and a last descent."""

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Run
from swarmkit_sparse.breathing import Breather
from swarmkit_sparse.hartigan import Documents

_BREATHS = 4  # of a search with no limit
_LAST_SWEEPS = 100  # the most in a descent, which ends when no row moves


@attrs.define
class Search:
    labels: Array  # the best so far, of the rows that have weight
    score: float
    breaths: int = 0


def advance(run: Run[Search], effort: float) -> None:
    problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
    breather = run.cached("breather", lambda: _breather(problem))
    breather.sweeps, search = 0, run.state
    if search is None or run.starts:
        labels = run.starts[-1] if run.starts else np.zeros(len(problem.rows))
        breather.load(labels[_weighted(problem)].astype(np.int32))
        if not run.starts:
            breather.breathe(run.rng)
        breather.fill(breather.k, run.rng)
        search = run.state = Search(breather.clusters.labels.copy(), -np.inf)
        run.starts = []
    else:
        breather.load(search.labels)
        breather.breathe(run.rng)
    search.breaths += 1
    is_due = search.breaths % max(round(effort * _BREATHS), 1) == 0 or breather.k == 1
    if is_better := breather.score() > search.score:
        search.labels, search.score = breather.clusters.labels.copy(), breather.score()
    if is_due:
        _descend(run, breather, search)
    run.charge(min(max(breather.sweeps, 1), max(run.remaining, run.incumbent is None)))
    if is_due or (is_better and (run.budget.limited or run.incumbent is None)):
        _report(run, problem, search.labels)
    if is_due and (breather.k == 1 or not run.budget.limited):
        run.finish()


def _descend(run: Run[Search], breather: Breather, search: Search) -> None:
    breather.load(search.labels)
    for _ in range(_LAST_SWEEPS):
        if run.seconds_left <= 0 or not breather.sweep():
            break
    search.labels, search.score = breather.clusters.labels.copy(), breather.score()


def _weighted(problem: swarmkit.ClusteringProblem) -> Array | slice:
    """The rows that have weight."""
    return slice(None) if problem.weights is None else problem.weights > 0


def _breather(problem: swarmkit.ClusteringProblem) -> Breather:
    matrix, weights = problem.rows.values, np.ones(len(problem.rows))
    if problem.weights is not None:
        matrix, weights = matrix[_weighted(problem)], problem.weights[_weighted(problem)]
    rows = Documents.of(matrix, weights, isinstance(problem.metric, swarmkit.Cosine))
    return Breather.of(rows, problem.k or 1)


def _report(run: Run[Search], problem: swarmkit.ClusteringProblem, weighted: Array) -> None:
    """Rows without weight go to their nearest centres."""
    labels = np.zeros(len(problem.rows), np.int32)
    labels[_weighted(problem)] = weighted
    centers = problem.decode(labels, "labels").centers
    if len(weighted) < len(labels):
        labels = problem.assign(centers, run.threads)
        labels[_weighted(problem)] = weighted
    run.report(labels, *problem.judge(labels, centers))
