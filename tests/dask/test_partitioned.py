import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons

import swarmkit
from swarmkit.partitioned import sampling

pytestmark = pytest.mark.slow

ROWS = make_blobs(200_000, 4, centers=12, cluster_std=2.0, shuffle=False, random_state=0)[0]


@pytest.fixture(autouse=True)
def _in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def test_a_cluster_gets_within_half_a_percent_of_the_in_memory_sse(client):
    data = da.from_array(ROWS[::2], chunks=(9_000, 4))
    here = swarmkit.cluster(data, 12, seed=0)
    with dask.config.set(scheduler=client):
        there = swarmkit.cluster(data, 12, seed=0)
        assert np.array_equal(there.labels.compute(), here.labels.compute(scheduler="synchronous"))
    assert there.value == here.value <= 1.005 * swarmkit.cluster(ROWS[::2], 12, seed=0).value


@pytest.mark.parametrize("chunks", [(7_000, 4), (50_000, 1), ((199_000, 0, 1_000), 4)])
def test_labels_sizes_and_value_are_exact_for_any_chunks(chunks):
    result = swarmkit.cluster(da.from_array(ROWS, chunks=chunks), 12, seed=0)
    distances = cdist(ROWS, result.centers, "sqeuclidean")
    assert isinstance(result.labels, da.Array)
    assert np.array_equal(result.labels.compute(), distances.argmin(axis=1))
    assert np.array_equal(result.sizes, np.bincount(distances.argmin(axis=1)))
    assert result.value == pytest.approx(distances.min(axis=1).sum(), rel=1e-10)
    assert result.value <= 1.001 * swarmkit.cluster(ROWS, 12, seed=0).value


def test_no_step_holds_more_than_a_few_samples(monkeypatch):
    held, shrunk = [], sampling.Sampler._shrunk

    def watched(self, summary, *arguments):
        held.append(len(summary.rows))
        return shrunk(self, summary, *arguments)

    monkeypatch.setattr(sampling, "_ROWS", 2_000)
    monkeypatch.setattr(sampling.Sampler, "_shrunk", watched)
    result = swarmkit.cluster(da.from_array(ROWS, chunks=(1_000, 4)), 3, seed=0)
    assert max(held) < 8 * 2_100
    assert len(result.on_sample.labels) < 2_100


def test_a_tiny_far_group_is_not_lost_in_the_sample():
    rows = np.vstack([ROWS[:100_000], np.full((2, 4), 1e4), ROWS[100_000:]])
    assert 2 in swarmkit.cluster(da.from_array(rows, chunks=(20_000, 4)), 13, seed=0).sizes


def test_a_filtered_frame_with_weights_matches_the_same_rows_in_memory():
    frame = pd.DataFrame(ROWS, columns=list("abcd")).assign(row=np.arange(len(ROWS)))
    frame["weight"] = frame.row % 3 * (frame.row < 180_000)
    lazy, kept = dd.from_pandas(frame, npartitions=10), frame[frame.row >= 50_000]
    lazy = lazy[lazy.row >= 50_000]
    result = swarmkit.cluster(lazy[list("abcd")], 9, sample_weight=lazy.weight, seed=0)
    distances = cdist(kept[list("abcd")], result.centers, "sqeuclidean")
    assert (result.feature_names, result.labels.shape) == (list("abcd"), (150_000,))
    assert result.value == pytest.approx(distances.min(axis=1) @ kept.weight)
    in_memory = swarmkit.cluster(kept[list("abcd")], 9, sample_weight=kept.weight, seed=0)
    assert result.value <= 1.001 * in_memory.value
    assert np.array_equal(result.predict(lazy[list("abcd")]).compute(), distances.argmin(axis=1))


def test_without_k_the_shapes_are_found_and_all_rows_labelled():
    rows, truth = make_moons(80_000, noise=0.05, shuffle=False, random_state=0)
    result = swarmkit.cluster(da.from_array(rows, chunks=(30_000, 2)), seed=0)
    labels = result.labels.compute()
    assert swarmkit.metrics.rand(truth, labels) > 0.999
    assert result.centers == pytest.approx(np.array([rows[labels == j].mean(0) for j in (0, 1)]))


