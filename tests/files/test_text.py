import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import example, given, settings, strategies as st

from swarmkit.files import load, open_table, text as text_files

CLEAN = "name,x,y\nRené,1.5,2000\nZoë,-2.25,30\nBob,3,1234.5\n"
X = [[1.5, 2000], [-2.25, 30], [3, 1234.5]]
SPELLINGS = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "padding": CLEAN.replace(",", ", "),
    "padded quotes": 'name, "x", "y"\n"a, b", "1.5", 2000\nc, -2.25, 30\nd, 3, "1234.5"\n',
    "aligned": "name    x      y\nRené    1.5    2000\n Zoë   -2.25\t30\nBob     3   1234.5  \n",
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": "name;x;y\na;1,5;2.000\nb;-2,25;30\nc;3;1.234,5\n",
    "thousands spaces": "name;x;y\na;1,5;2\u00a0000\nb;-2,25;30\nc;3;1\u00a0234,5\n",
    "thousands commas": 'name,x,y\na,1.5,"2,000"\nb,-2.25,30\nc,3,"1,234.5"\n',
    "money": 'name,x,y\na,1.5,"$2,000"\nb,(2.25),$30\nc,3,$1234.5\n',
    "units": "name\tx\ty\na\t1.5 kg\t2000%\nb\t−2.25 kg\t30%\nc\t3 kg\t1234.5%\n",
    "title": "Sales, by region\n\n" + CLEAN,
    "padded title": "Report 2024,,\n,,\n" + CLEAN,
    "comments": "# exported\n# by 2 people\n" + CLEAN + "# end\n",
    "group names": "Who,Values,\n" + CLEAN,
    "units row": CLEAN.replace("y\n", "y\n,kg,m\n"),
    "row of dashes": CLEAN.replace("y\n", "y\n,-,-\n"),
    "footnote": CLEAN + "\nSource: a survey, of 3 people\n",
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("30\n", "30\n\n   \n,,\n") + "\n,,\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "no name for row names": CLEAN.replace("name,", ""),
    "line break in a name": CLEAN.replace("name", '"full\nname"'),
    "numpy header": "# x y\n1.5 2e3\n-2.25 30\n3 1234.5\n",
    "numbers inside text": "name,x,y\nLot 1200 B,1.5,2000\nLot 1300 C,-2.25,30\nA 1 B,3,1234.5\n",
    "starts like zlib": CLEAN.replace("René", "x^2"),
    "totals": CLEAN + "Total,2.25,3264.5\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, spelling):
    data = load(saved(SPELLINGS[spelling]))
    assert (data.features, data.X.tolist()) == (["x", "y"], X)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_text(saved, encoding):
    text = CLEAN.replace("name,x", "Stück,Größe")
    data = load(saved(text, encoding=encoding))
    assert (data.table.names, data.X.tolist()) == (["Stück", "Größe", "y"], X)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Temp (°C)", "cp1252"), ("crème brûlée", "cp1252"), ("año", "cp1252"), ("рост", "cp1251")],
)
def test_windows_code_pages_are_told_apart_and_named(saved, name, encoding):
    data = load(saved(f"name,{name},height\n" + "plain,1.5,2\n" * 30, encoding=encoding))
    assert data.features == [name, "height"]
    assert "`encoding`" in data.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("price", ["{} €", "€{}", "£{}"])
def test_a_currency_sign_in_every_row_is_not_taken_for_a_letter(saved, price, encoding):
    lines = "".join(f"{row % 7};{price.format(row % 90)}\n" for row in range(2000))
    data = load(saved("size;price\n" + lines, encoding=encoding))
    assert data.X[:, 1].tolist() == [row % 90 for row in range(2000)]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Größe;Stückzahl", "cp1252"),
        ("Año;Días", "cp1252"),
        ("Возраст;Доход", "cp1251"),
    ],
)
def test_a_header_is_read_above_nothing_but_numbers(saved, header, encoding):
    rows = "".join(f"{row % 61};{row % 97},{row % 89}\r\n" for row in range(2000))
    assert load(saved(f"{header}\r\n{rows}", encoding=encoding)).features == header.split(";")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", range(60, 66))
