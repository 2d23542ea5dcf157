import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score as agreement

import swarmkit
from swarmkit.sklearn import SwarmClustering

CLASSES = np.arange(600) % 3


@pytest.fixture
def frame():
    """The number tells one group from the other two, and only the categories part those."""
    rng = np.random.default_rng(0)

    def noisy(levels):
        drawn = np.where(rng.random(600) < 0.04, rng.integers(3, size=600), CLASSES)
        return np.array(levels)[drawn]

    return pd.DataFrame(
        {
            "spend": rng.normal(500 * (CLASSES == 0), 50),
            "age": rng.normal(40, 10, 600),
            "plan": noisy(["basic", "plus", "family"]),
            "town": pd.Categorical(noisy([7, 3, 5])),
            "paper": noisy([True, True, False]),
            "region": rng.choice(list("NESW"), 600),
        }
    )


@pytest.mark.parametrize("k", [3, None])
def test_text_boolean_and_category_columns_are_categories(frame, k):
    result = swarmkit.cluster(frame, k, seed=0)
    assert result.probabilities.shape == (600, 3)
    assert agreement(CLASSES, result.labels) > 0.97
    assert result.feature_names[:3] == ["spend", "age", "plan=basic"]
    assert result.centers.shape == (3, 2 + 3 + 3 + 1 + 4)


def test_a_polars_frame_gives_the_same(frame):
    other = pl.DataFrame(frame.astype({"town": str}).to_dict("list")).cast({"town": pl.Categorical})
    labels = swarmkit.cluster(frame, 3, seed=0).labels
    assert np.array_equal(swarmkit.cluster(other, 3, seed=0).labels, labels)


def test_gaps_in_any_column_are_allowed_and_centres_are_means_of_what_is_there(frame):
    frame = frame.astype({"paper": "boolean"}).mask(np.random.default_rng(1).random((600, 6)) < 0.1)
    result = swarmkit.cluster(frame, seed=0)
    assert agreement(CLASSES, result.labels) > 0.9
    assert result.centers[:, 0] == pytest.approx(frame.spend.groupby(result.labels).mean())
    assert np.array_equal(result.predict(frame), result.labels)


def test_new_rows_may_have_other_columns_in_any_order_and_unseen_levels(frame):
    result = swarmkit.cluster(frame, 3, seed=0)
    new = frame[frame.columns[::-1]].assign(region="Mars", note="x")
    assert np.mean(result.predict(new) == result.labels) > 0.99
    assert result.predict_probabilities(new[:1]).shape == (1, 3)
    with pytest.raises(ValueError, match="no column 'plan'"):
        result.predict(frame.drop(columns="plan"))


def test_identifiers_are_left_out_with_a_warning(frame):
    with pytest.warns(UserWarning, match="left out .* 'name'"):
        result = swarmkit.cluster(frame.assign(name=[f"c{n}" for n in range(600)]), seed=0)
    assert result.k == 3


@pytest.mark.parametrize("method", ["swap", "abc", "sa", "peaks", "chain(mixture, swap)"])
def test_other_methods_take_indicators_but_no_gaps(frame, method):
    assert swarmkit.cluster(frame, 3, method, max_evaluations=50, seed=0).k == 3
    frame.loc[5, "age"] = np.nan
    with pytest.raises(ValueError, match=r"NaN at row 5, column 1 .* mixture"):
        swarmkit.cluster(frame, 3, method, max_evaluations=50)


def test_the_estimator_takes_categories_and_gaps(frame):
    frame.loc[5, "age"] = np.nan
    estimator = SwarmClustering(3, optimizer="mixture", random_state=0).fit(frame)
    assert agreement(CLASSES, estimator.labels_) > 0.97
    assert np.array_equal(estimator.predict(frame), estimator.labels_)
    assert np.array_equal(estimator.predict_proba(frame).argmax(axis=1), estimator.labels_)
