import json
from pathlib import Path

import pandas as pd
import pytest

VERSION_1 = {
    "format": "swarmkit model",
    "version": 1,
    "features": ["x", "y"],
    "width": None,
    "scaling": {"name": "standard", "offset": [0, 100], "spread": [1, 100]},
    "fill": None,
    "objective": "sse",
    "centers": [[0, 0], [4, 1]],
    "numbers": [1, 0],
    "method": None,
}


def predicted(run, text):
    Path("new.csv").write_text(text)
    return run("predict", "model.json", "new.csv", "--json")


@pytest.mark.parametrize(
    "options", ["-k 3", "-k 5 --objective minkowski(r=1,p=1)", "-k 3 --missing median", ""]
)
def test_a_model_gives_its_own_rows_the_same_labels(run, shop, options):
    labels = run("cluster", shop, *options.split(), "--save", "model.json", "--json").json["labels"]
    assert run("predict", "model.json", shop, "--json").json["labels"] == labels


def test_new_rows_are_matched_by_name_and_scaled_as_the_old_were(run, shop):
    run("cluster", shop, "-k", 3, "--save", "model.json")
    assert predicted(run, "Income;note;AGE\n50000;x;21,5\n").json["labels"] == [2]
    assert predicted(run, "age,income\n?,5\n").json["labels"] == [None]
    assert "no column 'income'" in predicted(run, "age,salary\n20,5\n").err


def test_predictions_are_written_beside_their_rows(run, shop):
    run("cluster", shop, "-k", 3, "--save", "model.json", "--output", "old.csv")
    run("predict", "model.json", shop, "--output", "new.csv")
    assert Path("new.csv").read_text() == Path("old.csv").read_text()


def test_unnamed_columns_must_keep_their_places(run, shop):
    pd.read_csv(shop)[["group", "age", "income"]].to_csv("bare.csv", header=False, index=False)
    run("cluster", "bare.csv", "-k", 3, "--save", "model.json")
    assert predicted(run, "z,20,90000\n").json["labels"] == [2]
    assert predicted(run, "20,90000\n").json["labels"] == [2]
    assert "it has 4 columns, but the model's data had 3" in predicted(run, "1,7,20,90000\n").err


def test_the_first_version_of_the_format_stays_readable(run):
    Path("model.json").write_text(json.dumps(VERSION_1))
    assert predicted(run, "x,y\n1,200\n3,100\n").json["labels"] == [1, 0]


@pytest.mark.parametrize("field", VERSION_1)
@pytest.mark.parametrize("value", ["junk", [], [[1]], {}, 7.5, [1e999, 1]])
def test_a_damaged_model_is_refused(run, field, value):
    Path("model.json").write_text(json.dumps(VERSION_1 | {field: value}))
    status, _, err = predicted(run, "x,y\n1,200\n")
    assert status == 2
    assert err.startswith("Error: model.json: ")


def test_a_file_that_is_no_model_is_refused(run, shop):
    assert "it is not a model" in run("predict", shop, shop).err


def test_saving_replaces_a_model_but_no_other_file(run, shop):
    notes = shop.with_name("notes.json")
    notes.write_text('{"precious": 1}')
    assert "would be overwritten" in run("cluster", shop, "-k", 2, "--save", notes).err
    assert notes.read_text() == '{"precious": 1}'
    for k in 2, 3:
        run("cluster", shop, "-k", k, "--save", "again.json")
    assert run("predict", "again.json", shop, "--json").json["k"] == 3
