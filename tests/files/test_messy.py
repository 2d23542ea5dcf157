"""Tables as people keep them. Those in `messy/` hold the 30 rows of `base.csv`."""

import datetime
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import swarmkit
from swarmkit.cli import main
from swarmkit.files import Model, load, open_table, write_labelled

MESSY = Path(__file__).with_name("messy")
BASE = pd.read_csv(MESSY / "base.csv")
X = BASE.iloc[:, 1:].to_numpy()
SUMMED = "total_avg.csv avg_total.csv total_note.xlsx subtotals.csv sum_partavg.csv total_top.csv"
SPELLED = "thou.csv rupee.csv spend_to_date.csv monthcols.csv monthcols.xlsx hidden.xlsx pct.csv"


@pytest.mark.parametrize("name", [*SUMMED.split(), *SPELLED.split(), "a.jsonl", "a.zip"])
def test_the_rows_are_those_of_the_clean_table(name):
    data = load(MESSY / name)
    assert np.array_equal(data.X, X)
    assert (name in SUMMED.split()) == any("Left out totals" in note for note in data.notes)


def test_a_sign_may_stand_before_a_currency():
    assert load(MESSY / "neg.csv").X[:2, 1].tolist() == [-52539, 80526]


@pytest.mark.parametrize(
    "spelling", ["CHF {}", "{} kr", "kr. {}", "{} lbs", "{}km/h", "R$ {}", "{} m²", "{} EUR"]
)
def test_a_unit_in_every_cell_is_dropped(saved, spelling):
    frame = BASE.assign(income=BASE.income.map(spelling.format))
    assert np.array_equal(load(saved(frame.to_csv(index=False))).X, X)


def test_indian_groups_of_digits_are_read(saved):
    assert load(saved('x\n"₹12,34,567"\n"₹1,234"\n'), delimiter=",").X.tolist() == [
        [1234567],
        [1234],
    ]


@pytest.mark.parametrize(("name", "mark"), [("thou.tsv", "."), ("dethou_semi.csv", ",")])
def test_decimals_or_thousands_are_not_guessed(name, mark):
    with pytest.raises(ValueError, match="could have decimals or thousands"):
        load(MESSY / name)
    assert np.array_equal(load(MESSY / name, decimal=mark).X, X)


def test_one_cell_anywhere_settles_the_decimal_mark(saved):
    assert load(saved("x;y\n" + "1.234;5\n" * 900 + "1.234,5;6\n")).X[0].tolist() == [1234, 5]


@pytest.mark.parametrize("gap", ["", "n/a"])
def test_a_column_is_a_feature_wherever_its_values_begin(saved, gap):
    path = saved("x,rate\n" + f"1.5,{gap}\n" * 30_000 + "2.5,54.5%\n" * 40)
    assert load(path, missing="drop").X.tolist() == [[2.5, 54.5]] * 40


def test_short_rows_are_blamed_and_not_the_header():
    with pytest.raises(ValueError, match="line 3 has 4 cells where the table has 5 columns"):
        load(MESSY / "ragged.csv")


def test_nines_that_cannot_be_values_are_gaps(saved):
    data = load(MESSY / "m999.csv")
    assert np.array_equal(data.X, X[data.kept])
    assert (len(data.X), data.notes[0]) == (25, "Took -999 in income for a gap.")
    for value, others, is_gap in (
        (999, X[:, 0], True),
        (999, 20 * X[:, 0], False),
        (-99, X[:, 0] * 5 - 200, False),
    ):
        assert len(load(saved("\n".join(map(str, ["x", value, *others])))).X) == 31 - is_gap


def summed(frame, how, label=""):
    return pd.DataFrame([{"name": label, **frame.iloc[:, 1:].agg(how).round(2)}])


GROUPS = [BASE[:4], BASE[4:5], BASE[5:19], BASE[19:]]
SUMMARIES = {
    "unlabelled mean": [BASE, summed(BASE, "mean")],
    "statistics": [BASE, *(summed(BASE, how) for how in ("min", "max", "mean", "median", "std"))],
    "mean on top": [summed(BASE, "mean", "Ø"), BASE],
    "below groups": [*(x for g in GROUPS for x in (g, summed(g, "sum"))), summed(BASE, "sum")],
    "above groups": [*(x for g in GROUPS for x in (summed(g, "sum"), g)), summed(BASE, "sum")],
    "one column": [BASE, pd.DataFrame([{"name": "Total", "income": BASE.income.sum()}])],
    "footnotes": [BASE, summed(BASE, "sum", "合計"), pd.DataFrame({"name": ["Source: CRM"]})],
}


@pytest.mark.parametrize("layout", SUMMARIES)
def test_a_summary_row_is_known_by_its_values(saved, layout):
    text = pd.concat(SUMMARIES[layout]).to_csv(index=False)
    assert np.array_equal(load(saved(text), missing="mean").X, X)


def test_rows_that_resemble_sums_or_means_by_chance_stay(saved):
    rng = np.random.default_rng(0)
    design = np.array([[a, b, c] for a in (100, 200) for b in (1.5, 3.5) for c in (10, 90)])
    tables = [np.vstack([design, design.mean(axis=0)])]
    for rows in [8, 40] * 8:
        quantity = rng.integers(1, 4, (rows, 1))
        tables += [
            quantity * [1, 19.99, 3.8],
            rng.integers(1, 6, (rows, 3)),
            rng.poisson(0.3, (rows, 20)),
        ]
    for table in tables:
        assert load(saved(pd.DataFrame(table).add_prefix("x").to_csv(index=False))).kept.all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_total_that_varies_only_by_rounding_is_constant(tmp_path, dtype):
    shares = np.random.default_rng(0).dirichlet([2, 3, 4], 200).astype(dtype)
    total = (shares / 3).sum(axis=1)
    assert np.ptp(total)
    pl.DataFrame(shares).with_columns(total=total).write_parquet(tmp_path / "a.parquet")
    assert np.allclose(load(tmp_path / "a.parquet", scale="standard").X.std(axis=0), [1, 1, 1, 0])


