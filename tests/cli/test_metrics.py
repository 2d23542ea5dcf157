import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import haversine_distances

import swarmkit

TOWN = np.repeat(np.arange(5), 60)


def towns(first_longitude=8.0):
    """Five towns from west to east, 20 km apart and each 2 km wide."""
    rng = np.random.default_rng(0)
    longitudes = first_longitude + 0.28 * TOWN + rng.normal(0, 0.028, len(TOWN))
    return pd.DataFrame(
        {
            "lon": (longitudes + 180) % 360 - 180,
            "lat": rng.normal(50, 0.018, len(TOWN)),
            "demand": rng.integers(1, 10, len(TOWN)),
        }
    ).round(5)


@pytest.mark.parametrize("first_longitude", [8.0, 179.44])
@pytest.mark.parametrize(
    "options", [[], ["-k", 5], ["-k", 5, "--medoids"], ["-k", 5, "--optimizer", "swap"]], ids=str
)
def test_latitude_and_longitude_give_the_towns_and_a_model(run, first_longitude, options):
    towns(first_longitude)[["lon", "lat"]].to_csv("t.csv", index=False)
    found = run("cluster", "t.csv", "--json", "--save", "m.json", *options).json
    assert found["metric"] == ("euclidean" if "swap" in options else "haversine")
    assert adjusted_rand_score(TOWN, found["labels"]) == 1
    assert run("predict", "m.json", "t.csv", "--json").json["labels"] == found["labels"]


def test_places_beside_other_columns_keep_their_proportions(run):
    frame = towns(179.44)
    frame.to_csv("t.csv", index=False)
    scaled = swarmkit.files.load("t.csv", scale="standard").X
    kilometres = haversine_distances(np.radians(frame[["lat", "lon"]]))
    ratios = cdist(scaled[:, :2], scaled[:, :2])[0, 1:] / kilometres[0, 1:]
    assert ratios == pytest.approx(ratios.mean(), rel=0.01)


def test_depots_keep_to_capacities_and_fixed_rows(run):
    (frame := towns()).to_csv("t.csv", index=False)
    options = "-k", 3, "--weights", "demand", "--medoids", "--capacity", "300,700,700"
    found = run("cluster", "t.csv", *options, "--fixed", "7", "--json").json
    labels, medoids = np.array(found["labels"]), np.array(found["medoids"]) - 1
    assert medoids[0] == 6
    assert (np.bincount(labels, frame.demand) <= [300, 700, 700]).all()
    assert found["weights"] == np.bincount(labels, frame.demand).tolist()
    km = 6371.0088 * haversine_distances(np.radians(frame[["lat", "lon"]]))
    assert found["value"] == pytest.approx(km[np.arange(300), medoids[labels]] @ frame.demand)
    frame.assign(shop=[f"shop-{at + 1}" for at in range(300)]).to_csv("t.csv", index=False)
    out = run("cluster", "t.csv", *options, "--fixed", "7", "--plot", "map.png").out
    assert " km × demand after" in out
    assert "Without -k" not in out
    (first,) = [line.split() for line in out.splitlines() if "shop-7" in line]
    own = km[labels == 0, 6]
    expected = np.average(own, weights=frame.demand[labels == 0]), own.max()
    assert list(map(float, first[4:6])) == pytest.approx(expected, abs=0.06)


def test_an_objective_that_is_named_is_the_one_that_is_minimised(run, shop):
    options = "cluster", shop, "-k", 3, "--scale", "none", "--json"
    found = run(*options, "--medoids", "--objective", "sse").json
    rows = pd.read_csv(shop)[["age", "income"]].dropna()
    squares = cdist(rows, found["centers"], "sqeuclidean").min(axis=1)
    assert (found["objective"], found["value"]) == ("sse", pytest.approx(squares.sum()))
    assert "distance of its own" in run(*options, "--metric", "cosine", "--objective", "sse").err
    run(*options, "--objective", "distance", "--optimizer", "pso", "--save", "m.json")
    again = run(*options, "--init", "m.json", "--objective", "sse", "--optimizer", "auto").json
    assert (again["objective"], again["optimizer"]) == ("sse", "swap")


