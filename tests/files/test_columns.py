import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from swarmkit.files import load

RNG = np.random.default_rng(0)
MEASURES = pd.DataFrame({"x": RNG.random(30), "y": RNG.integers(0, 9, 30)})
DISTINCT = RNG.permutation(30) * 7 + 5
GAPS = "x,y,kind\n1,10,a\n?,20,b\n3,NA,a\n5,60,\n9,70,b\n"


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("CustomerID", DISTINCT, "identifier"),
        ("user_id", DISTINCT // 50, "identifier"),
        ("Sample Number", DISTINCT, "identifier"),
        ("", DISTINCT, "identifier"),
        ("Unnamed: 0", DISTINCT, "identifier"),
        ("account", [f"{n:05}" for n in DISTINCT], "identifier"),
        ("card", 4 * 10**17 + DISTINCT, "identifier"),
        ("mass", DISTINCT * 1e24, None),
        ("n", range(1, 31), "row number"),
        ("when", pd.date_range("2020-01-01", periods=30), "date"),
        ("order_date", 20200101 + DISTINCT % 28, "date"),
        ("Year", 2007 + DISTINCT % 3, "date"),
        ("year built", 1900 + DISTINCT % 90, None),
        ("#", DISTINCT, "identifier"),
        ("city", ["Oslo", "Rome", "7"] * 10, "text"),
        ("cluster", DISTINCT % 3, "earlier clusters"),
        ("cluster_2", DISTINCT % 3, "earlier clusters"),
        ("cluster size", DISTINCT, None),
        ("spare", [None] * 30, "empty"),
        ("joined", 43_000 + DISTINCT, "date"),
        ("created_at", 1_700_000_000 + DISTINCT, "date"),
        ("Spend to date", 43_000 + DISTINCT, None),
        ("SKU", DISTINCT, "identifier"),
        ("custid", DISTINCT, "identifier"),
        ("PLZ", 10_000 + DISTINCT, "identifier"),
        ("Beleg", 5000 + DISTINCT // 7, "identifier"),
        ("shop", [f"Store {n}" for n in DISTINCT], "text"),
        ("Eintritt", 20200101 + DISTINCT % 28, "date"),
        ("doors", ["2", "4", "5+"] * 10, "text"),
        ("speed", 43_000 + DISTINCT, None),
        ("acid", DISTINCT, None),
        ("paid", DISTINCT, None),
        ("number of rooms", DISTINCT, None),
        ("body mass index", DISTINCT, None),
        ("Mach number", DISTINCT / 9, None),
        ("income", DISTINCT * 100_000, None),
    ],
)
def test_only_measurements_are_features(saved, name, values, reason):
    frame = pd.concat([pd.DataFrame({name: values}), MEASURES], axis=1)
    data = load(saved(frame.to_csv(index=False)))
    assert data.left_out == ({name or "column_1": reason} if reason else {})


def test_without_a_header_only_serial_numbers_that_dwarf_the_rest_are_identifiers(saved):
    serials = pd.DataFrame({"a": 1_000_000 + DISTINCT, "b": MEASURES.y})
    assert load(saved(serials.to_csv(index=False, header=False))).features == ["column_2"]
    serials["b"] = 900_000 + DISTINCT[::-1]
    assert load(saved(serials.to_csv(index=False, header=False))).left_out == {}


def test_columns_go_by_name_or_position(saved):
    path = saved('id,Petal Width,"a,b",d,e\n1,2,3,4,5\n2,9,8,7,6\n')
    assert load(path, columns=["petal_width", 1]).features == ["Petal Width", "id"]
    assert load(path, columns=["a,b", "d,e"]).features == ["a,b", "d", "e"]
    assert load(path, ignore="2..4").features == ["e"]
    assert load(path, truth=5).left_out == {"id": "identifier", "e": "truth"}
    with pytest.raises(ValueError, match="Did you mean 'Petal Width'"):
        load(path, ignore="Petal Widht")
    with pytest.raises(ValueError, match="positions run from 1 to 5"):
        load(path, truth=0)


