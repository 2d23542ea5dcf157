"""Tables as they really are: with categories, gaps, typing errors, and next month's rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

# Count, then the means and deviations of bill length and depth, flipper and mass, of each species
# of the Palmer penguins (Gorman, Williams and Fraser 2014).
SPECIES = [
    (151, [38.8, 18.3, 190, 3700], [2.7, 1.2, 6.5, 460]),
    (68, [48.8, 18.4, 196, 3730], [3.3, 1.1, 7.1, 380]),
    (123, [47.5, 15.0, 217, 5080], [3.1, 1.0, 6.5, 500]),
]


def penguins():
    rng = np.random.default_rng(0)
    size_and_own = [(rng.normal(size=(n, 1)), rng.normal(size=(n, 4))) for n, _, _ in SPECIES]
    groups = [
        mean + (0.7 * size + 0.7 * own) * deviation
        for (_, mean, deviation), (size, own) in zip(SPECIES, size_and_own, strict=True)
    ]
    return pd.DataFrame(np.vstack(groups).round(1), columns=["bill", "depth", "flipper", "mass"])


def customers(shares=(0.5, 0.3, 0.2), seed=0):
    rng = np.random.default_rng(seed)
    group = rng.choice(3, 600, p=shares)
    frame = pd.DataFrame(
        {
            "tenure": rng.normal(np.array([15, 55, 35])[group], 4).round(),
            "bill": rng.normal(np.array([80, 90, 25])[group], 6).round(2),
            "contract": np.where(rng.random(600) < 0.2 + 0.7 * (group == 0), "monthly", "yearly"),
            "churn": np.where(rng.random(600) < 0.1 + 0.5 * (group == 0), "yes", "no"),
            "shoe": rng.normal(40, 3, 600).round(),
        }
    )
    return frame, group


@pytest.fixture
def cluster(run):
    def cluster(frame, options=""):
        frame = pd.DataFrame(frame).add_prefix("x") if isinstance(frame, np.ndarray) else frame
        frame.to_csv("a.csv", index=False)
        return run("cluster", "a.csv", *options.split())

    return cluster


@pytest.mark.parametrize("column", ["mass", "bill"])
@pytest.mark.parametrize("options", ["", "-k 3", "-k 2..6", "-k 3 --scale minmax"])
def test_a_typing_error_is_flagged_and_changes_no_other_row(cluster, column, options):
    frame = penguins()
    clean = cluster(frame.drop(20), f"{options} --json --resamples 0").json
    frame.loc[20, column] *= 10
    typo = cluster(frame, f"{options} --json --resamples 0").json
    assert np.flatnonzero(typo["outliers"]).tolist() == [20]
    assert typo["labels"].pop(20) is not None
    assert (typo["k"], typo["labels"]) == (clean["k"], clean["labels"])


@pytest.mark.parametrize("options", ["", "-k 3"])
@pytest.mark.parametrize("size", [1e5, 1e30, 1e300])
def test_no_size_of_wild_values_changes_the_other_rows(cluster, options, size):
    frame, group = customers()
    frame.loc[:1, "tenure"], frame.loc[2:4, "bill"] = [size, -size], size
    report = cluster(frame, f"{options} --ignore shoe --resamples 0 --json").json
    assert np.flatnonzero(report["outliers"]).tolist() == [0, 1, 2, 3, 4]
    assert report["labels"][5:] == group[5:].tolist()


def test_outliers_are_named_written_and_predicted(cluster, run):
    frame = penguins()
    frame.loc[20, "mass"] = 38_000
    assert "data row 21 (mass 38,000)" in cluster(frame, "-k 3 -o out.csv --save m.json").out
    written = pd.read_csv("out.csv")
    assert list(written.columns[-2:]) == ["outlier", "cluster"]
    assert np.flatnonzero(written.outlier).tolist() == [20]
    again = run("cluster", "out.csv", "--categories", "--json").json
    assert again["left_out"] == {"outlier": "earlier outliers", "cluster": "earlier clusters"}
    Path("new.csv").write_text("bill,depth,flipper,mass\n39,18,190,3700\n39,18,19,3700\n,,,1\n")
    assert run("predict", "m.json", "new.csv", "--json").json["outliers"] == [False, True, None]
    assert "data row 2 (flipper 19)" in run("predict", "m.json", "new.csv", "-o", "b.xlsx").out
    assert pd.read_excel("b.xlsx", engine="openpyxl").outlier.tolist()[:2] == [False, True]


@pytest.mark.parametrize("option", ["--fit-outliers", "--scale none"])
def test_a_wild_row_counts_on_request(cluster, option):
    frame = penguins()
    frame.loc[20, "mass"] *= 10
    assert cluster(frame, f"-k 3 {option} --json").json["sizes"][-1] == 1


def test_a_best_k_at_the_end_of_the_range_is_called_so(cluster):
    rows = make_blobs(700, centers=[(x % 4 * 9, x // 4 * 9) for x in range(14)], random_state=0)[0]
    assert "The best lies at the end of the range" in cluster(rows, "-k 3..9").out
    report = cluster(rows, "-k 13..15 --json").json
    assert (report["k"], report["best_is_at_end"]) == (14, False)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_known_classes_are_scored_by_adjusted_rand(cluster, k):
    frame, group = customers()
    report = cluster(frame.assign(kind=group), f"-k {k} --truth kind --json").json
    expected = adjusted_rand_score(group, report["labels"])
    assert report["metrics"]["adjusted_rand"] == pytest.approx(expected)


def test_a_long_narrow_drawing_keeps_its_proportions(cluster):
    """Six blocks under a line and noise, like the letters of Chameleon's set t5.8k."""
    rng, letter = np.random.default_rng(0), np.arange(3000) % 6
    rows = rng.uniform(0, [94, 80], (3000, 2)) + np.outer(letter, [110, 0])
    line = rng.uniform([0, 38], [650, 42], (100, 2))
    drawing = np.vstack([rows, line, rng.uniform([-10, -10], [660, 90], (400, 2))])
    report = cluster(drawing, "--json --resamples 0").json
    assert adjusted_rand_score(letter, report["labels"][:3000]) > 0.95
    assert cluster(drawing, "--json --resamples 0 --scale standard").json["k"] < 6


