import io
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

import swarmkit

LABELS = [2] * 10 + [0] * 30 + [1] * 20 + [None]


def test_json_has_a_label_for_each_row_numbered_from_the_largest_cluster(run, shop):
    report = run("cluster", shop, "-k", 3, "--truth", "group", "--json").json
    assert (report["rows"], report["features"], report["k"]) == (61, ["age", "income"], 3)
    assert (report["labels"], report["sizes"]) == (LABELS, [30, 20, 10])
    assert report["metrics"]["rand"] == report["metrics"]["jaccard"] == 1


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_the_value_is_of_scaled_rows_and_centres_are_in_the_files_units(run, shop, scale):
    report = run("cluster", shop, "-k", 3, "--scale", scale, "--json").json
    rows = pd.read_csv(shop)[["age", "income"]].dropna()
    groups = rows.groupby(np.array(LABELS[:-1]))
    assert np.allclose(report["centers"], groups.mean())
    gaps = (rows - groups.transform("mean")) / (rows.std(ddof=0) if scale == "standard" else 1)
    assert report["value"] == pytest.approx((gaps**2).sum().sum())


def test_the_summary_explains_the_clusters_and_the_method(run, shop):
    status, out, err = run("cluster", shop, "-k", 3, "--truth", "group")
    ages = pd.read_csv(shop).age
    assert status == 0
    for phrase in (
        "60 of 61 rows in 3 clusters",
        "id (identifier), group (truth)",
        "b (100%)",
        "standardised",
        "auto, which ran ",
        "Without -k, auto finds the number of clusters",
        f"age {ages[:10].mean():.1f}, against {ages.mean():.1f}",
    ):
        assert phrase in out
    assert "Left out 1 row with a gap" in err


def test_without_k_the_summary_says_which_method_was_chosen_and_why(run):
    report, out = run("cluster", "sample:wine", "--json").json, run("cluster", "sample:wine").out
    assert f"auto, which chose {report['optimizer']}: {report['reason']}" in " ".join(out.split())
    assert report["optimizer"] in ("mixture", "peaks")
    assert "-k N gives N clusters" in out


def test_an_undefined_index_is_null_or_undefined(run, shop):
    metrics = run("cluster", shop, "-k", 1, "--index", "silhouette", "--json").json["metrics"]
    assert metrics == {"beta": 1, "s_dbw": None, "silhouette": None}
    assert "undefined" in run("cluster", shop, "-k", 1).out


def test_a_range_of_k_is_compared_by_silhouette(run, shop):
    report = run("cluster", shop, "-k", "1..5", "--scale", "none", "--json").json
    assert [row["k"] for row in report["comparison"]] == [1, 2, 3, 4, 5]
    assert report["labels"] == LABELS
    rows = pd.read_csv(shop)[["age", "income"]].dropna()
    assert report["comparison"][2]["silhouette"] == pytest.approx(
        silhouette_score(rows, LABELS[:-1])
    )
    assert "k = 3 has the highest silhouette" in run("cluster", shop, "-k", "2..4").out


def test_output_is_the_input_plus_the_cluster(run, shop):
    run("cluster", shop, "-k", 3, "--output", "out.csv")
    labels = ["cluster", *LABELS[:-1], ""]
    pairs = zip(shop.read_text().splitlines(), labels, strict=True)
    assert Path("out.csv").read_text().splitlines() == [f"{line},{label}" for line, label in pairs]


def test_standard_input_can_be_written_back(run, shop, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(shop.read_bytes())))
    assert run("cluster", "-", "-k", 3, "--output", "out.csv", "--json").json["labels"] == LABELS
    assert len(pd.read_csv("out.csv")) == 61


