import itertools
import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import calinski_harabasz_score, rand_score, silhouette_score

import swarmkit
from swarmkit.metrics import beta, jaccard, rand, s_dbw

label_pairs = st.lists(
    st.tuples(st.integers(-1, 3), st.integers(0, 4)), min_size=1, max_size=25
).map(lambda pairs: np.array(pairs).T)


@st.composite
def labelled(draw):
    """Rows in general position, at least two clusters, and a generator for shuffling them."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, features, k = draw(st.integers(8, 60)), draw(st.integers(1, 4)), draw(st.integers(2, 5))
    labels = rng.permutation(np.arange(count) % k)
    rows = rng.normal(size=(count, features)) + draw(st.floats(0, 3)) * labels[:, None]
    return rows, labels, rng


@given(label_pairs)
def test_rand_and_jaccard_match_a_count_of_all_pairs(pair):
    a, b = pair
    joined = [(a[i] == a[j], b[i] == b[j]) for i, j in itertools.combinations(range(len(a)), 2)]
    either = sum(map(any, joined))
    assert jaccard(a, b) == (sum(map(all, joined)) / either if either else 1)
    assert rand(a, b) == pytest.approx(rand_score(a, b))
    assert 0 <= jaccard(a, b) <= rand(a, b) <= 1
    assert (rand(a, b) == 1) == (jaccard(a, b) == 1) == all(x == y for x, y in joined)


@pytest.mark.parametrize("index", [rand, jaccard])
@given(label_pairs, st.randoms())
def test_external_indices_ignore_sides_names_and_order(index, pair, random):
    a, b = pair
    order = random.sample(range(len(a)), len(a))
    assert index(a, b) == index(b, a) == index(a[order], b[order])
    assert index(a, b) == index([f"class {label}" for label in a], -(10**12) * b)
    assert index(a, b) == index(np.array([label or None for label in a], object), b / 2)


@given(label_pairs)
def test_jaccard_equals_rand_against_a_single_cluster(pair):
    assert jaccard(pair[0], 0 * pair[1]) == rand(pair[0], 0 * pair[1])


@pytest.mark.parametrize("index", [rand, jaccard])
@pytest.mark.parametrize("count", range(2, 7))
def test_equal_extreme_partitions_score_one(index, count):
    assert index(range(count), range(9, 9 - count, -1)) == index([0] * count, [7] * count) == 1


def test_pair_counts_of_a_million_singletons_need_no_square_table():
    rows = np.arange(1_000_000)
    assert jaccard(rows // 2, rows // 4) == 1 / 3
    assert rand(rows, rows * 0) == 0


@given(labelled())
def test_beta_is_calinski_harabasz_rescaled(case):
    rows, labels, _ = case
    k, count = labels.max() + 1, len(rows)
    expected = 1 + calinski_harabasz_score(rows, labels) * (k - 1) / (count - k)
    assert 1 <= beta(rows, labels) == pytest.approx(expected)


@given(labelled())
def test_beta_ignores_rigid_motion_scale_and_names(case):
    rows, labels, rng = case
    rotation = np.linalg.qr(rng.normal(size=(rows.shape[1],) * 2))[0]
    assert beta(-7 * rows @ rotation + 1e6, 9 - labels) == pytest.approx(beta(rows, labels))


@given(labelled())
def test_splitting_a_cluster_never_lowers_beta(case):
    rows, labels, rng = case
    split = np.where((labels == 0) & (rng.random(len(labels)) < 0.5), 99, labels)
    assert beta(rows, split) >= beta(rows, labels) * (1 - 1e-12)


def s_dbw_by_definition(rows, labels):
    groups = [rows[labels == label] for label in np.unique(labels)]
    scatters = np.array([np.linalg.norm(group.var(axis=0)) for group in groups])
    radius, ratios = math.sqrt(scatters.sum()) / len(groups), []
    for one, other in itertools.permutations(groups, 2):
        both, ends = np.vstack([one, other]), [one.mean(axis=0), other.mean(axis=0)]
        middle, *at_ends = (
            (np.linalg.norm(both - point, axis=1) <= radius).sum()
            for point in [sum(ends) / 2, *ends]
        )
        ratios.append(middle / max(*at_ends, 1))
    return scatters.mean() / np.linalg.norm(rows.var(axis=0)) + np.mean(ratios)


@given(labelled())
def test_s_dbw_matches_its_definition(case):
    rows, labels, _ = case
    assert 0 <= s_dbw(rows, labels) == pytest.approx(s_dbw_by_definition(rows, labels))


@given(labelled())
def test_s_dbw_ignores_shift_scale_names_order_and_duplication(case):
    rows, labels, rng = case
    # A row at each mean, since the 1 that replaces a density of 0 does not double.
    names = np.unique(labels)
    rows = np.vstack([rows, *(rows[labels == name].mean(axis=0) for name in names)])
    labels = np.append(labels, names)
    order = rng.permutation(np.tile(np.arange(len(rows)), 2))
    changed = 40 * rows[order, ::-1] + 1e4
    assert s_dbw(changed, 9 - labels[order]) == pytest.approx(s_dbw(rows, labels))


def test_known_values_on_the_bundled_sets():
    assert beta(*load_iris(return_X_y=True)) == pytest.approx(7.6303520595, abs=1e-9)
    assert beta(*load_wine(return_X_y=True)) == pytest.approx(3.3620356166, abs=1e-9)
    assert s_dbw(*load_iris(return_X_y=True)) == pytest.approx(0.3470961243, abs=1e-9)


def test_degenerate_partitions_have_defined_values():
    rows = [0, 1, 5, 6]
    assert (beta(rows, [0] * 4), beta(rows, range(4)), beta([3] * 4, range(4))) == (1, math.inf, 1)
    assert math.isnan(s_dbw(rows, [0] * 4))
    assert math.isnan(s_dbw([3] * 4, [0, 0, 1, 1]))
    assert s_dbw(rows, range(4)) == 0


def test_minus_one_is_a_label_unless_named_as_noise():
    rows, labels = [0, 1, 10, 11, -50, 60], [0, 0, 1, 1, -1, -1]
    for index in beta, s_dbw:
        assert index(rows, labels) == pytest.approx(index(rows, [0, 0, 1, 1, 2, 2]))
        assert index(rows, labels, noise=-1) == index(rows[:4], labels[:4])
    assert rand(labels, [0, 0, 1, 1, 0, 1], noise=-1) == 1 > rand(labels, [0, 0, 1, 1, 0, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rand([0, 1], [0]), "2 and 1 rows"),
        (lambda: beta([1, 2, 3], [0, 1]), "3 rows, but there are 2 labels"),
        (lambda: s_dbw([1, math.nan], [0, 1]), "NaN at row 1"),
        (lambda: beta([1, 2, math.inf], [-1, 0, 0], noise=-1), "an infinity at row 2"),
        (lambda: jaccard([], []), "one entry a row"),
        (lambda: beta([1, 2], [-1, -1], noise=-1), "every row is noise"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_scikit_learns_indices_come_through_the_registry():
    data, truth = load_iris(return_X_y=True)
    assert swarmkit.index("silhouette")(data, truth) == silhouette_score(data, truth)
    assert swarmkit.index("adjusted-rand")(truth, 2 - truth) == 1
