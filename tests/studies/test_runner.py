import os
import time

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.metrics import rand_score, silhouette_score
from sklearn.metrics.pairwise import cosine_distances

import swarmkit
from swarmkit.studies import Case

IRIS = load_iris()
BOUNDS = [(-2, 3)] * 3


def sphere(x):
    return float(x @ x)


@attrs.frozen
class Fragile(swarmkit.AskTell):
    def ask(self, run):
        return 1 / 0 if run.seed == 1 else run.sample(5)

    def tell(self, run, batch):
        return None


def compare(problems=((sphere, BOUNDS),), optimizers=("abc", "pso"), **options):
    defaults = {"runs": 3, "seed": 0, "max_evaluations": 100, "workers": 1}
    return swarmkit.compare(problems, optimizers, **defaults | options)


def test_each_run_can_be_repeated_alone_from_its_seed():
    study = compare({"iris": Case(swarmkit.ClusteringProblem(IRIS.data, 3), IRIS.target)}, seed=5)
    assert len({run.key for run in study.runs}) == 6
    for run in study.runs:
        alone = swarmkit.cluster(IRIS.data, 3, run.optimizer, seed=run.seed, max_evaluations=100)
        assert (run.value, run.evaluations, run.k) == (alone.value, 100, 3)
        assert run.indices["rand"] == pytest.approx(rand_score(IRIS.target, alone.labels))
        assert run.curve.at("evaluations", np.array([100]))[0] == alone.value


def test_studies_of_different_seeds_share_no_run():
    assert not set(compare(seed=1).seeds) & set(compare(seed=2).seeds)


def test_without_a_limit_the_budgets_are_still_equal():
    study = compare([IRIS.data], ["abc", "pso"], k=3, runs=1, max_evaluations=None)
    assert study.values("evaluations").tolist() == [[[20_000], [20_000]]]


def test_a_budget_in_seconds_stops_each_run_by_the_clock():
    study = compare(max_evaluations=None, max_seconds=0.01, runs=1)
    assert {run.stop_reason for run in study.runs} == {"max_seconds"}


