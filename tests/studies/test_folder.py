import csv
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import swarmkit
from swarmkit.cli import main
from swarmkit.registry.catalog import catalog
from swarmkit.studies import report
from swarmkit.studies.folder import read_journal

BOUNDS = [(-2, 3)] * 3
SAMPLE = Path(__file__).parent / "version1.jsonl"


def sphere(x):
    return float(x @ x)


@pytest.fixture(autouse=True)
def _without_drawing(monkeypatch):
    monkeypatch.setattr(report, "_figures", lambda _: ())


def compare(folder, f=sphere, bounds=BOUNDS, optimizers=("abc", "pso"), name="bowl", **options):
    """The study, and the runs that this call had to make."""
    fresh = []
    defaults = {"runs": 3, "seed": 0, "max_evaluations": 50, "workers": 1, "callback": fresh.append}
    study = swarmkit.compare({name: (f, bounds)}, optimizers, output=folder, **defaults | options)
    return study, [run.key[1:] for run in fresh]


def rows(folder):
    return list(csv.DictReader((folder / "runs.csv").read_text("utf-8").splitlines()))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.*")}


def command(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["compare", *map(str, arguments)])
    return exit.value.code


def test_each_run_is_on_disk_before_the_next_begins(tmp_path):
    counts = []
    study, _ = compare(tmp_path, callback=lambda _: counts.append(len(rows(tmp_path))))
    assert counts == [1, 2, 3, 4, 5, 6]
    stored = [(row["optimizer"], int(row["seed"]), float(row["value"])) for row in rows(tmp_path)]
    assert stored == [(run.optimizer, run.seed, run.value) for run in study.runs]
    settings = json.loads((tmp_path / "study.json").read_text())
    assert settings["problems"]["bowl"]["max_evaluations"] == "50"
    assert settings["versions"][0]["numpy"] == np.__version__


def test_an_interrupted_study_resumes_with_only_what_is_missing(tmp_path):
    def interrupt(_):
        if len(rows(tmp_path)) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(tmp_path, seed=None, callback=interrupt)
    study, fresh = compare(tmp_path, seed=None)
    assert len(fresh) == 2
    assert np.array_equal(study.values(), compare(None, seed=study.seed)[0].values())


def test_a_study_can_grow_and_shrink_without_losing_runs(tmp_path):
    compare(tmp_path, optimizers=["abc"], runs=2)
    assert compare(tmp_path, runs=3)[1] == [("pso", 0), ("pso", 1), ("abc", 2), ("pso", 2)]
    assert compare(tmp_path, optimizers=["pso"], runs=1, name="other")[1] == [("pso", 0)]
    assert compare(tmp_path, runs=3)[1] == []


def test_failed_runs_are_tried_again(tmp_path):
    compare(tmp_path, lambda x: 1 / 0)
    assert {row["error"] for row in rows(tmp_path)} == {"ZeroDivisionError: division by zero"}
    assert len(compare(tmp_path)[1]) == 6
    assert [row["error"] for row in rows(tmp_path)] == [""] * 6


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "the seed was 0 and is now 1"),
        ({"max_evaluations": 60}, "max_evaluations was 50 and is now 60"),
        ({"bounds": [(-2, 4)] * 3}, "for bowl, the space was"),
        ({"f": lambda x: sphere(x) + 1}, "the objective at the saved best"),
        ({"optimizers": {"abc": "abc(colony=8)"}}, r"was abc and is now abc\(colony=8\)"),
    ],
)
def test_another_studys_folder_is_refused_and_left_untouched(tmp_path, change, named):
    compare(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=named):
        compare(tmp_path, **change)
    assert contents(tmp_path) == before


CELL = """
import swarmkit

def count(size):
    return size + 1

class Base(swarmkit.AskTell):
    def tell(self, run, batch):
        return None

class Mine(Base):
    def __init__(self, size):
        self.size = size

    def ask(self, run):
        return run.sample(count(self.size) * 2)

mine = Mine(5)
"""


@pytest.mark.parametrize("is_typed", [False, True], ids=["in a script", "at a prompt"])
@pytest.mark.parametrize(
    "edit", [("* 2", "* 3"), ("+ 1", "+ 2"), ("return None", "return batch"), ("(5)", "(6)")]
)
def test_an_edited_optimizer_does_not_pass_for_the_one_that_ran(tmp_path, edit, is_typed):
    def study(name, source):
        if not is_typed:
            (tmp_path / name).write_text(source)
        exec(compile(source, tmp_path / name, "exec"), names := {"__name__": "cell"})
        return compare(tmp_path / "study", optimizers=[names["mine"]])[1]

    assert (len(study("a.py", CELL)), len(study("b.py", CELL))) == (3, 0)
    with pytest.raises(ValueError, match=r"'mine'( in full)? was"):
        study("c.py", CELL.replace(*edit))


def test_a_loosened_constraint_does_not_pass_for_the_one_that_ran(tmp_path):
    def study(least):
        problem = swarmkit.FunctionProblem(sphere, BOUNDS, inequalities=lambda x: least - x[0])
        return swarmkit.compare(problem, "abc", max_evaluations=50, output=tmp_path, workers=1)

    assert np.array_equal(study(1).values("seconds"), study(1).values("seconds"))
    with pytest.raises(ValueError, match="constraint 1 at a saved point was"):
        study(0.5)


