import csv

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import make_blobs

from swarmkit.cli import main
from swarmkit.studies.reproduction import experiments, sources


def reproduce(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["reproduce", "--workers", "1", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_the_bundled_sets_give_every_table_and_figure(capsys, tmp_path):
    status, out, err = reproduce(capsys, "--runs", 1, "--output", tmp_path)
    assert status == 0, err
    assert "wbc" in err
    assert out.count("0.626166 #") == 2  # ours and the paper's

    second = {(r["method"], r["measure"]): r for r in rows_of(tmp_path / "ghosh-table-2.csv")}
    assert len(second) == 4 * 5
    for measure in "rand", "jaccard", "beta":
        row = second["average-linkage", measure]
        assert float(row["mean"]) == pytest.approx(float(row["published_mean"]), abs=1e-6)
    for rank in "rank", "published_rank":
        assert second["atta-c", "rand"][rank] == "1.0"
        assert second["atta-c", "seconds"][rank] != "1.0"

    comparison = rows_of(tmp_path / "zhang-comparison.csv")
    assert {"ABC", "GA", "SA", "TS", "ACO", "K-NM-PSO"} <= {row["method"] for row in comparison}
    iris = [float(row["mean"]) for row in comparison if row["dataset"] == "iris"]
    assert np.median(iris) == pytest.approx(78.85144, rel=1e-4)
    for number in 2, 3:
        with Image.open(tmp_path / f"ghosh-figure-{number}.png") as image:
            assert image.width > image.height


def test_a_folder_gives_its_sets_and_atta_c_is_not_told_k(capsys, tmp_path):
    X, blob = make_blobs(120, centers=20 * np.eye(4), random_state=0)
    table = np.column_stack((X, blob // 2))
    np.savetxt(tmp_path / "sonar.csv", table, "%g", ",", header="a,b,c,d,class", comments="")
    status, _, err = reproduce(capsys, "--data-dir", tmp_path, "--runs", 2, "-o", tmp_path / "out")
    assert status == 0, err
    (row,) = rows_of(tmp_path / "out" / "ghosh-table-3.csv")
    assert (row["dataset"], row["classes"], row["clusters"]) == ("sonar", "2", "4.0")
    assert row["published_clusters"] == "2.9"


def test_a_folder_without_the_sets_is_refused_with_their_names(capsys, tmp_path):
    status, _, err = reproduce(capsys, "--data-dir", tmp_path, "-o", tmp_path / "out")
    assert status == 2
    assert "wine.csv" in err
    assert not (tmp_path / "out").exists()


def test_the_range_of_delta_on_wine_is_the_one_that_table_3_implies():
    assert experiments.published_deltas("wine", 20) == pytest.approx(np.arange(153, 173) / 1000)


def test_every_figure_of_table_2_is_there_but_two_that_the_paper_lacks():
    gaps = [
        (name, method, measure)
        for name in sources.GHOSH
        for method in experiments.METHODS
        for measure in ("rand", "jaccard", "s_dbw", "beta", "time")
        if np.isnan(sources.published(name, method, measure)[0])
    ]
    assert gaps == [("ionosphere", "atta-c", "s_dbw"), ("image", "atta-c", "s_dbw")]