def test_another_additive_objective_is_summed_over_all_rows():
    data = da.from_array(ROWS[::4].astype(np.float32), chunks=(20_000, 4))
    result = swarmkit.cluster(data, 3, "kmeans", objective="distance", seed=0)
    assert result.value == pytest.approx(cdist(data.compute(), result.centers).min(axis=1).sum())


def test_a_result_shows_itself_without_reading_the_data():
    reads = []
    data = da.from_array(ROWS[::100], chunks=(500, 4))
    data = data.map_blocks(lambda block: (reads.append(1), block)[1], meta=ROWS[:0])
    result = swarmkit.cluster(data, 3, seed=0)
    assert len(reads) == 4 * (1 + result.passes)
    assert "2,000 rows" in result._repr_html_()
    assert result.plot().axes
    assert "passes" in repr(result)
    assert len(reads) == 4 * (1 + result.passes)


def test_a_checkpoint_resumes_the_search_on_the_same_sample(tmp_path):
    data, options = da.from_array(ROWS, chunks=(50_000, 4)), {"max_evaluations": 200}
    saved = options | {"checkpoint": tmp_path / "run"}
    seed = swarmkit.cluster(data, 3, "abc", callback=lambda _: True, **saved).seed
    unbroken = swarmkit.cluster(data, 3, "abc", seed=seed, **options)
    assert np.array_equal(swarmkit.cluster(data, 3, "abc", **saved).centers, unbroken.centers)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (da.from_array(np.array([1, 2, 3, np.nan]), 2), {}, "in partition 1, X has NaN at row 1"),
        (dd.from_pandas(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})), {}, "columns 'b'"),
        (da.zeros((0, 2)), {}, "no rows"),
        (da.zeros((4, 2, 2)), {}, "rows and columns"),
        (da.ones((9, 2), chunks=3), {}, "1 distinct row"),
        (da.arange(9), {"sample_weight": [1, 2]}, "each of 9 rows"),
        (da.arange(9), {"sample_weight": -np.ones(9)}, "not negative"),
        (da.arange(9), {"min_size": 2}, "min_size cannot be honoured"),
        (da.arange(9), {"objective": "silhouette"}, "adds up over rows"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input_is_refused_with_its_cause(data, options, message):
    with pytest.raises(ValueError, match=message):
        swarmkit.cluster(data, 2, **options)


def test_ctrl_c_gives_labels_for_all_rows_and_not_the_samples_value():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(swarmkit.Interrupted) as caught:
        swarmkit.cluster(da.from_array(ROWS, chunks=(50_000, 4)), 12, callback=interrupt)
    best = caught.value.result
    assert np.array_equal(best.labels.compute(), best.predict(ROWS))
    assert (best.stop_reason, np.isnan(best.value)) == ("interrupted", True)


@pytest.mark.parametrize("least", [0, 450], ids=["whole", "filtered"])
def test_some_columns_of_many_parquet_files_take_weights_and_get_their_labels_back(least, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).random((1200, 9)), columns=list("abcdefghw"))
    frame["number"] = frame.index
    for file in range(12):
        frame[100 * file : 100 * (file + 1)].to_parquet(tmp_path / f"{file:02}.parquet")
    table = dd.read_parquet(tmp_path)
    table = table[table.number >= least] if least else table
    result = swarmkit.cluster(table[["a", "b"]], 3, sample_weight=table.w, seed=0)
    labelled = table.assign(ours=result.labels, again=result.predict(table[["a", "b"]])).compute()
    distances = cdist(frame[["a", "b"]][least:], result.centers, "sqeuclidean")
    assert labelled.ours.tolist() == labelled.again.tolist() == distances.argmin(axis=1).tolist()
    assert result.value == pytest.approx(frame.w[least:] @ distances.min(axis=1))