@pytest.mark.parametrize("how", [{"columns": "x,kind"}, {"categories": True, "ignore": "y"}])
def test_categories_are_features_on_request(saved, how):
    data = load(saved(GAPS), **how)
    assert (data.features, data.axes) == (["x", "kind"], ["x", "kind=a", "kind=b"])
    assert data.X.tolist() == [[1, 1, 0], [3, 1, 0], [5, 0, 0], [9, 0, 1]]


@pytest.mark.parametrize("top", ["colour,sweet\n", "Fruit survey\n\ncolour,sweet\n", ""])
def test_a_table_without_numbers_is_clustered_by_its_categories(saved, top):
    data = load(
        saved(top + "red,yes\ngreen,no\nblue,no\n" * 3 + "Red,YES\ngreen,no\nblue,No\n"),
        scale="standard",
    )
    assert (list(data.kinds.values()), data.X.shape) == (["category", "flag"], (12, 5))
    assert (data.rows().categories, set(data.X.ravel())) == ((range(3), range(3, 5)), {0, 1})


def test_names_that_never_repeat_cannot_be_chosen(saved):
    with pytest.raises(ValueError, match="'name' has one level for each row"):
        load(saved("name,x\na,1\nb,2\nc,5\n"), columns=["x", "name"])


def test_weights_scale_as_repeated_rows_do(saved):
    data = load(saved("x,n\n1,2\n?,7\n4,1\n9,3\n"), weights="n", scale="standard")
    repeated = StandardScaler().fit_transform([[1], [1], [4], [9], [9], [9]])
    assert np.allclose(data.X.repeat(data.weights.astype(int), axis=0), repeated)
    with pytest.raises(ValueError, match=r"line 3 .* negative weight in column 'n'"):
        load(saved("x,n\n1,2\n2,-1\n"), weights="n")


def test_rows_with_gaps_are_left_out_and_counted(saved):
    data = load(saved(GAPS), truth="kind")
    assert data.X.tolist() == [[1, 10], [5, 60], [9, 70]]
    assert (data.truth.tolist(), data.classes) == ([0, -1, 1], ["a", "b"])
    assert data.label_column(np.array([0, 1, 1])).to_list() == [0, None, None, 1, 1]
    assert "Left out 2 " in data.notes[0]


@pytest.mark.parametrize(("missing", "x", "y"), [("mean", 4.5, 40), ("median", 4, 40)])
def test_gaps_can_be_filled(saved, missing, x, y):
    assert load(saved(GAPS), missing=missing).X[1:3].tolist() == [[x, 20], [3, y]]


def test_losing_most_rows_must_be_asked_for(saved):
    path = saved("x,y\n1,?\n?,2\n3,?\n4,5\n6,7\n")
    with pytest.raises(ValueError, match=r"3 of its 5 rows have a gap.*`missing="):
        load(path)
    assert len(load(path, missing="drop").X) == 2


def test_spellings_of_one_class_are_one_class(saved):
    data = load(saved("x,c\n1,é\n2, e\u0301 \n4,1\n5,1.0\n7,None\n"), truth="c")
    assert data.truth.tolist() == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("scale", "oracle"), [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_scaling_matches_scikit_learn_and_can_be_undone(saved, scale, oracle):
    frame = MEASURES.assign(constant=0.1)
    data = load(saved(frame.to_csv(index=False)), scale=scale)
    assert np.allclose(data.X, oracle().fit_transform(frame))
    assert np.allclose(data.scaling.restore(data.X), frame)


def test_huge_and_tiny_columns_are_standardised(saved):
    data = load(saved("x,y\n1e300,1e-300\n3e300,3e-300\n"), scale="standard")
    assert np.allclose(data.X, [[-1, -1], [1, 1]])
