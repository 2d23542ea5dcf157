import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_wine, make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.preprocessing import scale

import swarmkit

both = pytest.mark.parametrize("method", ["peaks", "apc"])


@pytest.fixture
def rows():
    return make_blobs(400, centers=[[0, 0], [10, 0], [0, 12], [30, 30]], random_state=0)[0]


@both
def test_a_cut_equals_a_run_with_that_k_and_refines_the_cut_before(rows, method):
    model = swarmkit.cluster(rows, optimizer=method).model
    for k in range(2, 9):
        labels = model.cut(k)
        assert np.array_equal(labels, swarmkit.cluster(rows, k, method).labels)
        assert len(set(labels)) == len(set(zip(labels, model.cut(k - 1), strict=True))) == k


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    arrays(float, st.tuples(st.integers(1, 70), st.integers(1, 6)), elements=st.integers(-9, 9)),
    st.sampled_from(["peaks", "apc"]),
    st.floats(0, 1),
)
def test_every_k_up_to_the_distinct_rows_is_met_and_equal_rows_stay_together(rows, method, share):
    distinct, copies = np.unique(rows, axis=0, return_inverse=True)
    k = 1 + round(share * (len(distinct) - 1))
    labels = swarmkit.cluster(rows, k, method).labels
    assert set(labels) == set(range(k))
    assert len(set(zip(labels, copies.ravel(), strict=True))) == len(distinct)


@both
def test_the_candidates_explain_the_choice(rows, method):
    result = swarmkit.cluster(rows, optimizer=method)
    table = {row.k: row for row in result.model.candidates()}
    assert result.k == 4
    assert list(table) == [1, 2, 3, 4, 5, 6, 7]
    assert [k for k, row in table.items() if row.verdict == "found"] == [4]
    assert [k for k, row in table.items() if row.evidence > 0] == [2, 3, 4]
    assert table[2].parts == pytest.approx((0.75, 0.25))


def test_a_narrow_decision_is_called_close_and_a_given_k_is_marked():
    result = swarmkit.cluster(scale(load_wine().data), 9, "peaks")
    verdicts = {row.k: row.verdict for row in result.model.candidates() if row.verdict}
    assert (verdicts[2], verdicts[3], verdicts[9]) == ("close", "found", "given")


@pytest.mark.parametrize("recipe", ["peaks", "peaks(sample=1500)"])
@pytest.mark.parametrize("noise_features", [0, 6])
def test_new_rows_follow_the_density_and_not_the_nearest_mean(recipe, noise_features):
    rings, classes = make_circles(4000, noise=0.04, factor=0.4, random_state=0)
    noise = np.random.default_rng(0).normal(0, 0.01, (4000, noise_features))
    rings = np.hstack([rings, noise])
    result = swarmkit.cluster(rings[:3000], 2, recipe, seed=0)
    labels = np.append(result.labels, result.predict(rings[3000:]))
    assert agreement(classes, labels) > 0.98


@pytest.mark.parametrize("recipe", ["peaks", "apc", "peaks(sample=90)", "apc(sample=90)"])
def test_predict_gives_the_clustered_rows_their_labels_at_any_k(rows, recipe):
    result = swarmkit.cluster(rows, optimizer=recipe, seed=0)
    assert np.array_equal(result.predict(rows), result.labels)
    assert np.array_equal(result.model.predict(rows[::7], k=6), result.model.cut(6)[::7])


def test_bad_requests_name_their_cause(rows):
    model = swarmkit.cluster(rows, optimizer="peaks").model
    with pytest.raises(ValueError, match="from 1 to 400, not 401"):
        model.cut(401)
    with pytest.raises(TypeError, match="whole number"):
        model.cut(2.5)
    with pytest.raises(ValueError, match="2 features"):
        model.predict([[1, 2, 3]])
    with pytest.raises(ValueError, match="finite"):
        model.predict([[1, np.nan]])


def test_the_plot_and_the_notebook_view_show_why(rows):
    result = swarmkit.cluster(rows)
    assert "Why k = 4" in [axes.get_title("left") for axes in result.plot().axes]
    assert "<td>found</td>" in result._repr_html_()
