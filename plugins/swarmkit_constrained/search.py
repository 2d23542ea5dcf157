"""Descents from the best centres so far, each with some of them moved onto costly rows."""

import math

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit_constrained.board import Board

_HOPE = 24  # a descent ends when its last gain, this many times over, would not make it the best
_EXACT_UP_TO, _SETTLED = 5_000, 1e-6  # on more rows, a descent ends on a gain below this share
_ASIDE = 0.01
_NOTABLE = 1e-5  # a smaller gain does not renew the search's patience
_PATIENCE, _REDISCOVERY = 40, 6  # descents in vain, and what finding the best again counts as
_WORK, _FEWEST_PASSES, _MOST_PASSES = 2e10, 200, 1_000


@attrs.define(eq=False)
class Fit:
    centers: Floats
    prices: Floats
    labels: Array
    value: float = math.inf
    feasible: bool = False


@attrs.define(eq=False)
class Search:
    best: Fit
    passes: int = 0
    failures: int = 0  # descents since the last notable gain


def advance(run: swarmkit.Run, effort: float) -> None:
    """One descent."""
    problem = swarmkit.ClusteringProblem.require(run.problem)
    if "board" not in run.cache:
        criterion = problem.criterion
        norm = criterion if isinstance(criterion, swarmkit.Minkowski) else swarmkit.Minkowski()
        run.cache["board"] = Board(problem, norm)
    board, search = run.cache["board"], run.state
    if run.starts:
        centers = run.starts.pop(0).reshape(board.k, -1).copy()
    else:
        centers = _shaken(run, board, search.best) if search else _unconstrained(run, board)
    spent, best = run.spent, search and search.best
    fit = _descend(run, board, centers, best)
    search = run.state = search or Search(fit)
    search.passes += run.spent - spent
    search.failures += 1
    if best and fit.feasible == best.feasible and math.isclose(fit.value, best.value):
        search.failures += _REDISCOVERY - 1
    elif best and (not fit.feasible, fit.value) < (not best.feasible, best.value):
        search.best = fit
        if fit.feasible != best.feasible or fit.value < best.value * (1 - _NOTABLE):
            search.failures = 0
    if board.k == 1 or (not run.budget.limited and _has_done_enough(board, search, effort)):
        run.finish()


def _has_done_enough(board: Board, search: Search, effort: float) -> bool:
    count, features = board.problem.data.shape
    passes = min(
        _WORK / (count * board.k * (features + 30)),
        _MOST_PASSES * 50 / max(features + 25, 50),  # with many features, descents are short
        100 + 30 * count / board.k,  # and so they are with small clusters
    )
    patience = _PATIENCE * (4 if board.linked else 1) + board.k
    passes = max(passes, _FEWEST_PASSES)
    return search.failures > effort * patience or search.passes >= effort * passes


def _unconstrained(run: swarmkit.Run, board: Board) -> Floats:
    """The best centres for no constraints, found on at most a quarter of any budget."""
    problem, limits = board.problem, run.share(0.25)
    if run.remaining < 8:
        return problem.space_of("box").initial(run.rng, 1).reshape(board.k, -1)
    found = swarmkit.solve(
        swarmkit.ClusteringProblem(problem.data, board.k, board.norm, problem.weights),
        "swap(effort=0.25)",
        seed=run.rng,
        max_evaluations=limits.evaluations and min(run.remaining // 4, 1_000 + 100 * board.k),
        max_seconds=limits.seconds or None,
        threads=run.threads,
    )
    run.charge(found.evaluations)
    return found.x.reshape(board.k, -1).copy()


def _shaken(run: swarmkit.Run, board: Board, best: Fit) -> Floats:
    """Most often one centre moves, and now and then all."""
    data, centers = board.problem.data, best.centers.copy()
    count = min(int(1 / (1 - run.rng.random())), board.k)
    rows = run.rng.integers(len(data), size=(count, 2))  # the costlier of two is taken
    gaps = data[rows] - centers[best.labels[board.units[rows]]]
    costlier = (board.weights[rows] * (gaps**2).sum(axis=2)).argmax(axis=1)
    sites = data[rows[np.arange(count), costlier]]
    aside = data[run.rng.integers(len(data), size=count)] - sites  # breaks ties on gridded data
    centers[run.rng.permutation(board.k)[:count]] = sites + _ASIDE * aside
    return centers


def _descend(run: swarmkit.Run, board: Board, centers: Floats, rival: Fit | None) -> Fit:
    """Alternate centres and labels, then try exchanges, until neither gains."""
    prices = rival.prices.copy() if rival else np.zeros(board.k)
    bar = rival.value if rival and rival.feasible else math.inf
    tolerance = _SETTLED if len(board.units) > _EXACT_UP_TO else 0.0
    board.measure(centers)
    labels, feasible = board.first_labels(centers, prices, run.rng, kick=rival is not None)
    fit, previous = Fit(centers, prices, labels, feasible=feasible), None
    exchanged, grace = False, False
    while True:
        centers = board.recenter(fit.centers, labels, previous)
        board.measure(centers)
        run.charge()
        value = board.value(labels)
        if (gain := fit.value - value) <= 0:
            break
        fit.centers, fit.labels, fit.value = centers, labels, value
        if run.incumbent is None and run.remaining:
            _report(run, board, fit)
        fading = value - bar > _HOPE * gain or gain < tolerance * value
        if not run.remaining or (fading and not grace):
            break
        previous, labels = labels, board.reassign(labels, prices)
        stuck = board.value(labels) >= value
        if stuck:
            labels = board.exchange(previous, centers, prices)
        # A few exchanges gain little themselves, but may set many rows moving.
        exchanged, grace = stuck, stuck and not exchanged
        if np.array_equal(labels, previous):
            break
    if fit.value < bar or board.norm is not board.problem.criterion:
        _report(run, board, fit)
    return fit


def _report(run: swarmkit.Run, board: Board, fit: Fit) -> None:
    problem, labels = board.problem, fit.labels[board.units]
    value, violation = problem.judge(*problem.decode(labels, "labels"))
    run.report(labels, run.sign * value, violation, "labels")