def test_text_may_be_cut_anywhere_for_sniffing_and_reading(saved, monkeypatch, encoding, size):
    monkeypatch.setattr("swarmkit.files.content._SNIFFED", size)
    monkeypatch.setattr(text_files, "BLOCK", size)
    monkeypatch.setattr(text_files, "BLOCK_PER_COLUMN", 1)
    data = load(saved("x,note\r\n" + "1.5,年齢€€€\r\n" * 40, encoding=encoding), truth="note")
    assert (len(data.X), data.classes) == (40, ["年齢€€€"])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(saved, monkeypatch, encoding):
    monkeypatch.setattr("swarmkit.files.content._SNIFFED", 256)
    text = "x,town\n" + "1.5,Bonn\n" * 200 + "2.5,München\n"
    assert load(saved(text, encoding=encoding), truth="town").classes == ["Bonn", "München"]


def test_a_compressed_file_outgrows_the_room_that_its_size_suggests(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK", 256)
    monkeypatch.setattr(text_files, "BLOCK_PER_COLUMN", 1)
    rows = [[row % 7, row % 5 + 0.5] for row in range(3000)]
    (tmp_path / "a.gz").write_bytes(gzip.compress("".join(f"{x},{y}\n" for x, y in rows).encode()))
    assert load(tmp_path / "a.gz").X.tolist() == rows


def test_the_encoding_can_be_given(saved):
    path = saved("рост,вес\n1,2\n3,5\n", encoding="koi8-r")
    assert load(path, encoding="koi8-r").features == ["рост", "вес"]
    with pytest.raises(ValueError, match="not utf-8 text: give its `encoding`"):
        load(path, encoding="utf-8")
    with pytest.raises(ValueError, match="not the name of a text encoding"):
        load(path, encoding="klingon")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,5\n", ["column_1", "column_2"], 2),
        ("?,?\n,4\n1,2\n3,5\n4,4\n", ["column_1", "column_2"], 5),
        ("a,NA,NA\nb,1,2\nc,3,5\n", ["column_1", "column_2", "column_3"], 3),
        ("0,1\n0.5,2.5\n1.5,3.5\n", ["0", "1"], 2),
        ("0,1\n5,2\n1,7\n", ["column_1", "column_2"], 3),
        ("land,2019,2020\na,1,5\nb,7,3\n", ["land", "2019", "2020"], 2),
        ("shop,1,2,3\na,7,25,9\n" + "b,31,12,40\nc,18,60,22\n" * 3, ["shop", "1", "2", "3"], 7),
        ("a,1,2,3\n" + "b,3,1,4\nc,5,2,2\n" * 3, [f"column_{n}" for n in range(1, 5)], 7),
        ("*,^y$\n1,2\n3,5\n", ["*_", "^y$_"], 2),
        ("land,1990,2005,2024\na,1,5,3\nb,7,3,3\n", ["land", "1990", "2005", "2024"], 2),
        ("x,y\n1900,2000\n1,5\n7,3\n", ["x", "y"], 3),
        ("# made by hand\n1,5\n2,3\n", ["column_1", "column_2"], 2),
        ("Results\n\n1,5\n2,3\n", ["column_1", "column_2"], 2),
        ("# of items,#\n1.5,5\n2,5\n", ["# of items", "#"], 2),
        ('"x" "y"\n"1" 5 2\n"2" 4 4\n"3" 7 1\n', ["column_1", "x", "y"], 3),
        ("RI,Na\n1,2\n3,5\n", ["RI", "Na"], 2),
        ("x,x,\n1,2,7\n3,5,1\n", ["x", "x_2", "column_3"], 2),
        ("x,y\n1,5,\n2,3,\n", ["x", "y", "column_3"], 2),
        ("x\n1,5\n2\n3,25\n", ["x"], 3),
    ],
)
def test_a_header_is_told_from_data(saved, text, names, rows):
    data = load(saved(text))
    assert (data.table.names, len(data.kept)) == (names, rows)


