import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import load_digits, load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.preprocessing import scale

import swarmkit
from swarmkit_apc.shared.neighbors import nearest_neighbors


def spirals(count=1000):
    rng, classes = np.random.default_rng(0), np.arange(count) % 2
    turn = 3 * np.pi * np.sqrt(rng.uniform(0.05, 1, count))
    angle = turn + np.pi * classes
    rows = turn[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return rows + rng.normal(0, 0.1, rows.shape), classes


def unequal_densities():
    centers = [[0, 0], [7, 0], [0, 12]]
    return make_blobs([1000, 100, 60], centers=centers, cluster_std=[1, 0.2, 1.5], random_state=0)


def touching(features, count=900, apart=5):
    centers = np.eye(3, features) * apart / np.sqrt(2)
    return make_blobs(count, centers=centers, random_state=0)


@pytest.fixture
def blobs():
    return make_blobs(450, centers=[[0, 0], [10, 0], [0, 12]], random_state=1)


@pytest.mark.parametrize(
    ("rows", "classes"),
    [
        make_moons(600, noise=0.06, random_state=0),
        make_circles(800, noise=0.04, factor=0.5, random_state=0),
        spirals(),
        unequal_densities(),
        make_blobs(600, centers=[[0], [10], [20]], random_state=0),
        make_blobs(2000, 64, centers=20, random_state=0),
    ],
    ids=["moons", "rings", "spirals", "unequal", "one feature", "64 features"],
)
def test_without_k_auto_finds_what_a_person_would_draw(rows, classes):
    result = swarmkit.cluster(rows)
    assert result.k == classes.max() + 1
    assert agreement(classes, result.labels) > 0.98


@pytest.mark.parametrize("features", [3, 10, 64])
def test_clusters_that_touch_are_told_apart(features):
    rows, classes = touching(features)
    result = swarmkit.cluster(rows)
    assert result.k == 3
    assert agreement(classes, result.labels) > 0.93


def test_standardised_wine_has_three_clusters():
    rows, classes = load_wine(return_X_y=True)
    result = swarmkit.cluster(scale(rows))
    assert result.k == 3
    assert agreement(classes, result.labels) > 0.8


def test_digits_are_found_better_than_k_means_finds_them_when_told_k():
    rows, classes = load_digits(return_X_y=True)
    assert agreement(classes, swarmkit.cluster(rows).labels) > 0.75  # k-means gets 0.67


@pytest.mark.parametrize("features", [1, 2, 5, 30])
@pytest.mark.parametrize("draw", ["normal", "uniform", "lognormal"])
def test_one_blob_or_uniform_noise_is_one_cluster(draw, features):
    rng = np.random.default_rng(features)
    assert swarmkit.cluster(getattr(rng, draw)(size=(700, features))).k == 1


@pytest.mark.parametrize("shape", [(20_000, 1), (20_000, 3), (8_000, 30)], ids=str)
@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_a_full_sample_of_one_blob_is_still_one_cluster(draw, shape):
    rng = np.random.default_rng(0)
    assert [swarmkit.cluster(getattr(rng, draw)(size=shape)).k for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows + 1e11,
        lambda rows: rows * 1e-130,
        lambda rows: rows * 1e130,
        lambda rows: rows.astype(np.float32),
        lambda rows: np.column_stack([rows, np.full((len(rows), 8), 1e9)]),
        lambda rows: np.tile(rows, (20, 1)),
        lambda rows: np.vstack([rows, [1e9, 1e9]]),
        np.rint,
    ],
    ids=["offset", "tiny", "huge", "float32", "constant", "duplicates", "outlier", "rounded"],
)
def test_awkward_numbers_leave_the_clusters_alone(blobs, change):
    rows, classes = blobs
    assert agreement(classes, swarmkit.cluster(change(rows)).labels[: len(rows)]) == 1


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ([[1, 2]], [0]),
        ([5, 5, 5], [0, 0, 0]),
        ([0, 1, 10, 11], [0, 0, 1, 1]),
        ([[150, 50], [152, 52], [190, 90], [191, 93], [151, 51]], [0, 0, 1, 1, 0]),
        ([2, 2, 2, 9, 9, 9], [0, 0, 0, 1, 1, 1]),
        ([[0, 0], [5, 5], [10, 0]] * 9, [0, 1, 2] * 9),
        ([1, 2, 3, 4, 5, 6] * 20, [0] * 120),
    ],
)
def test_a_handful_of_distinct_rows(rows, labels):
    assert swarmkit.cluster(rows).labels.tolist() == labels