def test_one_blob_is_called_one_group_with_a_way_to_cut_it(cluster):
    out = cluster(np.random.default_rng(0).normal(size=(400, 4))).out
    assert "These rows form one group" in out
    assert "-k 2..8 to compare" in out


def test_categories_and_gaps_go_to_a_mixture_as_they_are(cluster, run):
    frame, group = customers()
    frame.loc[::7, "bill"] = frame.loc[::5, "contract"] = None
    report = cluster(frame, "--categories --save m.json --json").json
    assert (report["optimizer"], report["rows_used"]) == ("mixture", 600)
    assert adjusted_rand_score(group, report["labels"]) > 0.95
    assert [row["k"] for row in report["candidates"] if row["verdict"] == "found"] == [3]
    assert run("predict", "m.json", "a.csv", "--json").json["labels"] == report["labels"]
    assert len(set(run("predict", "m.json", "a.csv", "-k", 2, "--json").json["labels"])) == 2
    assert cluster(frame, "--categories -k 3 --optimizer swap --json").json["rows_used"] == 514


def test_a_few_gaps_neither_hide_shapes_nor_lose_rows_that_a_mixture_can_place(cluster):
    rows, ring = make_circles((600, 300), noise=0.04, factor=0.4, random_state=0)
    rows[0, 0] = np.nan
    assert cluster(rows, "--json").json["labels"] == [None, *ring[1:]]
    frame = penguins()
    frame.loc[300, "bill"] = np.nan
    labels = cluster(frame, "--json").json["labels"]
    assert labels[300] == labels[301]


def test_a_mixture_is_suggested_only_where_it_fits_far_better(cluster):
    rng = np.random.default_rng(0)
    along, across = rng.normal(0, 5, 400), rng.normal(0, 0.2, 400) + 2 * (np.arange(400) % 2)
    stripes = np.column_stack([along + across, along - across])
    assert "--optimizer mixture fits" in cluster(stripes, "-k 2").out
    assert "mixture" not in cluster(make_blobs(400, random_state=1)[0], "-k 3").out


def test_clusters_are_described_in_the_files_units_also_by_the_columns_left_out(cluster):
    frame, group = customers()
    out = cluster(frame.assign(bill="$" + frame.bill.astype(str)), "-k 3 --ignore shoe").out
    first, monthly, churn = group == 0, frame.contract == "monthly", frame.churn == "yes"
    assert f"tenure {frame.tenure[first].mean():.1f}, against {frame.tenure.mean():.1f}" in out
    assert f"bill ${frame.bill[group == 2].mean():.1f}, against ${frame.bill.mean():.1f}" in out
    assert f"* contract = monthly: {monthly[first].mean():.0%}, against {monthly.mean():.0%}" in out
    assert f"* churn = yes: {churn[first].mean():.0%}, against {churn.mean():.0%}" in out
    assert "* shoe" not in out


def test_an_ignored_column_that_cannot_be_read_stops_nothing(cluster):
    frame = customers()[0].assign(odd=["1,5", "2.5", "inf"] * 200, empty=None)
    assert cluster(frame, "-k 3 --ignore odd,empty").status == 0


def test_real_clusters_are_stable_and_slices_of_a_ball_are_not(cluster):
    assert min(cluster(customers()[0], "-k 3 --ignore shoe --json").json["stability"]) > 0.95
    ball = np.random.default_rng(0).normal(size=(600, 6))
    assert max(cluster(ball, "-k 4 --json").json["stability"]) < 0.6
    assert "Not to be relied on" in cluster(ball, "-k 4").out


@pytest.mark.parametrize(
    "options",
    [
        "-k 3 --ignore shoe",
        "--categories",
        "-k 3 --optimizer peaks --columns 1,2",
        "-k 3 --optimizer average_linkage --columns 1,2",
    ],
)
def test_a_refit_keeps_the_numbers_when_the_sizes_change_places(cluster, options):
    first = cluster(customers()[0], f"{options} --save m.json --json").json
    frame, group = customers((0.15, 0.25, 0.6), seed=1)
    second = cluster(frame[frame.columns[::-1]], "--init m.json --save m.json --json").json
    assert (second["features"], second["optimizer"]) == (first["features"], first["optimizer"])
    assert np.mean(second["labels"] == group) > 0.98
    assert second["unchanged"] > 0.98


def test_a_refit_weighs_the_rows_as_the_model_did(cluster):
    frame = customers()[0]
    first = cluster(frame, "-k 3 --weights shoe --save m.json --json").json
    assert cluster(frame, "--init m.json --json").json["value"] == pytest.approx(first["value"])
    assert cluster(frame, "--init m.json --ignore bill --json").json["features"] == ["tenure"]


def test_a_refit_can_add_a_cluster_but_not_drop_one(cluster):
    frame, group = customers()
    cluster(frame, "-k 3 --ignore shoe --save m.json")
    grown = pd.concat([frame, frame[group == 2].assign(tenure=lambda rows: rows.tenure + 50)[:80]])
    assert cluster(grown, "--init m.json -k 4 --json").json["labels"] == [*group, *[3] * 80]
    assert "can only add more" in cluster(frame, "--init m.json -k 2").err
