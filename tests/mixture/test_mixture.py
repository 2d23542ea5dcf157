import pickle

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.mixture import GaussianMixture

import swarmkit
from swarmkit.core import codec
from swarmkit_mixture.em import EM
from swarmkit_mixture.encoding import Encoding
from swarmkit_mixture.forms import FORMS

SKLEARN_FORMS = {"diagonal": "diag", "shared": "tied", "full": "full"}


@pytest.mark.parametrize("form", SKLEARN_FORMS)
def test_without_priors_it_has_the_probabilities_of_scikit_learns_best(form):
    rows, _ = make_blobs(600, 3, centers=3, cluster_std=[1, 2, 3], random_state=3)
    result = swarmkit.cluster(rows, 3, f"mixture(covariance={form}, robust=False)", seed=0)
    peer = GaussianMixture(3, covariance_type=SKLEARN_FORMS[form], tol=1e-6, random_state=0)
    expected = peer.fit(rows).predict_proba(rows)
    order = (result.probabilities.T @ expected).argmax(axis=1)
    assert abs(result.probabilities - expected[:, order]).mean() < 0.003
    assert np.array_equal(result.probabilities.argmax(axis=1), result.labels)


@pytest.mark.parametrize("form", FORMS)
def test_with_gaps_each_step_raises_the_exact_likelihood_of_what_was_observed(form):
    rng = np.random.default_rng(0)
    rows = make_blobs(60, 4, centers=2, cluster_std=4, random_state=0)[0] @ rng.normal(size=(4, 4))
    rows[:, 1:][rng.random((60, 3)) < 0.3] = np.nan
    encoding = Encoding.fit(rows, np.ones(60), (), robust=False)
    encoded = encoding.apply(rows)
    em = EM(encoded, np.ones(60), encoding, FORMS[form], prior_row=0)
    shares, mixture, likelihoods = rng.dirichlet([1, 1], 60).T[None] / 60, None, []
    for _ in range(30):
        sizes, mixture = shares.sum(axis=2)[0], em.maximize(shares, mixture)
        shares, (likelihood,) = em.expect(mixture)
        likelihoods.append(likelihood)
    precisions = mixture.gaussians.precisions[0]
    precisions = precisions[..., None] * np.eye(4) if form == "diagonal" else precisions
    covariances = np.broadcast_to(np.linalg.inv(precisions), (2, 4, 4))
    means = (covariances @ mixture.gaussians.linear[0, ..., None])[..., 0]

    def log_density(x):
        seen = ~np.isnan(x)
        parts = (
            size * multivariate_normal(mean[seen], covariance[seen][:, seen]).pdf(x[seen])
            for size, mean, covariance in zip(sizes, means, covariances, strict=True)
        )
        return np.log(sum(parts)) + seen.sum() / 2 * np.log(2 * np.pi)

    assert likelihood == pytest.approx(np.mean(list(map(log_density, encoded.numbers.T))), abs=5e-3)
    assert np.diff(likelihoods).min() > -1e-9


def test_with_gaps_the_covariance_is_that_of_the_whole_rows():
    rng = np.random.default_rng(0)
    rows = rng.multivariate_normal(np.zeros(3), 0.2 * np.eye(3) + 0.8, 4000)
    rows[:, 1:][(rows[:, :1] > 0) & (rng.random((4000, 2)) < 0.6)] = np.nan
    model = swarmkit.cluster(rows, 1, "mixture(covariance=full, robust=False)", seed=0).model
    scales = model.sample.encoding.transform.scales
    covariance = np.linalg.inv(model.fitted.mixture.gaussians.precisions[0, 0]) * scales * scales.T
    assert covariance == pytest.approx(0.2 * np.eye(3) + 0.8, abs=0.07)


@pytest.mark.parametrize(("load", "least"), [(load_iris, 0.88), (load_wine, 0.88)])
def test_told_k_it_finds_the_classes_whatever_the_units(load, least):
    rows, classes = load(return_X_y=True)
    labels = swarmkit.cluster(rows, 3, "mixture", seed=0).labels
    assert agreement(classes, labels) > least
    units = 2.0 ** np.arange(rows.shape[1])
    assert np.array_equal(labels, swarmkit.cluster(rows * units, 3, "mixture", seed=0).labels)


def test_swaps_find_every_one_of_many_components():
    centers = 10 * np.indices((5, 4)).reshape(2, -1).T
    rows, classes = make_blobs(1000, centers=centers, random_state=0)
    found = (swarmkit.cluster(rows, 20, "mixture", seed=seed).labels for seed in range(3))
    assert min(agreement(classes, labels) for labels in found) > 0.99


@pytest.mark.parametrize("k", [1, 4, 12])
def test_it_finds_k(k):
    rows, classes = make_blobs(3000, 8, centers=k, random_state=k)
    assert agreement(classes, swarmkit.cluster(rows, optimizer="mixture", seed=0).labels) > 0.99


def test_a_weight_counts_as_copies_and_no_weight_as_absence():
    rows, _ = load_iris(return_X_y=True)
    weights = np.random.default_rng(0).integers(0, 4, len(rows))
    weighted = swarmkit.cluster(rows, 2, "mixture", sample_weight=weights, seed=0)
    copied = swarmkit.cluster(rows.repeat(weights, axis=0), 2, "mixture", seed=0)
    assert weighted.probabilities.repeat(weights, 0) == pytest.approx(
        copied.probabilities, abs=1e-3
    )


def test_uneven_fractional_weights_are_not_taken_for_a_large_sample():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(300, 4)), 1e4 * rng.lognormal(0, 1.5, 300)
    assert swarmkit.cluster(rows, optimizer="mixture", sample_weight=weights, seed=0).k == 1


@pytest.mark.parametrize("k", [1, 2, 30, 60])
def test_every_cluster_has_a_row_and_predict_agrees(k):
    rows = np.random.default_rng(0).normal(size=(60, 2)).repeat(2, axis=0)
    result = swarmkit.cluster(rows, k, "mixture", seed=0)
    assert set(result.labels) == set(range(k))
    assert np.array_equal(result.predict(rows), result.labels)
    assert result.probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("store", [pickle.loads, codec.decode])
def test_a_stored_model_predicts_at_any_k(store):
    rows, _ = make_blobs(300, 3, centers=3, random_state=1)
    model = swarmkit.cluster(rows, optimizer="mixture", seed=0).model
    write = pickle.dumps if store is pickle.loads else codec.encode
    stored = store(write(model.without_rows()))
    for k in 1, 3, 4, 12:
        assert np.array_equal(stored.predict(rows, k), model.cut(k))
        assert len(set(model.cut(k))) == len(stored.at(k).sizes) == k
    assert [row.k for row in stored.candidates() if row.evidence > 0] == [2, 3]
    with pytest.raises(ValueError, match="from 1 to 300, not 301"):
        model.cut(301)


def test_columns_that_are_constant_but_for_gaps_are_one_cluster():
    rows = np.ones((300, 2))
    rows[::10, 1] = np.nan
    assert swarmkit.cluster(rows, seed=0).k == 1


def test_a_sample_of_equal_rows_still_fills_k():
    rows = np.zeros((50_000, 2))
    rows[7] = 1
    assert np.bincount(swarmkit.cluster(rows, 2, "mixture", seed=0).labels).min() == 1
