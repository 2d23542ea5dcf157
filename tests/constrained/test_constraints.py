import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris

import swarmkit
from swarmkit.kernels import apply_move, leaf, price_move

IRIS = load_iris().data
LIMITS = {
    "min_size": 40,
    "max_size": 58,
    "must_link": [(0, 100), (1, 60), (60, 61), (5, 5)],
    "cannot_link": [(2, 3), (3, 4), (101, 102), (0, 7)],
}


def violation_of(labels, weights=None):
    sizes = np.bincount(labels, minlength=3)
    return (
        np.count_nonzero(np.bincount(labels, weights, 3) == 0)
        + np.abs(sizes - sizes.clip(LIMITS["min_size"], LIMITS["max_size"])).sum()
        + sum(labels[a] != labels[b] for a, b in LIMITS["must_link"])
        + sum(labels[a] == labels[b] for a, b in LIMITS["cannot_link"])
    )


@leaf
def move(evaluator, x, value, index, new):
    outcome = price_move(evaluator, 0, x, value, index, new)
    apply_move(evaluator, 0, x, index, new)
    return outcome


@pytest.mark.parametrize("optimizer", ["abc", "sa(form=labels)"])
@pytest.mark.parametrize("objective", ["sse", "distance", "minkowski(r=3, p=1)"])
@pytest.mark.parametrize("weights", [None, 1 + np.arange(150) % 3, np.arange(150) % 3])
def test_candidates_and_moves_are_evaluated_as_their_partitions_are(optimizer, objective, weights):
    criterion = swarmkit.objective(objective)
    problem = swarmkit.ClusteringProblem(IRIS, 3, criterion, weights, **LIMITS)
    run = swarmkit.start(problem, optimizer, seed=0)
    x = run.sample(1)[0]
    value = run.evaluate(x[None]).values[0]
    for step in range(25):
        index = step % 8 if step % 2 else run.rng.integers(len(x))
        new = run.space.sample(run.rng, 1)[0, index]
        value, violation = run.call(move, x, value, int(index), new, slots=1)
        labels, centers = problem.decode(x, run.space.kind)
        full = run.evaluate(x[None])
        assert violation == full.violations[0] == violation_of(labels, weights)
        assert [value, full.values[0]] == pytest.approx(
            [criterion.cost(problem.data, labels, centers, problem.weights)] * 2
        )


@pytest.mark.parametrize("optimizer", ["auto", "abc", "pso", "sa(form=labels)"])
def test_the_results_labels_meet_the_constraints(optimizer):
    result = swarmkit.cluster(IRIS, 3, optimizer, seed=0, **LIMITS)
    assert result.feasible
    assert violation_of(result.labels) == 0
    assert result.value == pytest.approx(((IRIS - result.centers[result.labels]) ** 2).sum())


@pytest.mark.parametrize("optimizer", ["abc", "sa"])
def test_a_search_that_ends_on_the_edge_of_feasibility_stays_inside(optimizer):
    options = {"min_size": 50, "max_evaluations": 100_000}
    for seed in range(4):
        assert swarmkit.cluster(IRIS, 3, optimizer, seed=seed, **options).feasible


def test_an_infeasible_result_says_by_how_much():
    result = swarmkit.cluster(IRIS, 3, "sa(form=labels)", seed=0, max_evaluations=1, **LIMITS)
    assert not result.feasible
    assert result.violation == violation_of(result.labels)


@pytest.mark.parametrize("optimizer", ["kmeans", "swap", "kga", "atta_c", "average_linkage"])
def test_a_method_that_cannot_honour_them_refuses_and_names_others(optimizer):
    with pytest.raises(swarmkit.Unsuitable, match=r"cannot honour constraints.*constrained_kmeans"):
        swarmkit.cluster(IRIS, 3, optimizer, min_size=45)


def test_constraints_that_ask_nothing_suit_every_method():
    nothing = {"min_size": 1, "max_size": 150, "must_link": [], "cannot_link": np.empty((0, 2))}
    assert swarmkit.cluster(IRIS, 3, "kmeans", seed=0, **nothing).feasible


RING = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 2)]
PAIRS = [(0, 1), (2, 3), (4, 5), (6, 7)]


@pytest.mark.parametrize(
    ("k", "limits", "message"),
    [
        (3, {"min_size": 4}, "3 clusters with min_size = 4 need 12 rows, but there are 10"),
        (3, {"max_size": 3}, "hold only 9 rows, but there are 10"),
        (2, {"min_size": 6, "max_size": 5}, "min_size = 6 is above max_size = 5"),
        (None, {"min_size": 2}, "need k"),
        (2, {"cannot_link": [(4, 4)]}, "row 4 with itself"),
        (2, {"must_link": [(1, 7), (7, 3), (3, 9)], "cannot_link": [(3, 1)]}, "rows 1, 7, 3, but"),
        (4, {"must_link": RING[:3], "max_size": 3}, r"4 rows \(0, 1, 2, 3\), more than max_size"),
        (3, {"must_link": RING[:4], "min_size": 3}, "leaving 5 where the other clusters need 6"),
        (7, {"must_link": PAIRS}, "6 groups, fewer than k = 7"),
        (
            4,
            {"must_link": [*PAIRS, (8, 9)], "max_size": 3},
            r"rows 0, 2, 4, 6, 8\) of which no two",
        ),
        (1, {"cannot_link": [(2, 8)]}, "rows 2, 8 all apart"),
        (2, {"cannot_link": [(1, 2), (2, 3), (4, 1)], "must_link": [(3, 4)]}, "rows 1, 2, 3, with"),
        (2, {"cannot_link": RING}, "rows [2-6](, [2-6]){4} in a ring"),
        (2, {"must_link": [(0, 10)]}, "row 10, but the rows run from 0 to 9"),
        (2, {"cannot_link": [(-1, 2)]}, "row -1"),
        (2, {"must_link": [0, 1]}, "list of pairs"),
        (2, {"must_link": [(0, 1, 2)]}, "list of pairs"),
        (2, {"must_link": [(0, 1), (2,)]}, "list of pairs"),
        (2, {"must_link": [(0, 1.5)]}, "whole numbers"),
        (2, {"min_size": 0.2}, "min_size must be a whole number"),
        (2, {"max_size": 0}, "max_size must be at least 1"),
    ],
)
def test_impossible_or_malformed_constraints_are_refused_with_the_cause(k, limits, message):
    with pytest.raises((ValueError, TypeError), match=message) as refusal:
        swarmkit.cluster(np.arange(10), k, **limits)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_links_may_be_any_iterable_of_pairs():
    result = swarmkit.cluster(IRIS, 3, must_link=zip([0], [149], strict=True), cannot_link={(1, 2)})
    assert result.labels[0] == result.labels[149]
    assert result.labels[1] != result.labels[2]
