import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.preprocessing import minmax_scale

import swarmkit
from swarmkit_apc import climbing


def climb(points, place, delta, eta, literal):
    def sense(place):
        intensity = np.exp(-((points - place) ** 2).sum(axis=1) / (2 * delta**2))
        return intensity.sum(), intensity @ (points - place)

    density, pull = sense(place)
    while True:
        step = eta * pull / (len(points) if literal else density)
        higher, pull = sense(place + step)
        if higher <= density:
            return place, density
        place, density = place + step, higher
        if np.linalg.norm(step) < 1e-6 * delta:
            return place, density


def as_in_the_paper(points, k, delta, eta=1.0, threshold=0.9, literal=False):
    """The listing, with every ant's whole pheromone, then average linkage by brute force."""
    groups, centers = np.full(len(points), -1), []
    for ant in range(len(points)):
        if groups[ant] >= 0:
            continue
        top, density = climb(points, points[ant], delta, eta, literal)
        matches = [
            (gap, number)
            for number, (center, level) in enumerate(centers)
            if (gap := np.linalg.norm(top - center)) < 2 * delta
            and min(level, density) / max(level, density) > threshold
        ]
        if matches:
            groups[ant] = min(matches)[1]
        else:
            near = np.linalg.norm(points - top, axis=1) < delta / 2
            groups[(groups < 0) & near] = groups[ant] = len(centers)
            centers.append((top, density))
    distances = cdist(points, points)
    while len(names := np.unique(groups)) > k:
        pairs = [(a, b) for a in names for b in names if a < b]
        a, b = min(pairs, key=lambda p: distances[groups == p[0]][:, groups == p[1]].mean())
        groups[groups == b] = a
    return groups, len(centers)


@pytest.mark.parametrize(
    "settings",
    [
        {"delta": 0.07},
        {"delta": 0.1, "threshold": 0.5},
        {"delta": 0.08, "eta": 1.6},
        {"delta": 0.12, "step": "literal"},
    ],
    ids=str,
)
def test_small_data_gets_exactly_the_papers_method(settings):
    rows, literal = load_iris().data[::3], settings.get("step") == "literal"
    numbers = {name: value for name, value in settings.items() if name != "step"}
    expected, groups = as_in_the_paper(minmax_scale(rows), 3, literal=literal, **numbers)
    result = swarmkit.cluster(rows, 3, swarmkit.optimizer("apc", **settings))
    assert result.model.finest == groups
    assert agreement(expected, result.labels) == 1


@pytest.mark.parametrize("offset", [0, 1e5], ids=["float32", "float64"])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_truncated_kernel_equals_the_whole_sum(offset, weighted):
    rng = np.random.default_rng(0)
    points = rng.uniform(size=(501, 2)) + offset * rng.integers(2, size=(501, 1))
    weights = 10 ** rng.uniform(0, 6 * weighted, 501)
    _, densities = climbing.climb(
        points, weights, 0.03, climbing.StepRule(1.0, False, max_steps=0), threads=1
    )
    intensities = np.exp(-cdist(points, points, "sqeuclidean") / (2 * 0.03**2))
    assert densities == pytest.approx(intensities @ weights / weights.sum(), rel=1e-4)


@pytest.mark.parametrize("features", [1, 2, 8])
@pytest.mark.parametrize("eta", [0.3, 1.0, 2.5])
def test_ants_end_where_plain_steps_would_take_them(features, eta):
    points, delta = np.random.default_rng(0).normal(size=(70, features)), 0.1 * features
    tops, _ = climbing.climb(
        points, np.ones(70), delta, climbing.StepRule(eta, False, 1000), threads=1
    )
    expected = [climb(points, point, delta, eta, literal=False)[0] for point in points]
    assert np.linalg.norm(tops - expected, axis=1).max() < 0.01 * delta


def test_a_tiny_delta_is_average_linkage():
    rows = load_wine().data
    linked = swarmkit.cluster(minmax_scale(rows), 6, "average_linkage")
    assert agreement(linked.labels, swarmkit.cluster(rows, 6, "apc(delta=1e-6)").labels) == 1


def test_a_delta_that_leaves_too_few_groups_is_named_and_the_default_shrinks():
    rows = load_iris().data
    with pytest.raises(ValueError, match="delta = 2 leaves 1 of the k = 3"):
        swarmkit.cluster(rows, 3, "apc(delta=2)")
    few, many = (swarmkit.cluster(rows, k, "apc") for k in (3, 100))
    assert many.k == 100
    assert many.model.delta < few.model.delta


@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize(("count", "features"), [(300, 2), (300, 30), (30_000, 3)])
def test_well_separated_blobs_are_recovered(count, features, k):
    centers = 14 * np.resize([[0, 0, 1, 1], [0, 1, 0, 1]], (features, 4)).T
    rows, classes = make_blobs(count, centers=centers, random_state=0)
    result = swarmkit.cluster(rows, k, "apc(sample=1500)", seed=0)
    assert agreement(classes, result.labels) == 1


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_without_k_one_blob_is_one_cluster(draw):
    rows = getattr(np.random.default_rng(0), draw)(size=(1000, 2))
    assert swarmkit.cluster(rows, optimizer="apc").k == 1


def test_columns_in_other_units_give_the_same_clusters_unless_scaling_is_off():
    rows = load_iris().data
    stretched = rows * [1, 1024, 1, 1] + 1e6
    labels = swarmkit.cluster(rows, 3, "apc").labels
    assert agreement(labels, swarmkit.cluster(stretched, 3, "apc").labels) == 1
    assert agreement(labels, swarmkit.cluster(stretched, 3, "apc(scale=none)").labels) < 0.5
