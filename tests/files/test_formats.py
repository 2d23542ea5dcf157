import csv
import datetime
import decimal

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn import datasets

from swarmkit.files import load, write_labelled

ARFF = """% comment
@RELATION test
@attribute 'sepal length' REAL
@attribute grade {1,2}
@attribute note string
@attribute y numeric
@data
1.50, 1, 'it\\'s, fine', 2
%9,1,old,9
?,2,=x,4
3,2,?,5
"""
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "http://example.org"]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def labelled(source, target):
    data = load(source)
    write_labelled(data, np.arange(len(data.X)), target)
    return target


def test_arff_keeps_cells_and_its_declared_types(saved, tmp_path):
    path = saved(ARFF, "data.arff")
    data = load(path)
    assert (data.features, data.X.tolist()) == (["sepal length", "y"], [[1.5, 2], [3, 5]])
    assert labelled(path, tmp_path / "out.csv").read_text().splitlines()[1:3] == [
        '1.50,1,"it\'s, fine",2,0',
        "?,2,'=x,4,",
    ]


def test_a_workbook_is_read_from_its_first_sheet_of_numbers(tmp_path):
    day, moment = datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1, 9, 30)
    rows = [["code", "day", "x", "y"], ["007", day, 1.5, 2], ["012", moment, "NA", 3]]
    rows += [["013", day, 2.5, 4]]
    path = workbook(tmp_path / "in.xlsx", Notes=[["Hello"]], Data=[["Title"], [], *rows])
    data = load(path)
    assert data.X.tolist() == [[1.5, 2], [2.5, 4]]
    assert data.left_out == {"code": "identifier", "day": "date"}
    written = openpyxl.load_workbook(labelled(path, tmp_path / "out.xlsx")).active.values
    assert [list(row) for row in written] == [
        [*row, label] for row, label in zip(rows, ["cluster", 0, None, 1], strict=True)
    ]
    with pytest.raises(ValueError, match="no sheet 'Other', only Notes, Data"):
        load(path, sheet="Other")


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame(
        {
            "x": pl.Series([1.5, float("nan"), 3], dtype=pl.Float32),
            "y  y": [decimal.Decimal("1.10")] * 3,
            "day": [datetime.date(2020, 1, 1)] * 3,
            "tags": [["a"], [], ["b", "c"]],
            "kind": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
        }
    )
    path = tmp_path / "in.parquet"
    frame.write_parquet(path)
    assert load(path).X.tolist() == [[1.5, 1.1], [3, 1.1]]
    written = pl.read_parquet(labelled(path, tmp_path / "out.parquet"))
    assert written.equals(frame.with_columns(cluster=pl.Series([0, None, 1])))
    for suffix in ".csv", ".xlsx":
        assert load(labelled(path, tmp_path / f"out{suffix}")).X[:, 0].tolist() == [1.5, 3]


@pytest.mark.parametrize("dtype", ["f8", ">f4", "f2", "u1", "i8"])
def test_npy_is_read(tmp_path, dtype):
    np.save(tmp_path / "a.npy", np.array([[1, 2], [7, 4], [3, 3]], dtype))
    assert load(tmp_path / "a.npy").X.tolist() == [[1, 2], [7, 4], [3, 3]]


@pytest.mark.parametrize("array", [np.array([{}]), np.zeros((2, 2, 2)), np.ones((2, 2), complex)])
def test_npy_that_is_not_rows_of_numbers_is_refused(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=r"a\.npy: "):
        load(tmp_path / "a.npy")


@pytest.mark.parametrize(
    "start", [b"PK\x03\x04", b"PAR1\x15", b"\x93NUMPY", b"\x1f\x8b", b"\x89PNG"]
)
def test_a_damaged_file_is_refused(tmp_path, start):
    (tmp_path / "bad").write_bytes(start + np.random.default_rng(0).bytes(300))
    with pytest.raises(ValueError, match="bad: "):
        load(tmp_path / "bad")


@pytest.mark.parametrize("name", ["wine", "iris", "digits"])
def test_a_sample_is_scikit_learns_with_its_truth(name):
    data, theirs = load(f"sample:{name}"), getattr(datasets, f"load_{name}")()
    assert (data.features, data.classes) == (
        theirs.feature_names,
        list(map(str, theirs.target_names)),
    )
    assert np.array_equal(data.X, theirs.data)
    assert np.array_equal(data.truth, theirs.target)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_csv_is_written_back_as_it_was(saved, tmp_path, encoding):
    lines = [";Größe;cluster;note", '0001;1,50;7;"a;b"', "0002;NA;8;=1+1", "0003;2,0;9; René "]
    source = saved("\r\n".join(lines) + "\r\n", encoding=encoding)
    labels = ["cluster_2", 0, "", 1]
    expected = "".join(f"{line};{label}\r\n" for line, label in zip(lines, labels, strict=True))
    assert labelled(source, tmp_path / "out.csv").read_bytes() == expected.encode(encoding)


def test_text_never_becomes_a_formula(saved, tmp_path):
    frame = pl.DataFrame({"=name": FORMULAS, "x": [-1.5, 2, 3, 4, 9]})
    frame.write_parquet(tmp_path / "in.parquet")
    with labelled(tmp_path / "in.parquet", tmp_path / "out.csv").open() as stream:
        names, x, _ = zip(*csv.reader(stream), strict=True)
    assert names == ("'=name", *(f"'{text}" for text in FORMULAS[:-1]), FORMULAS[-1])
    assert x[1] == "-1.5"
    sheet = openpyxl.load_workbook(labelled(saved(frame.write_csv()), tmp_path / "o.xlsx")).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=name", *FORMULAS]
    ]


def test_the_input_is_never_overwritten(saved, tmp_path):
    source = saved("x,y\n1,2\n4,3\n")
    (tmp_path / "link.csv").symlink_to(source)
    for target in source, tmp_path / "link.csv":
        with pytest.raises(ValueError, match="would be overwritten"):
            labelled(source, target)
    assert source.read_text() == "x,y\n1,2\n4,3\n"


def test_a_failed_write_leaves_the_old_output(saved, tmp_path):
    data, target = load(saved("x,y\n1,2\n4,3\n")), saved("old", "out.csv")
    saved("x,y\n4,3\n1,2\n5,5\n")
    with pytest.raises(ValueError, match="changed while"):
        write_labelled(data, np.array([0, 1]), target)
    assert target.read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"data.csv", "out.csv"}