@pytest.mark.parametrize("features", [1, 2])
@pytest.mark.parametrize("count", [60, 600, 15_000])
@pytest.mark.parametrize("change", [np.asarray, scale], ids=["whole", "standardised"])
def test_groups_of_a_few_whole_numbers_are_found(change, count, features):
    centers = np.outer([1, 5, 9], np.ones(features))
    rows, classes = make_blobs(count, centers=centers, cluster_std=0.5, random_state=0)
    result = swarmkit.cluster(change(rows.round()))
    assert result.k == 3
    assert agreement(classes, result.labels) > 0.98
    assert len(set(result.model.cut(7))) == 7


def test_a_column_of_ages_or_ratings_does_not_slice_the_clusters():
    def found(seed):
        rng = np.random.default_rng(seed)
        ages, ratings = rng.normal(40, 3, 1500).round(), rng.integers(1, 6, 1500)
        rows, _ = make_blobs(1500, centers=[[0, 0, 0], [10, 0, 5], [0, 12, -5]], random_state=seed)
        tables = np.column_stack([ages, rng.normal(size=1500)]), np.column_stack([rows, ratings])
        return [swarmkit.cluster(scale(table)).k for table in tables]

    assert np.median([found(seed) for seed in range(5)], axis=0).tolist() == [1, 3]


@pytest.mark.parametrize("features", [1, 2, 10])
@pytest.mark.parametrize("count", [9, 15, 30])
def test_far_groups_in_a_small_table_are_found(count, features):
    centers = np.outer([0, 15, 30], np.ones(features))
    rows, classes = make_blobs(count, centers=centers, random_state=0)
    assert agreement(classes, swarmkit.cluster(rows).labels) == 1


@pytest.mark.parametrize("change", [np.asarray, np.rint])
def test_a_small_or_rounded_blob_is_seldom_split(change):
    rng = np.random.default_rng(0)
    shapes = [(count, features) for count in (12, 40, 300) for features in (1, 2, 10)] * 5
    found = [swarmkit.cluster(change(rng.normal(0, 3, shape))).k for shape in shapes]
    assert np.mean(np.equal(found, 1)) > 0.9


def test_a_weight_counts_as_copies_and_no_weight_as_absence(blobs):
    rows, _ = blobs
    weights = np.random.default_rng(0).integers(0, 4, len(rows))
    weighted = swarmkit.cluster(rows, 6, "peaks", sample_weight=weights)
    copied = swarmkit.cluster(np.repeat(rows, weights, axis=0), 6, "peaks")
    assert np.array_equal(np.repeat(weighted.labels, weights), copied.labels)


@pytest.mark.parametrize("features", [2, 30])
def test_a_sample_keeps_a_rare_far_cluster(features):
    centers = np.eye(3, features) * 60
    rows, classes = make_blobs([30_000, 30_000, 15], centers=centers, random_state=0)
    result = swarmkit.cluster(rows, optimizer="peaks(sample=1000)", seed=0)
    assert agreement(classes, result.labels) == 1


def test_rows_outside_the_sample_are_labelled_as_well_as_those_in_it():
    rows, classes = touching(64, count=12_000, apart=6)
    result = swarmkit.cluster(rows, optimizer="peaks(sample=1500)", seed=0)
    assert agreement(classes, result.labels) > 0.95


def test_k_may_exceed_what_a_sample_would_hold(blobs):
    rows = np.vstack([np.zeros((20_000, 2)), blobs[0]])
    result = swarmkit.cluster(rows, 200, "peaks(sample=100)", seed=0)
    assert len(set(result.labels)) == 200


@pytest.mark.parametrize(("count", "features"), [(9, 1), (33, 2), (2500, 2), (300, 20)])
def test_the_neighbours_are_those_of_scipys_tree(count, features):
    points = np.random.default_rng(0).standard_t(2, size=(count, features)) + 1e9
    distances, neighbors = KDTree(points).query(points, range(2, 10))
    found, squares = nearest_neighbors(points, 8, threads=2)
    assert np.array_equal(found, neighbors)
    assert squares == pytest.approx(distances**2)


def test_long_bars_side_by_side_are_parted_by_the_length_of_their_border():
    def found(seed):
        rng = np.random.default_rng(seed)
        heights = rng.normal(6.5 * np.arange(3).repeat(150), 1)
        return swarmkit.cluster(np.column_stack([rng.uniform(0, 35, 450), heights])).k

    assert np.mean([found(seed) == 3 for seed in range(20)]) >= 0.8


@pytest.mark.parametrize("unit", [1, 1e120])
@pytest.mark.parametrize(("count", "k"), [(40, 2), (200, 1), (300, 6)])
def test_groups_are_found_among_thousands_of_features(count, k, unit):
    rows, classes = make_blobs(count, 3000, centers=k, cluster_std=5, random_state=0)
    assert swarmkit.metrics.rand(swarmkit.cluster(rows * unit).labels, classes) == 1