def saved_model(name, tmp_path, **options):
    data = load(MESSY / name, scale="standard", **options)
    result = swarmkit.cluster(data.X, 3, "kmeans", seed=0)
    Model.of(data, result, "sse", np.arange(3)).save(tmp_path / "model.json")
    return Model.load(tmp_path / "model.json"), result.labels


@pytest.mark.parametrize(
    "pair",
    [
        "pct.xlsx pct.csv",
        "pct.csv pct.xlsx",
        "base.csv pct.csv",
        "de.csv dethou_semi.csv",
        "base.csv subtotals.csv",
        "rupee.csv total_note.xlsx",
    ],
)
def test_a_model_labels_the_same_rows_in_another_spelling(pair, tmp_path):
    model, labels = saved_model(pair.split()[0], tmp_path)
    assert np.array_equal(model.predict(open_table(MESSY / pair.split()[1]))[1], labels)


def test_a_model_refuses_another_unit(tmp_path):
    with pytest.raises(ValueError, match=r"'income' is in 'g', .* the model's was in 'kg'"):
        saved_model("kg.csv", tmp_path)[0].predict(open_table(MESSY / "g.csv"))


def test_a_models_decimal_mark_is_not_used_where_it_is_a_thousand_times_off(saved, tmp_path):
    english = saved((BASE.iloc[:, 1:] + 0.5).to_csv(sep=";", index=False))
    with pytest.raises(ValueError, match="decimals or thousands"):
        saved_model(english, tmp_path)[0].predict(open_table(MESSY / "dethou_semi.csv"))


def test_a_workbook_gets_percentages_and_old_dates_as_they_were(tmp_path):
    write_labelled(load(MESSY / "pct.csv"), np.zeros(30, int), tmp_path / "a.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["D2"]
    assert (cell.value, cell.number_format[-1]) == (0.14, "%")
    days = [datetime.date(1850, 3, 4), datetime.date(1950, 3, 4)]
    pl.DataFrame({"day": days, "x": [1.5, 2]}).write_parquet(tmp_path / "a.parquet")
    write_labelled(load(tmp_path / "a.parquet"), np.zeros(2, int), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [cell.value for cell in cells] == ["1850-03-04", datetime.datetime(1950, 3, 4)]


def test_arff_follows_wekas_specification(saved):
    header = "@relation r\n@attribute 'driver\\'s age' numeric % years\n@ATTRIBUTE\t\"y\"\treal\n"
    rows = "1,2,a % first\n3\t4\t'b c'\n5, 6, \"b c\", {5}\n{0 7, 2 'b c'}\n{1 8}, {2}\n"
    data = load(saved(header + "@attribute c {a,'b c'}\n@data\n" + rows), truth="c")
    assert (data.features, data.classes) == (["driver's age", "y"], ["a", "b c"])
    assert data.X.tolist() == [[1, 2], [3, 4], [5, 6], [7, 0], [0, 8]]
    assert (data.truth.tolist(), data.weights.tolist()) == ([0, 1, 1, 1, 0], [1, 1, 5, 1, 2])


@pytest.mark.parametrize("name", ["a.csv.bz2", "a.csv.xz", "a.csv.zip", "a.json"])
def test_compressed_text_and_json_arrays_are_read(tmp_path, name):
    path = tmp_path / name
    BASE.to_json(path, orient="records") if "json" in name else BASE.to_csv(path, index=False)
    assert np.array_equal(load(path).X, X)


@pytest.mark.parametrize("name", ["base.xls", "base.ods"])
def test_other_workbooks_are_read(name):
    assert np.array_equal(load(MESSY / name).X, X)


def test_an_archive_of_several_files_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "a.csv", "b.csv", "__MACOSX/._a.csv":
            archive.writestr(name, "1,2")
    with pytest.raises(ValueError, match=r"holds 2 files \(a.csv, b.csv\)"):
        load(tmp_path / "a.zip")


def test_the_command_names_flags_and_predicts_with_categories(saved, tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit):
            main(list(map(str, arguments)))
        return capsys.readouterr()

    assert "--decimal . or --decimal ," in run("cluster", MESSY / "thou.tsv").err
    path, model = saved("x,plan,n\n" + "1,gold,1\n2,gold,3\n1,basic,1\n" * 4), tmp_path / "m.json"
    assert "--categories brings in plan" in run("cluster", path, "-k", 2).out
    options = "--categories", "--weights", "n", "--save", model, "--json"
    report = json.loads(run("cluster", path, "-k", 1, *options).out)
    assert np.allclose(report["centers"], [[1.6, 0.8, 0.2]])
    labels = json.loads(run("cluster", path, "-k", 3, *options).out)["labels"]
    new = saved("plan,x\nbasic,1\nGOLD,1\nsilver,2\n", "new.csv")
    expected = [labels[2], labels[0], labels[1]]
    assert json.loads(run("predict", model, new, "--json").out)["labels"] == expected
