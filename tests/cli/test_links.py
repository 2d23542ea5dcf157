import pytest


@pytest.fixture
def line(tmp_path):
    """Rows 1 to 9, of which 2 has a gap."""
    path = tmp_path / "line.csv"
    path.write_text("x,y\n0.1,0\nNA,1\n0.3,0\n0.2,1\n0.5,0\n0.4,1\n9.1,9\n9.3,8\n9.2,9\n")
    return path


def test_size_limits_count_the_rows_that_are_clustered(run, line):
    assert run("cluster", line, "-k", 2, "--json", "--min-size", 4).json["sizes"] == [4, 4]
    assert run("cluster", line, "-k", 2, "--json", "--max-size", 4).json["sizes"] == [4, 4]


def test_links_name_the_files_rows_from_one(run, line):
    links = "--must-link", "3,7", "--cannot-link", "8,9", "--cannot-link", "4,5"
    labels = [None, *run("cluster", line, "-k", 2, "--json", *links).json["labels"]]
    assert labels[2] is None
    assert labels[3] == labels[7]
    assert labels[8] != labels[9]
    assert labels[4] != labels[5]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_links_may_come_from_a_spreadsheet(run, line, tmp_path, encoding):
    (tmp_path / "apart.csv").write_bytes("für;b;c\r\n7;8;9\r\n\r\n1;3;\r\n".encode(encoding))
    labels = run("cluster", line, "-k", 3, "--json", "--cannot-link", "apart.csv").json["labels"]
    assert len(set(labels[6:])) == 3
    assert labels[0] != labels[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--must-link", "1,2"], "row 2 was left out"),
        (["--must-link", "0,1"], "no row 0; the rows run from 1 to 9"),
        (["--cannot-link", "3"], "two or more row numbers"),
        (["--cannot-link", "absent.txt"], "absent.txt"),
        (["--must-link", "3,5,9", "--cannot-link", "9,3"], "rows 3, 5, 9, but"),
        (["--min-size", "5"], "need 10 rows, but there are 8"),
    ],
)
def test_bad_links_are_refused_in_the_files_numbering(run, line, arguments, message):
    ran = run("cluster", line, "-k", 2, *arguments)
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize(
    "content",
    ["1.0,40.0\n", "Pupils\n\nfirst;second\n1;40\n", '"","a","b"\n"7",1,40\n', ",a,b\n0,1,40\n"],
    ids=["floats", "title", "R", "pandas"],
)
def test_a_file_of_links_gives_what_typing_them_does(run, shop, content):
    shop.with_name("links.csv").write_text(content)
    typed, filed = (
        run("cluster", shop, "-k", 3, "--must-link", rows, "--json").json
        for rows in ("1,40", "links.csv")
    )
    assert filed["labels"] == typed["labels"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "links.csv"), ("a,b\n", "no row numbers"), ("NA,4\n1,2", "line 1")],
)
def test_no_link_is_lost_in_silence(run, shop, content, message):
    shop.with_name("links.csv").write_text(content)
    status, _, err = run("cluster", shop, "-k", 3, "--must-link", "links.csv")
    assert status == 2
    assert message in err