def test_problems_come_as_files_arrays_pairs_and_problems(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        np.savetxt(tmp_path / folder / "x.csv", IRIS.data, delimiter=",")
    files = [tmp_path / "a/x.csv", tmp_path / "b/x.csv"]
    others = ["sample:iris", IRIS.data, (sphere, BOUNDS), swarmkit.FunctionProblem(max, BOUNDS)]
    study = compare(files + others, ["abc"], k=3, runs=1)
    assert study.problems == [*map(str, files), "iris", "problem 4", "sphere", "max"]
    assert len(set(study.values().ravel()[:4])) == 1
    assert np.isfinite(study.values("rand").ravel()).tolist() == [0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    "truth",
    [
        np.ma.masked_array(list("aabbab"), [0, 0, 0, 0, 1, 1]),
        [0, 0, 1, 1, np.nan, np.nan],
        ["None", "None", "b", "b", None, None],
        pd.Series(["a", "a", "b", "b", None, None], dtype="string"),
    ],
    ids=["masked", "NaN", "None", "NA"],
)
def test_rows_of_unknown_class_are_left_out_of_the_indices(truth):
    case = Case(swarmkit.ClusteringProblem([0, 1, 10, 11, 12, 2], 2), truth)
    assert compare([case], ["kmeans"]).values("rand").min() == 1


@pytest.mark.parametrize("form", ["rows", "matrix", "sparse"])
def test_a_study_takes_a_metric_and_scores_by_it(form, tmp_path):
    matrix = cosine_distances(IRIS.data)
    data = {"rows": IRIS.data, "matrix": matrix, "sparse": sparse.csr_array(IRIS.data)}[form]
    options = {"metric": "precomputed" if form == "matrix" else "cosine", "medoids": True}
    indices = "silhouette", "beta", "rand"
    study = compare((data, IRIS.target), "auto", k=3, indices=indices, output=tmp_path, **options)
    alone = swarmkit.cluster(data, 3, seed=0, max_evaluations=100, **options)
    assert study.runs[0].value == pytest.approx(matrix[alone.medoids].min(axis=0).sum())
    assert study.runs[0].indices == {
        "silhouette": pytest.approx(silhouette_score(matrix, alone.labels, metric="precomputed")),
        "rand": pytest.approx(rand_score(IRIS.target, alone.labels)),
    }
    with pytest.raises(ValueError, match="was"):
        compare((data, IRIS.target), "auto", k=3, output=tmp_path)


def test_an_undefined_index_is_nan_and_no_failure():
    study = compare([IRIS.data], ["kmeans"], k=1, runs=1, indices=["silhouette", "s_dbw", "beta"])
    assert np.isnan(list(study.runs[0].indices.values())).tolist() == [True, True, False]
    assert "undefined" not in study.to_markdown()


def test_a_problem_can_have_its_own_recipe():
    case = Case(swarmkit.FunctionProblem(sphere, BOUNDS), recipes={"bees": "abc(colony=6)"})
    assert np.array_equal(
        compare([case], {"bees": "abc"}).values(), compare(optimizers=["abc(colony=6)"]).values()
    )


def test_a_failing_run_is_recorded_and_the_rest_go_on():
    study = compare(optimizers=[Fragile(), "abc"])
    assert [(run.key, run.error) for run in study.failures] == [
        (("sphere", "fragile", 1), "ZeroDivisionError: division by zero")
    ]
    assert np.isfinite(study.values()).sum() == 5


@pytest.mark.slow
def test_processes_give_the_same_runs_and_a_crash_costs_only_its_own():
    @attrs.frozen
    class Crashing(swarmkit.AskTell):  # local, so that it travels by value as a script's would
        def ask(self, run):
            return os._exit(1) if run.seed == 1 and os.getpid() != parent else run.sample(5)

        def tell(self, run, batch):
            return None

    parent, problems = os.getpid(), [(lambda x: x @ x, BOUNDS)]
    here, there = (compare(problems, [Crashing(), "abc"], workers=n) for n in (1, 2))
    assert [(run.seed, run.error[:10]) for run in there.failures] == [(1, "WorkerDied")]
    expected = here.values()
    expected[0, 0, 1] = np.nan
    assert np.array_equal(there.values(), expected, equal_nan=True)


@pytest.mark.slow
def test_a_worker_keeps_its_problem_however_much_memory_that_takes():
    model = []

    def simulate(x):
        if not model:
            model.append(np.ones(45_000_000))
        time.sleep(0.02)
        return x @ x

    study = compare([(simulate, BOUNDS)], ["pso"], runs=10, max_evaluations=20, workers=2)
    assert not study.failures


@pytest.mark.parametrize(
    ("problems", "count"),
    [
        (IRIS.data.tolist(), 1),
        ((IRIS.data, IRIS.target.tolist()), 1),
        ([sphere, BOUNDS], 1),
        ([IRIS.data.tolist()] * 2, 2),
        ((IRIS.data, IRIS.data), 2),
        ((name for name in ["sample:iris", "sample:wine"]), 2),
    ],
    ids=["rows", "labelled", "function", "tables", "arrays", "generator"],
)
def test_one_problem_is_told_from_several(problems, count):
    study = compare(problems, {"pso", "abc"}, k=2, runs=1)
    assert (len(study.problems), study.optimizers, study.failures) == (count, ["abc", "pso"], [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizers": ["abc(colny=4)"]}, "Did you mean 'colony'"),
        ({"optimizers": ["abc", "abc"]}, "'abc' is given 2 times"),
        ({"optimizers": []}, "at least one optimizer"),
        ({"problems": []}, "at least one problem"),
        ({"problems": [sphere]}, "needs its bounds"),
        ({"problems": {"few": [1, 1, 2]}, "k": 3}, "few: k = 3 is more than"),
        ({"runs": 0}, "runs must be at least 1"),
        ({"runs": 10**7}, "runs must be at most"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"max_seconds": 0}, "max_seconds must be above 0"),
        ({"workers": 0}, "workers must be at least 1"),
        ({"indices": ["adjusted_rand"]}, "adjusted_rand suits no problem"),
        ({"indices": ["rnad"]}, "Did you mean 'rand'"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(output=tmp_path / "study", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("given", [lambda pair: pair, lambda pair: [pair]], ids=["alone", "listed"])
def test_rows_may_come_with_their_classes(given):
    pair = np.array([[0.0], [1], [10], [11]]), np.array(["a", "a", "b", "b"])
    study = swarmkit.compare(given(pair), "kmeans", k=2, runs=1, workers=1, progress=False)
    assert study.values("rand").tolist() == [[[1.0]]]


def test_a_pairwise_index_is_taken_on_a_sample_of_large_data(register):
    rows = np.random.default_rng(0).normal(size=(10_001, 2))
    register("rows_seen", swarmkit.Index(lambda data, labels: len(data), pairwise=True))
    study = swarmkit.compare([rows], ["kmeans"], k=2, runs=1, indices=["rows_seen"], workers=1)
    assert study.values("rows_seen").item() == 3_000


def test_a_pairwise_objective_on_large_data_needs_a_limit_as_in_cluster():
    index = swarmkit.Index(lambda data, labels: 0.0, pairwise=True)
    with pytest.raises(ValueError, match="all pairs of the 10,001 rows"):
        swarmkit.compare([np.arange(10_001.0)], ["abc"], k=2, objective=index, runs=1, workers=1)