@pytest.mark.parametrize(
    "options", ["--metric haversine", "--metric gower", "--metric cosine", "--medoids"]
)
def test_a_study_has_the_problem_that_cluster_has(run, options):
    towns().assign(kind=list("abc") * 100).to_csv("t.csv", index=False)
    shared = "t.csv", "-k", 5, "--max-evaluations", 500, "--index", "silhouette", *options.split()
    alone = run("cluster", *shared, "--optimizer", "sa", "--json").json
    ran = run("compare", *shared, "--optimizer", "SA=sa", "--runs=1", "--workers=1", "-o", "out")
    assert ran.status == 0
    (row,) = pd.read_csv("out/runs.csv").itertuples()
    assert (row.optimizer, row.value) == ("SA", pytest.approx(alone["value"]))
    assert row.silhouette == pytest.approx(alone["metrics"]["silhouette"])


def test_fixed_centres_come_from_a_table_in_the_files_units(run, shop):
    pd.DataFrame({"income": [50_000], "age": [30]}).to_csv("centres.csv", index=False)
    found = run("cluster", shop, "-k", 3, "--fixed", "centres.csv", "--json").json
    assert found["centers"][0] == pytest.approx([30, 50_000])


def test_a_map_has_north_up():
    places = towns()[["lat", "lon"]]
    axes = swarmkit.cluster(places, 5, metric="haversine", seed=0).plot(places).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("lon", "lat")
    assert axes.get_aspect() == pytest.approx(1 / np.cos(np.radians(50)), rel=0.01)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_matrix_of_distances_is_asked_about_and_then_clustered(run, labelled):
    points = np.random.default_rng(0).normal(size=(30, 2)) + 10 * (np.arange(30)[:, None] // 10)
    names, matrix = [f"town {at}" for at in range(30)], cdist(points, points).round(3)
    pd.DataFrame(matrix, names, names).to_csv("d.csv", index=labelled, header=labelled)
    assert "--metric precomputed" in run("cluster", "d.csv", "-k", 3).err
    found = run("cluster", "d.csv", "-k", "2..4", "--metric", "precomputed", "--json").json
    assert adjusted_rand_score(np.arange(30) // 10, found["labels"]) == 1
    expected = silhouette_score(matrix, found["labels"], metric="precomputed")
    assert found["metrics"] == {"silhouette": pytest.approx(expected)}
    assert run("cluster", "d.csv", "--metric", "precomputed", "--plot", "d.png").status == 0
    assert run("cluster", "d.csv", "-k", 3, "--metric", "euclidean").status == 0


@pytest.mark.parametrize("metric", ["cosine", "gower", "cityblock", "mahalanobis"])
def test_a_model_labels_some_rows_as_it_did_all(run, shop, metric):
    found = run("cluster", shop, "-k", 3, "--metric", metric, "--save", "m.json", "--json").json
    lines = shop.read_text().splitlines()
    shop.write_text("\n".join([lines[0], *lines[-25:]]))
    assert run("predict", "m.json", shop, "--json").json["labels"] == found["labels"][-25:]
    assert run("cluster", shop, "--init", "m.json", "--json").json["metric"] == metric
    assert (found["labels"][-1] is not None) == (metric == "gower")  # the row with a gap


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--metric", "cosin"], "Did you mean 'cosine'"),
        (["--metric", "cosine", "--index", "beta"], "These fit: silhouette"),
        (["--metric", "precomputed"], "must be square"),
        (["--metric", "precomputed", "--save", "m.json"], "no columns by which to label"),
        (["--metric", "haversine", "--scale", "standard"], "no --scale"),
        (["--capacity", "10"], "weigh 60 in all, but the capacities of the 3 clusters add up to"),
        (["--capacity", "50,000"], "write 50000"),
        (["--fixed", "61"], "row 61 was left out"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(run, shop, options, complaint):
    ran = run("cluster", shop, "-k", 3, *options)
    assert ran.status
    assert complaint in " ".join(ran.err.split())
