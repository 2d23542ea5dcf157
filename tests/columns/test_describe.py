import attrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from swarmkit.columns import Column, apply, describe

ROWS = np.arange(30)
FRAME = pd.DataFrame(
    {
        "weight": [f"{n + 0.5} lbs" for n in ROWS],
        "age": [np.nan, *(20.0 + ROWS[1:] % 7)],
        "member": ROWS % 2 == 0,
        "churn": ["Yes", "no", None] * 10,
        "owner": ROWS % 2,
        "plan": ["gold", " basic", "NA"] * 10,
        "grade": pd.Categorical(["1", "2", "3"] * 10),
        "pickup_lat": 50 + ROWS / 7,
        "Longitude": ROWS / 7,
        "day": pd.date_range("2020-01-01", periods=30),
        "name": [f"P{n}" for n in ROWS],
        "comment": [f"it came {n} days too late" for n in ROWS],
    }
)
KINDS = "number number flag flag flag category category coordinate coordinate date identifier text"


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_every_library_gives_the_same_kinds_numbers_and_codes(convert):
    table = describe(convert(FRAME))
    assert [column.kind for column in table.columns] == KINDS.split()
    table = table.features()
    assert [c.unit for c in table.columns if c.unit] == ["lb", "°N", "°E"]
    assert np.array_equal(table.values[0, ~table.is_discrete], [0.5, np.nan, 50, 0], equal_nan=True)
    codes = np.nan_to_num(table.values[:3, table.is_discrete], nan=-1)
    assert codes.tolist() == [[1, 1, 0, 0, 0], [0, 0, 1, 1, 1], [1, -1, 0, -1, 2]]


def test_stored_descriptions_read_new_rows_in_any_order():
    table = describe(FRAME).features()
    stored = [Column(**attrs.asdict(column)) for column in table.columns]
    again = apply(stored, FRAME.iloc[::-1, ::-1])
    assert np.array_equal(again.values[::-1], table.values, equal_nan=True)


def test_an_unseen_level_sets_no_indicator():
    columns = describe(FRAME[["plan", "owner"]]).columns
    new = apply(columns, pd.DataFrame({"plan": ["Basic", "silver"], "owner": ["yes", "0"]}))
    X, names, origins = new.one_hot()
    assert X.tolist() == [[0, 1, 1], [0, 0, 0]]
    assert (names, origins.tolist()) == (["plan=gold", "plan=basic", "owner"], [0, 0, 1])


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ([0.14, 0.7], "43%", 0.43),
        ([14, 70], "43%", 43),
        (["14%", "70%"], 0.43, 43),
        (["14%", "70%"], 43, 43),
        ([14, 70], "$43", 43),
        (["1 day", "7 days"], "3 days", 3),
    ],
)
def test_new_rows_come_in_the_old_unit(old, new, value):
    columns = describe(pl.DataFrame({"x": old})).columns
    assert apply(columns, pl.DataFrame({"x": [new]})).values[0, 0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("old", "new"), [("5 kg", "5000 g"), ("$5", "€5"), (5, "5000 g"), ("0.5%", 0.5)]
)
def test_another_unit_is_refused(old, new):
    with pytest.raises(ValueError, match="Convert it to the model's unit"):
        apply(describe(pl.DataFrame({"x": [old]})).columns, pl.DataFrame({"x": [new]}))


@pytest.mark.parametrize("cells", [["1", "oops", "3"], [1, np.inf, 3]])
def test_a_stray_cell_is_named(cells):
    with pytest.raises(ValueError, match=r"row 1 \(counting from 0\) has '(oops|inf)' in column"):
        describe(pd.DataFrame({"x": cells})).features()