def test_a_sample_is_scored_against_its_classes(run):
    report = run("cluster", "sample:wine", "-k", 3, "--scale", "none", "--json").json
    assert report["value"] == pytest.approx(2370689.687)
    assert report["metrics"]["rand"] == pytest.approx(0.718657, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere.csv -k 3", "nowhere.csv: there is no such file"),
        (". -k 3", "it is a folder"),
        ("sample:beer -k 3", "Try sample:wine"),
        ("shop.csv -k 0", "at least 1"),
        ("shop.csv -k 5..2", "a range like 2..12"),
        ("shop.csv -k 61", "60"),
        ("shop.csv -k 2..999999999", "60"),
        ("shop.csv -k 3 --optimizer abd", "Did you mean 'abc'"),
        ("shop.csv -k 3 --optimizer abc(colny=4)", "Did you mean 'colony'"),
        ("shop.csv -k 3 --max-seconds -1", "max_seconds must be above 0"),
        ("shop.csv -k 3 --scale log", "standard, minmax, none"),
        ("shop.csv -k 3 --missing zero", "drop, mean, median"),
        ("shop.csv -k 3 --truth grup", "Did you mean 'group'"),
        ("shop.csv -k 3 --index rand", "give --truth"),
        ("shop.csv -k 3 --output shop.csv", "would be overwritten"),
        ("shop.csv -k 3 --save ./shop.csv", "would be overwritten"),
        ("shop.csv -k 3 --output a.csv --save a.csv", "would be overwritten"),
        ("sample:iris -k 3 --save labelled.xlsx", "--output writes the rows"),
        ("sample:iris -k 3 --must-link shop.csv --output shop.csv", "would be overwritten"),
        ("shop.csv -k 3 --output no/a.csv", "there is no folder"),
        ("shop.csv -k 3 --plot a.gif", ".png, .svg"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(run, shop, arguments, message):
    before = shop.read_bytes()
    status, out, err = run("cluster", *arguments.split())
    assert (status, out, err.count("Error: ")) == (2, "", 1)
    assert message in err
    assert (list(shop.parent.iterdir()), shop.read_bytes()) == ([shop], before)


def test_text_from_the_file_cannot_steer_the_terminal(run, tmp_path):
    (tmp_path / "a.csv").write_text("[bold]x[/red],y\x1b[2J,c\n1,2,\x1b]0;hi\x07\n5,9,b\n6,8,b\n")
    _, out, err = run("cluster", "a.csv", "-k", 2, "--truth", "c", "--encoding", "utf-8")
    assert "[bold]x[/red]" in out
    assert "y\\x1b[2J" in out
    assert not {"\x1b", "\x07"} & set(out + err)


def test_compiling_is_announced_once(run, shop, monkeypatch):
    cluster = swarmkit.cluster

    def compiling(*arguments, **options):
        for name in "ab":
            logging.getLogger("swarmkit.compiling").info("compiling %s", name)
        return cluster(*arguments, **options)

    monkeypatch.setattr(swarmkit, "cluster", compiling)
    assert run("cluster", shop, "-k", 3).err.count("Compiling") == 1


def test_help_and_list_load_nothing_heavy():
    script = (
        "import atexit, sys, swarmkit.cli\n"
        "heavy = {'numba', 'polars', 'matplotlib', 'sklearn', 'scipy'}\n"
        "atexit.register(lambda: print(heavy & set(sys.modules)))\n"
        "swarmkit.cli.main(['list'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("set()\n")


def test_a_plain_clustering_with_known_classes_loads_no_slow_library(shop):
    script = (
        "import atexit, sys, scipy.linalg\n"  # which Numba loads, and in old releases much more
        "slow = {'matplotlib', 'sklearn', 'scipy.sparse'} - set(sys.modules)\n"
        "import swarmkit.cli\n"
        "atexit.register(lambda: print(slow & set(sys.modules)))\n"
        f"swarmkit.cli.main(['cluster', {str(shop)!r}, '-k', '3', '--truth', 'group'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("set()\n")


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_reports_the_best_so_far(shop):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "swarmkit", "cluster", shop, "-k", "3", "--optimizer", "abc"]
    command += ["--max-seconds", "300", "--output", shop.with_name("out.csv")]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"Best " not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0].decode()
    os.close(screen)
    assert process.returncode == 130
    assert "in 3 clusters" in out
    assert "(interrupted;" in out
    assert shop.with_name("out.csv").exists()


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml")])
def test_a_plot_is_written_in_the_format_of_its_name(run, shop, name, start):
    assert run("cluster", shop, "-k", "2..3", "--plot", name).status == 0
    assert Path(name).read_bytes().startswith(start)


def test_a_budget_may_have_an_exponent_and_indices_a_comma(run, shop):
    options = "--optimizer", "abc", "--max-evaluations", "1e2", "--index", "silhouette, nmi"
    report = run("cluster", shop, "-k", 3, "--truth", "group", *options, "--json").json
    assert report["evaluations"] == 100
    assert report["metrics"].keys() >= {"silhouette", "nmi"}


def test_any_index_over_all_pairs_is_taken_on_a_sample(run, register):
    register("counting", swarmkit.Index(lambda data, labels: len(data), pairwise=True))
    np.save("rows.npy", np.random.default_rng(0).random((4000, 2)))
    report = run("cluster", "rows.npy", "-k", 2, "--index", "counting", "--json").json
    assert report["metrics"]["counting"] == report["sampled_metrics"]["counting"] == 3000


def test_a_file_that_cannot_be_written_is_named_and_not_its_scratch(run, shop, tmp_path):
    (tmp_path / "out.svg").symlink_to("gone/out.svg")
    ran = run("cluster", shop, "-k", 3, "--plot", "out.svg")
    assert ran.status == 2
    assert "Error: out.svg: " in ran.err
