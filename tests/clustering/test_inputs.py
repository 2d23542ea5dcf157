import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import swarmkit

DATA = np.random.default_rng(0).integers(0, 50, (70, 3)).astype(float)


def clustered(data, k=3, **options):
    return swarmkit.cluster(
        data, k, **{"optimizer": "abc", "seed": 0, "max_evaluations": 300, **options}
    )


@pytest.mark.parametrize(
    "form",
    [
        pd.DataFrame,
        lambda data: pd.DataFrame(data).astype("Int64"),
        pl.DataFrame,
        np.ndarray.tolist,
        np.asfortranarray,
        lambda data: data.astype(np.float32),
        lambda data: data.astype(np.uint8),
        lambda data: data.astype(">f8"),
        lambda data: np.broadcast_to(data, data.shape),
        lambda data: np.repeat(data, 2, axis=1)[:, ::2],
    ],
)
def test_every_form_of_a_table_gives_the_same_result(form):
    result, expected = clustered(form(DATA)), clustered(DATA)
    assert np.array_equal(result.labels, expected.labels)
    assert result.value == pytest.approx(expected.value, rel=1e-12)


def test_the_input_is_left_as_it_was():
    data, weights, init = DATA.copy(), np.ones(70), DATA[:3] + 100
    clustered(data, sample_weight=weights, init=init)
    assert data.flags.writeable
    assert np.array_equal(data, DATA)
    assert np.array_equal(init, DATA[:3] + 100)
    assert (weights == 1).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("row", [0, 37, 69])
def test_a_value_that_is_not_finite_is_found_wherever_it_is(bad, row):
    data = DATA.copy()
    data[row, 2] = bad
    with pytest.raises(ValueError, match=f"at row {row}, column 2"):
        clustered(data)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.empty((0, 3)), {}, "no rows"),
        (np.empty((3, 0)), {}, "no columns"),
        (np.zeros((4, 2, 2)), {}, "rows and columns"),
        ([[1, 2], [3]], {}, "table of real numbers"),
        (DATA + 1j, {}, "complex"),
        (np.ma.masked_equal([1, 2, 3, 4], 2), {}, "NaN at row 1"),
        (pd.DataFrame({"x": [1, None, 3], "y": 2}, dtype="Int64"), {}, "NaN at row 1"),
        (pl.DataFrame({"x": [1.0, 2, 3], "day": [1, 5, 9]}).cast({"day": pl.Date}), {}, "'day'"),
        (pl.LazyFrame(DATA), {}, r"X.collect\(\)"),
        ("wine.csv", {}, "files.load"),
        (DATA, {"init": "k-means++"}, "init must be a table of real numbers, not 'k-means"),
        (DATA, {"sample_weight": "age"}, "sample_weight needs"),
        (DATA, {"sample_weights": np.ones(70)}, "Did you mean 'sample_weight'"),
        (DATA, {"optimizer": "abc(colony=10000000000000)"}, "abc needs .* GB of memory"),
        (sparse.csr_array(DATA), {}, "sparse"),
        (DATA * 1e200, {}, "too large to square"),
        (DATA * 1e-200, {}, "too little to square"),
        (DATA, {"k": 0}, "k must be at least 1"),
        (DATA, {"k": 2.5}, "k must be a whole number"),
        (DATA, {"k": 10**12}, "more than the 70 distinct rows"),
        ([2, 2, 2, 9, 9, 9], {}, "k = 3 is more than the 2 distinct rows"),
        ([0.0, -0.0, 1.0], {}, "2 distinct rows"),
        ([1, 2, 3], {"sample_weight": [1, 0, 1]}, "2 distinct rows in the data with a weight"),
        ([1, 2, 3], {"sample_weight": [1, -1, 1]}, "row 1 has -1"),
        ([1, 2, 3], {"sample_weight": [1, 1]}, "each of 3 rows"),
        (DATA, {"init": DATA[:2]}, "init must be 3 centres of 3 features"),
        (DATA, {"objective": "see"}, "Did you mean 'sse'"),
        (DATA, {"objective": "minkowski(r=0.5)"}, "r must be at least 1"),
        (DATA, {"k": None}, "abc needs k"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        clustered(data, **options)


def test_predict_labels_the_fitted_rows_as_the_result_does():
    result = clustered(DATA, objective="minkowski(r=1, p=1)")
    assert np.array_equal(result.predict(DATA), result.labels)
    with pytest.raises(ValueError, match="2 features, but the clusters have 3"):
        result.predict(DATA[:, :2])


@pytest.mark.parametrize("library", [pd, pl])
def test_predict_matches_a_frames_columns_by_name(library):
    frame = library.DataFrame(dict(zip("abc", DATA.T, strict=True)))
    result = clustered(frame)
    assert np.array_equal(result.predict(frame[["c", "a", "b"]]), result.labels)


def test_predict_refuses_a_frame_that_has_only_some_of_the_columns():
    result = clustered(pd.DataFrame(DATA, columns=list("abc")))
    assert np.array_equal(result.predict(pd.DataFrame(DATA)), result.labels)
    with pytest.raises(ValueError, match="but the clusters have"):
        result.predict(pd.DataFrame(DATA, columns=list("bcd")))


def test_a_problem_says_how_to_turn_a_name_into_its_criterion():
    with pytest.raises(TypeError, match=r"swarmkit\.objective makes one"):
        swarmkit.ClusteringProblem(DATA, 3, "distance")


def test_starting_centres_in_a_frame_go_by_name():
    frame = pd.DataFrame(DATA, columns=list("abc"))
    problem = swarmkit.ClusteringProblem(frame, init=frame[list("cab")].head(3))
    assert np.array_equal(problem.start.x, DATA[:3].ravel())


def test_an_arrow_table_keeps_its_names():
    table = pytest.importorskip("pyarrow").table(dict(zip("abc", DATA.T, strict=True)))
    assert clustered(table).feature_names == list("abc")
