from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import make_circles


@pytest.fixture
def rings(tmp_path):
    rows, classes = make_circles((600, 300), noise=0.04, factor=0.4, random_state=0)
    np.savetxt(tmp_path / "rings.csv", rows[:700], delimiter=",")
    np.savetxt(tmp_path / "new.csv", rows[700:], delimiter=",")
    return classes.tolist()


@pytest.fixture
def flag(tmp_path):
    pixels = np.zeros((20, 30, 4), np.uint8)
    pixels[:, :20], pixels[:, 20:29] = (255, 0, 0, 255), (0, 0, 255, 255)
    Image.fromarray(pixels).save(tmp_path / "flag.PNG")
    return "flag.PNG"


def test_the_summary_and_the_plot_say_why_that_k(run, shop):
    ran = run("cluster", shop, "--plot", "why.svg")
    (chosen,) = [line.split() for line in ran.out.splitlines() if line.endswith("found")]
    assert chosen[0] == "3"
    assert float(chosen[1]) > 0
    assert "Why k = 3" in Path("why.svg").read_text()


def test_json_lists_the_candidates(run, shop):
    candidates = run("cluster", shop, "--json").json["candidates"]
    assert [row["k"] for row in candidates if row["verdict"] == "found"] == [3]
    assert candidates[0]["evidence"] is None


def test_a_saved_model_labels_new_rows_by_density_at_any_k(run, rings):
    assert run("cluster", "rings.csv", "--save", "m.json", "--json").json["labels"] == rings[:700]
    assert run("predict", "m.json", "new.csv", "--json").json["labels"] == rings[700:]
    rerun = run("cluster", "rings.csv", "-k", 3, "--optimizer", "peaks", "--json").json
    assert (
        run("predict", "m.json", "rings.csv", "-k", 3, "--json").json["labels"] == rerun["labels"]
    )


def test_a_model_of_centres_cannot_be_cut(run, shop):
    run("cluster", shop, "-k", 3, "--save", "m.json")
    ran = run("predict", "m.json", shop, "-k", 2)
    assert ran.status == 2
    assert "no hierarchy" in ran.err


def test_an_image_is_segmented_drawn_and_reported(run, flag):
    report = run("cluster", flag, "--output", "out.png", "--plot", "plot.svg", "--json").json
    assert (report["rows"], report["k"], report["features"]) == (600, 2, ["red", "green", "blue"])
    assert report["labels"][:30] == [0] * 20 + [1] * 9 + [None]
    with Image.open("out.png") as written:
        assert written.getpixel((25, 0)) == (0, 0, 255, 255)
    assert "2 segments" in Path("plot.svg").read_text()


def test_an_image_with_too_few_colours_keeps_them_and_says_so(run, flag):
    ran = run("cluster", flag, "-k", 16)
    assert "only 2 of the 16" in ran.err
    assert "#ff0000" in ran.out
    assert "Without -k" in ran.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output", "flag.PNG"], "would be overwritten"),
        (["--output", "out.jpg"], "must end in"),
        (["--truth", "x"], "--truth cannot be used with an image"),
        (["-k", "2..5"], "not a range"),
    ],
)
def test_what_does_not_suit_an_image_is_refused(run, flag, arguments, cause):
    ran = run("cluster", flag, *arguments)
    assert ran.status == 2
    assert cause in ran.err


def test_position_is_refused_for_a_table(run, shop):
    assert "--position is for images" in run("cluster", shop, "--position", 1).err