def test_files_that_are_not_a_studys_are_never_overwritten(tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(ValueError, match="would be overwritten"):
        compare(tmp_path)
    with pytest.raises(ValueError, match="must be a folder"):
        compare(tmp_path / "runs.csv")
    assert contents(tmp_path) == {"runs.csv": b"mine"}


def test_a_torn_last_line_costs_only_its_run(tmp_path):
    compare(tmp_path)
    journal = tmp_path / "runs.jsonl"
    journal.write_bytes(journal.read_bytes()[:-40])
    assert [len(compare(tmp_path)[1]) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("name", ["study.json", "runs.jsonl"])
def test_a_damaged_file_is_refused_or_its_runs_are_made_again(tmp_path, name):
    expected = compare(tmp_path, optimizers=["abc"], runs=2)[0].values()
    before, rng, refusals = contents(tmp_path), np.random.default_rng(0), []
    for _ in range(40):
        for each, content in before.items():
            (tmp_path / each).write_bytes(content)
        content, at = before[name], rng.integers(len(before[name]))
        junk = rng.choice(["", "[]", "null", '"', "}", "\0", "\xff"]).encode("latin-1")
        (tmp_path / name).write_bytes(content[:at] + junk + content[at + rng.integers(1, 40) :])
        try:
            study, _ = compare(tmp_path, optimizers=["abc"], runs=2)
        except ValueError as refusal:
            refusals.append(str(refusal))
        else:
            assert np.array_equal(study.values(), expected)
    assert all(str(tmp_path) in refusal for refusal in refusals)


def test_a_journal_of_version_1_stays_readable():
    runs = list(read_journal(SAMPLE))
    assert [run.key for run in runs] == [("bowl", "abc", 0), ("bowl", "abc", 1)]
    assert runs[0].value == runs[0].curve.values[-1] == pytest.approx(sphere(np.array(runs[0].x)))


def test_names_do_not_become_formulas_in_a_spreadsheet(tmp_path):
    compare(tmp_path, lambda x: -1.0, name="=1+1", optimizers={'@a,"b"\nc': "abc"}, runs=1)
    (row,) = rows(tmp_path)
    assert (row["problem"], row["optimizer"], row["value"]) == ("'=1+1", '\'@a,"b" c', "-1.0")


def test_the_command_compares_tables_and_functions(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("bowl = (lambda x: x @ x, [(-1, 1)] * 2)")
    study = ["sample:iris", f"{tmp_path}/mine.py:bowl", "-k", 3, "--output", tmp_path / "out"]
    study += "--optimizer=abc", "--optimizer=kmeans", "--runs=2"
    study += "--max-evaluations=50", "--workers=1"
    assert command(*study) == 0
    shown = capsys.readouterr()
    assert "too few runs" in shown.out
    assert "Seconds" in shown.out
    assert "2 of 8 runs failed" in shown.err
    assert "scale standard" in shown.err
    assert [row["problem"] for row in rows(tmp_path / "out")] == ["iris"] * 4 + ["bowl"] * 4
    assert command(*study) == 0
    assert "6 of the 8 runs were already" in capsys.readouterr().err
    assert command(*study, "--scale", "none") == 2
    assert "the data was" in capsys.readouterr().err


@pytest.mark.slow
def test_a_killed_command_leaves_no_worker_and_resumes(tmp_path):
    import psutil

    script = tmp_path / "slow.py"
    script.write_text("from beside import f\nbowl = (f, [(-1, 1)])")
    (tmp_path / "beside.py").write_text("import time\ndef f(x): time.sleep(0.002); return x @ x")
    study = [
        f"{script}:bowl",
        "-o",
        tmp_path,
        *["--optimizer", "abc", "--runs", "30", "--workers", "2"],
    ]
    study += ["--max-evaluations", "50"]
    program = [sys.executable, "-c", "from swarmkit.cli import main; main()", "compare"]
    with psutil.Popen([*program, *study], stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "runs.csv").exists() or len(rows(tmp_path)) < 4:
            assert process.poll() is None
            time.sleep(0.01)
        workers = process.children(recursive=True)
        process.kill()
    survivors = psutil.wait_procs(workers, timeout=5)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in survivors)
    early = rows(tmp_path)
    assert 4 <= len(early) < 30
    assert command(*study) == 0
    assert len(rows(tmp_path)) == 30
    assert all(row in rows(tmp_path) for row in early)


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("\nimport nowhere", ":f", "mine.py, line 2: ModuleNotFoundError"),
        ("def (", ":f", "mine.py: SyntaxError"),
        ("f = 1", "", "mine.py:NAME"),
    ],
)
def test_a_script_that_cannot_be_used_gets_one_message(tmp_path, capsys, code, name, message):
    (tmp_path / "mine.py").write_text(code)
    options = ["--optimizer", "abc", "--workers", 1, "--output", tmp_path / "out"]
    assert command(f"{tmp_path}/mine.py{name}", *options) == 2
    assert message in capsys.readouterr().err


def test_a_script_can_bring_its_own_optimizer(tmp_path, register):
    register("mine", "abc")  # so that the name is freed afterwards
    catalog().remove("optimizer", "mine")
    script = tmp_path / "mine.py"
    script.write_text(CELL + "swarmkit.register('mine', mine)\nbowl = max, [(0, 1)]")
    options = "--runs=1", "--workers=1", "--max-evaluations=20", "-o", tmp_path / "study"
    assert command(f"{script}:bowl", "--optimizer=mine", *options) == 0
    assert [row["evaluations"] for row in rows(tmp_path / "study")] == ["20"]
