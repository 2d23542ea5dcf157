"""Sorting, the archive and thinning, against brute force and moocore."""

import itertools

import moocore
import numpy as np
import pytest
from hypothesis import given, strategies as st

import swarmkit
from swarmkit.core.fronts import archive
from swarmkit.kernels import fronts


@st.composite
def pools(draw, most=70):
    """Few different numbers, so that ties and duplicates are common."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    count, objectives = draw(st.integers(1, most)), draw(st.integers(2, 5))
    values = rng.integers(draw(st.sampled_from([2, 6, 1000])), size=(count, objectives)) * 1.0
    violations = rng.integers(1, 4, count) * (
        rng.random(count) < draw(st.sampled_from([0, 0.5, 1]))
    )
    return swarmkit.Population(np.arange(count * 1.0)[:, None], values, violations * 1.0)


def dominates(pool, a, b):
    if pool.violations[a] or pool.violations[b]:
        return pool.violations[a] < pool.violations[b]
    return (pool.values[a] <= pool.values[b]).all() and (pool.values[a] < pool.values[b]).any()


def sphere(count, objectives, seed=0):
    points = abs(np.random.default_rng(seed).normal(size=(count, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def archive_of(pool, cuts=(), **options):
    """The front of a run that is shown these points, in batches."""
    problem = swarmkit.FunctionProblem(
        lambda x: pool.values[x[:, 0].astype(int)],
        [(0, len(pool))],
        objectives=pool.values.shape[1],
        inequalities=lambda x: pool.violations[x[:, 0].astype(int)],
        vectorized=True,
        **options,
    )
    run = swarmkit.start(problem, "nsga2", max_evaluations=10**6)
    for batch in np.split(pool.x, cuts):
        run.evaluate(batch)
        assert run.incumbent or not run.spent
    return run


@given(pools())
def test_ranks_are_those_of_peeling_off_the_undominated(pool):
    expected, left = np.empty(len(pool), int), set(range(len(pool)))
    for rank in range(len(pool)):
        front = {b for b in left if not any(dominates(pool, a, b) for a in left)}
        expected[list(front)], left = rank, left - front
    assert fronts.sorted_fronts(pool).ranks.tolist() == expected.tolist()


def test_crowding_is_the_sum_of_the_scaled_gaps_between_neighbours():
    values = np.array([[0.0, 100], [1, 60], [3, 50], [10, 0], [11, 101]])
    sorting = fronts.sorted_fronts(swarmkit.Population(values, values, np.zeros(5)))
    assert sorting.crowding[:4].tolist() == pytest.approx([np.inf, 0.3 + 0.5, 0.9 + 0.6, np.inf])


@given(pools(), st.lists(st.integers(0, 70), max_size=4).map(sorted))
def test_the_archive_holds_each_undominated_point_of_the_least_violation_once(pool, cuts):
    least = pool.values[pool.violations == pool.violations.min()]
    expected = {tuple(b) for b in least if not any((a <= b).all() and (a < b).any() for a in least)}
    found = archive_of(pool, cuts).incumbent.members
    assert list(map(tuple, found.values)) == sorted(expected)
    assert np.array_equal(pool.values[found.x[:, 0].astype(int)], found.values)


def test_an_archive_that_overflows_stays_bounded_and_does_not_depend_on_pauses(monkeypatch):
    monkeypatch.setattr(archive, "_MOST_POINTS", 400)
    pool = swarmkit.Population(np.arange(5000.0)[:, None], sphere(5000, 3), np.zeros(5000))
    whole, paused = (archive_of(pool, cuts, front_size=20) for cuts in ([], [7, 333, 2100]))
    assert np.array_equal(whole.incumbent.members.x, paused.incumbent.members.x)
    assert sum(map(len, whole.archive._blocks)) <= 400
    assert np.array_equal(whole.incumbent.members.values.min(axis=0), pool.values.min(axis=0))


@given(pools(25))
def test_a_contribution_is_what_the_hypervolume_loses_without_the_point(pool):
    values = pool.values / (1 + pool.values.max())
    points, boxes = values.T.copy(), fronts.empty_boxes(values.shape[1])
    added = fronts.contribution(points, 0, np.arange(len(values)), boxes)
    rest = moocore.hypervolume(values[1:], ref=1.1) if len(values) > 1 else 0
    lost = moocore.hypervolume(values, ref=1.1) - rest
    assert added == pytest.approx(lost, abs=1e-12)


@pytest.mark.parametrize("objectives", [2, 3])
def test_thinning_nearly_matches_the_best_subset_that_has_the_extremes(objectives):
    values = sphere(14, objectives)
    values = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    extremes = set(values.argmin(axis=0))
    subsets = [each for each in itertools.combinations(range(14), 6) if extremes <= set(each)]
    best = max(moocore.hypervolume(values[list(each)], ref=1.1) for each in subsets)
    chosen = fronts.thin(values, 6)
    assert extremes <= set(chosen)
    assert moocore.hypervolume(values[chosen], ref=1.1) > 0.99 * best


@pytest.mark.parametrize("objectives", [2, 3, 4, 7])
def test_thinning_covers_a_front_better_than_chance_whatever_the_units(objectives):
    values = sphere(2000, objectives)
    chosen = fronts.thin(values * 1000.0 ** np.arange(objectives) - 5, 50)
    assert len(set(chosen)) == 50
    assert moocore.igd_plus(values[chosen], values) < 0.95 * moocore.igd_plus(values[:50], values)


def test_an_outlier_that_is_barely_undominated_does_not_stretch_the_extent():
    values = np.vstack((sphere(500, 3) + 1e-6, np.eye(3) + 1e-6, [0, 0, 400]))
    assert fronts.extent(values)[1] == pytest.approx([1, 1, 1], abs=0.01)


@pytest.mark.parametrize(("objectives", "most", "count"), [(3, 100, 91), (8, 156, 156), (5, 2, 5)])
def test_directions_are_as_many_as_in_the_paper(objectives, most, count):
    lines = fronts.directions(objectives, most)
    assert len(np.unique(lines, axis=0)) == count
    assert np.allclose(lines.sum(axis=1), 1)


def test_the_indicators_match_figures_worked_by_hand():
    front, metrics = [[1, 3], [2, 1], [9, 0]], swarmkit.metrics
    assert metrics.hypervolume(front, [4, 4]) == 7
    assert metrics.hypervolume(-np.array(front), [-4, -4], maximize=True) == 7
    assert metrics.igd_plus(front, [[0, 4], [2, 0]]) == 1
    many = sphere(30, 6) * [1, 1, 1, 1, 1, 1000]
    exact = moocore.hypervolume(many, ref=many.max(axis=0) * 1.1)
    assert metrics.hypervolume(many, many.max(axis=0) * 1.1) == pytest.approx(exact, rel=0.02)