def test_the_layout_can_be_given(saved):
    path = saved("3,2\n7,1\n4,5\n6,6\n")
    assert load(path, skip=1, header=True).features == ["7", "1"]
    assert load(path, skip=1, header=False).X.tolist() == [[7, 1], [4, 5], [6, 6]]
    assert load(path, delimiter=";").X.ravel().tolist() == [3.2, 7.1, 4.5, 6.6]


def test_an_ambiguous_mark_is_asked_about(saved):
    path = saved("x;y\n1.234;5\n56;7\n")
    with pytest.raises(ValueError, match=r"'1\.234' in column 'x' could have decimals or thous"):
        load(path)
    assert load(path, decimal=",").X[0, 0] == 1234
    assert load(path, decimal=".").X[0, 0] == 1.234
    with pytest.raises(ValueError, match='`decimal=","`'):
        load(saved("x;y\n1.234;5\n5.600;7\n"))


def test_wavelengths_are_a_header(saved):
    rows = np.vstack([400.5 + 2 * np.arange(9), np.random.default_rng(0).random((6, 9))])
    data = load(saved("\n".join(",".join(map(str, row)) for row in rows)))
    assert (data.features[0], len(data.X)) == ("400.5", 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("x,y\n", "no rows of data"),
        ("a,b\nu,v\n", "no column of numbers"),
        ("x,y\n1,2\n\n3,oops\n5,6\n", r"line 4 \(data row 2\) has 'oops' in column 'y'"),
        ("x,y\n1,oops\n3,4\n5,6\n", "line 2 .* has 'oops'"),
        ("oops,2,9\n3,4,1\n5,6,2\n7,8,0\n", "line 1 has 'oops'"),
        ("x,y\n1,2\n3,inf\n5,6\n", "line 3 .* has 'inf'"),
        ("x;y\n1,5;2.5\n3,5;4.5\n5,5;6,5\n", r"has '6,5'"),
        ("x,y\n1,5 kg\n2,300 g\n3,7 kg\n", "has '300 g'"),
        ("x,y\n1,2\n3\n5,6\n", "line 3 has 1 cell where the table has 2"),
        ("n, x, y\na, 1, 2\nb, 3\nc, 5, 6\n", "line 3 has 2 cells"),
        ("x;y;z\n1.5;2,5;1.234\n3.5;4,5;5.678\n", "decimals or thousands"),
        ("x,y\n1,2\n3,4,9\n5,6\n", "line 3 has 3 cells"),
        ("1,2\n3,4,9\n5,6,7\n8,1,1\n", "line 1 has 2 cells|line 2 has 3 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 has 2 cells where the table has 4"),
        ('x,y,t\n1,2,a\n3,4,"open\n5,6,b\n', "line 3 has a stray or unclosed quote"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(saved, text, message):
    with pytest.raises(ValueError, match=f"data.csv: .*({message})"):
        load(saved(text))


def test_standard_input_and_gzip_are_read(tmp_path, monkeypatch):
    packed = gzip.compress(CLEAN.encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert load("-").X.tolist() == X


def test_a_name_with_brackets_is_not_a_pattern(saved):
    assert load(saved(CLEAN, "data[1]*.csv")).X.tolist() == X


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('ab ,"\n\r;é', max_size=6), min_size=1, max_size=30), st.integers(8, 80))
@example([", ", " "], 14)
def test_cells_equal_the_csv_modules_wherever_blocks_end(tmp_path_factory, texts, block):
    rows = [[str(number), f"t{text}", text] for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["n", "a", "b"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "BLOCK", block)
        patch.setattr(text_files, "BLOCK_PER_COLUMN", 1)
        table = open_table(path, encoding="utf-8", delimiter=",", header=True)
        read = [[c or "" for c in row] for cells in table.batches(False) for row in cells.rows()]
    assert read == rows


def test_every_float_is_read_exactly_across_blocks(saved, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK", 256)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 3)) * 10.0 ** rng.integers(-30, 30, (2000, 3))
    lines = [",".join(map(repr, row)) for row in values.tolist()]
    lines[1500] = "NA,1,1"
    assert np.array_equal(load(saved("\n".join(lines))).X, np.delete(values, 1500, axis=0))
    lines[1800] = "1,x,1"
    with pytest.raises(ValueError, match="line 1801 has 'x'"):
        load(saved("\n".join(lines)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("row", [0, 11_111, 29_999])
def test_one_accent_anywhere_among_many_numbers_is_read(saved, encoding, row):
    lines = [f"a,{number / 7:.4f}\n" for number in range(30_000)]
    lines[row] = "Café Müller,2\n"
    data = load(saved("name,x\n" + "".join(lines), encoding=encoding), truth="name")
    assert data.classes[data.truth[row]] == "Café Müller"


@pytest.mark.parametrize("word", ["5 €", "±½ §¶", "[b]$x$ =\033[31m年齢<b>"])
def test_utf_8_that_is_nothing_like_prose_is_still_utf_8(saved, word):
    text = "x,note\n" + "".join(f"{number / 7:.4f},{word}\n" for number in range(60))
    assert load(saved(text), truth="note").classes == [word]


def long_file(saved, late, usual="2.5,31.01.2024,1.25", header="x,day,y"):
    """Line 20,002 is `late`, far below the rows from which the notation is worked out."""
    return saved("\n".join([header, *[usual] * 20_000, late, usual]))


@pytest.mark.parametrize(
    ("late", "row"),
    [
        ('"1,234.5",,(3)', [1234.5, -3]),
        (" 7 ,,+.5e1", [7, 5]),
        ("N/A,,none", [2.5, 1.25]),
        ("-,NA,nan", [2.5, 1.25]),
        ("\n , ,\n8,,9", [8, 9]),
    ],
)
def test_a_spelling_first_met_late_is_read(saved, late, row):
    data = load(long_file(saved, late), missing="mean")
    assert (len(data.kept), data.X[20_000].tolist()) == (20_002, row)


@pytest.mark.parametrize(
    ("late", "message"),
    [
        ("1,,inf", "line 20002 .* has 'inf' in column 'y'"),
        ("\n\n1,,oops", r"line 20004 \(data row 20001\) has 'oops'"),
        ('1,"a\n\nb",2\n1,"c\nd",oops', r"line 20005 \(data row 20002\) has 'oops'"),
        ('1,5" disk,2\n1,3" disk,oops', r"line 20003 \(data row 20002\) has 'oops'"),
        ("1,a", "line 20002 has 2 cells"),
        ("1,a,2,3", "line 20002 has 4 cells"),
    ],
)
def test_a_fault_first_met_late_is_named(saved, late, message):
    with pytest.raises(ValueError, match=message):
        load(long_file(saved, late))


def test_inch_marks_do_not_join_rows(saved):
    data = load(saved('x,part\n1.5,5" disk\n2.5,3" disk\n'), truth="part")
    assert data.classes == ['5" disk', '3" disk']


def test_a_late_point_among_decimal_commas_marks_thousands(saved):
    data = load(long_file(saved, "1.234;;5", "2,5;31.01.2024;1,25", "x;day;y"))
    assert data.X[-2:].tolist() == [[1234, 5], [2.5, 1.25]]


def test_numbers_below_a_long_run_of_words_are_not_dropped_as_text(saved):
    path = saved("x,y\n" + "1.5,pending\n" * 15_000 + "2.5,7\n" * 40_000)
    with pytest.raises(ValueError, match=r"line 2 .* has 'pending' in column 'y'"):
        load(path)


def test_a_class_called_none_stays_a_class_beside_late_gaps(saved):
    data = load(long_file(saved, "None,None,NA", "NA,a,1.5"), truth=2, columns=3, missing="mean")
    assert data.classes == ["a", "None"]
